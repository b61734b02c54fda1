import { notReady, type PlannedCondition, type PlannedStatus, ready } from "../kube/conditions.ts";
import { type Kind, keyOf, keyText, type Metadata, type Obj, uidOf } from "../kube/objects.ts";
import { controllerOf, controllerReference, isOrphanWith, isOwnedBy } from "../kube/owners.ts";
import { differences } from "../util/json.ts";
import { sameJson } from "../util/values.ts";
import { isRestored } from "./restore.ts";
import { create, type PatchStep, patch, type Write } from "./writes.ts";

/** A child as its owner wants it. Its name and namespace are the owner's unless they are given. */
export type Wanted<T extends Obj> = Partial<Omit<T, "apiVersion" | "kind" | "metadata">> & {
  metadata?: Partial<Pick<Metadata, "name" | "namespace" | "labels" | "annotations">>;
};

export interface EnsureOptions {
  /** Takes over the seen object even though the owner does not control it. */
  adopt?: boolean;
  /** Says whether the seen content is as wanted, for content that the API server rewrites. */
  intact?: boolean;
  /** Removes the labels that are not wanted. Otherwise other writers' labels stay, as their annotations always do. */
  exactLabels?: boolean;
}

/**
 * Plans the write that creates a child, or repairs the one that was `seen`. Drift in any wanted top-level field replaces
 * them all. An object that has no controller but bears the wanted labels is taken back, as after a restore. Any other
 * that the owner does not control is left alone, and reported as a `Conflict`.
 */
export function ensure<T extends Obj>(
  owner: Obj,
  kind: Kind<T>,
  wanted: Wanted<NoInfer<T>>,
  seen: Obj | undefined,
  options: EnsureOptions = {},
): { writes: Write[]; status: PlannedStatus } {
  const isForeign =
    seen && !options.adopt && !isOwnedBy(seen, owner) && !isRestoredChild(seen, owner, wanted.metadata?.labels);
  const conflict = isForeign && conflictWith([seen]);
  if (conflict) return { writes: [], status: { conditions: [conflict] } };

  const { metadata: given, ...content } = wanted;
  const namespace = kind.namespaced ? owner.metadata.namespace : undefined;
  const metadata = { name: owner.metadata.name, namespace, ...given };
  const body = {
    apiVersion: kind.apiVersion,
    kind: kind.kind,
    metadata: { ...metadata, ownerReferences: [controllerReference(owner)] },
    ...content,
  };
  const steps = seen ? repairSteps(owner, metadata, content, seen, options) : [];
  const writes = !seen ? [create<Obj>(kind, body)] : steps.length > 0 ? [patch(kind, seen, steps)] : [];
  const child = `${kind.kind} ${metadata.name}`;
  const condition = writes.length > 0 ? notReady("Progressing", `Writing ${child}`) : ready(`${child} is up to date`);
  return { writes, status: { conditions: [condition] } };
}

/** A child that is to have no labels has no mark to be known by, so it is taken back only by an owner that was restored. */
function isRestoredChild(seen: Obj, owner: Obj, labels: Metadata["labels"]): boolean {
  return labels ? isOrphanWith(seen, labels) : isRestored(owner) && !controllerOf(seen);
}

function repairSteps(owner: Obj, metadata: Metadata, content: object, seen: Obj, options: EnsureOptions): PatchStep[] {
  const set = (path: string, value: unknown): PatchStep => ({ op: "add", path, value });
  const stored = new Map(Object.entries(seen));
  const fields = Object.entries(content);
  const intact = options.intact ?? fields.every(([field, value]) => sameJson(stored.get(field), value));
  const others = seen.metadata.ownerReferences?.filter(({ controller, uid }) => !controller && uid !== uidOf(owner));
  return [
    ...mapSteps("/metadata/labels", seen.metadata.labels, metadata.labels, options.exactLabels),
    ...mapSteps("/metadata/annotations", seen.metadata.annotations, metadata.annotations),
    ...(isOwnedBy(seen, owner)
      ? []
      : [set("/metadata/ownerReferences", [...(others ?? []), controllerReference(owner)])]),
    ...(intact ? [] : fields.map(([field, value]) => set(`/${field}`, value))),
  ];
}

/** Each key has a step of its own, so that the write is the same whatever other keys the map has. */
function mapSteps(path: string, seen: Metadata["labels"], wanted: Metadata["labels"] = {}, exact = false): PatchStep[] {
  if (!seen) return Object.keys(wanted).length > 0 ? [{ op: "add", path, value: wanted }] : [];
  return differences(seen, wanted, path)
    .filter(({ to }) => exact || to !== undefined)
    .map(({ path, to }) => (to === undefined ? { op: "remove", path } : { op: "add", path, value: to }));
}

/** Gives the Ready condition for objects that have a child's name but belong to someone else, if there are any. */
export function conflictWith(foreign: Obj[]): PlannedCondition | undefined {
  if (foreign.length === 0) return undefined;
  const names = foreign.map((object) => keyText(keyOf(object))).sort();
  return notReady("Conflict", `In the way, and left alone since lull did not make it for this: ${names.join(", ")}`);
}
