import { isApi, isSingleton, validateSchema } from "../api/crd.ts";
import { asRoot, asStored, hasLabelsOf, isRoot, labelled } from "../api/labelled.ts";
import type { Root } from "../api/root.ts";
import { isUnselected } from "../api/selection.ts";
import type { Settings } from "../api/settings.ts";
import { isPaused } from "../kube/conditions.ts";
import { metadataOf } from "../kube/kinds.ts";
import { getEach } from "../kube/lookup.ts";
import { isTerminating, type Key, type NamespacedName, type Obj, placeOf } from "../kube/objects.ts";
import type { Query, Reader } from "../kube/reader.ts";

/** The state of a root that decides what a round does. */
export type Stage =
  | { is: "delegated"; to: Key }
  /** Its labels do not match LULL_ROOT_SELECTOR, so it gets no write at all. */
  | { is: "unselected" }
  | { is: "paused" }
  /** It is being deleted, or it is of a labelled kind and has lost its labels. */
  | { is: "terminating" }
  /** A `malformed` root breaks its schema, so none of the function's code may see it. */
  | { is: "invalid"; errors: string[]; malformed: boolean }
  | { is: "live" };

export function singletonRoot({ kind: { apiVersion, kind } }: Root): Obj {
  return { apiVersion, kind, metadata: { name: kind } };
}

/** Reads a root. An object of a labelled kind that is no root counts as gone. */
export async function getRoot(def: Root, at: NamespacedName, read: Reader): Promise<Obj | undefined> {
  if (isSingleton(def.kind)) return singletonRoot(def);
  const object = await read.get(def.kind, at);
  return object && isRoot(def, object) ? asRoot(def.kind, object) : undefined;
}

/** Gives what `pick` makes of each root of one kind. */
export async function listRoots<R>(
  def: Root,
  read: Reader,
  query: Pick<Query, "namespace" | "pageSize">,
  pick: (root: Obj) => R | undefined,
): Promise<R[]> {
  const { kind } = def;
  if (isSingleton(kind)) return [pick(singletonRoot(def))].filter((picked) => picked !== undefined);
  const found = await read.list(kind, query, (object) => pick(asRoot(kind, object)));
  if (!kind.selector) return found;
  // No selector finds a root that has lost its labels.
  const unlabelled = await read.list(metadataOf(labelled(kind, {})), { namespace: query.namespace }, (object) =>
    !hasLabelsOf(kind, object) && isRoot(def, object) ? placeOf(object) : undefined,
  );
  return [...found, ...(await getEach(unlabelled, (at) => getRoot(def, at, read).then((root) => root && pick(root))))];
}

/** Gives a root's declaration for reads that need only its metadata. */
export function byMetadata(def: Root): Root {
  return { ...def, kind: metadataOf(def.kind) };
}

export async function stageOf(def: Root, root: Obj, settings: Settings): Promise<Stage> {
  const to = def.delegate?.(root);
  if (to) return { is: "delegated", to };
  if (isUnselected(def, root, settings)) return { is: "unselected" };
  if (isPaused(root)) return { is: "paused" };
  if (isTerminating(root) || !hasLabelsOf(def.kind, root)) return { is: "terminating" };
  const malformed = isApi(def.kind) ? await validateSchema(def.kind, root) : [];
  if (malformed.length > 0) return { is: "invalid", errors: malformed, malformed: true };
  const errors = def.validate?.(asStored(root), settings) ?? [];
  return errors.length > 0 ? { is: "invalid", errors, malformed: false } : { is: "live" };
}

/** Whether a root is selected, is neither paused, delegated nor terminating, and fits its schema. It may still be invalid. */
export function isWellFormed(stage: Stage): boolean {
  return stage.is === "live" || (stage.is === "invalid" && !stage.malformed);
}

/** Whether the function observes a root in this stage, and so needs the events of its watches. */
export function isObserved(def: Root, stage: Stage): boolean {
  return stage.is === "live" || stage.is === "terminating" || (isWellFormed(stage) && def.invalid?.plan !== undefined);
}
