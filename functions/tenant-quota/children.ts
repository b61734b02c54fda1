import {
  controllerOf,
  controllerReference,
  create,
  getOwn,
  isOwnedBy,
  type Kind,
  type Metadata,
  type Obj,
  type OwnerReference,
  patch,
  sameJson,
  type Write,
} from "../../shared/index.ts";

/** An object as its root wants it, and as it was seen. */
export interface Child {
  kind: Kind<unknown>;
  metadata: Pick<Metadata, "name" | "namespace" | "labels" | "annotations">;
  /** Its further top-level fields. Drift in any replaces them all. */
  content: Record<string, unknown>;
  seen: Obj | undefined;
  /** Whether the seen content is as wanted, where it need not be the same JSON. */
  intact?: boolean;
  /** Removes labels that are not wanted. Others' labels and annotations stay otherwise. */
  exactLabels?: boolean;
}

/** The write, if one is needed, that makes a child as wanted and `owner`'s. Check first that it is not foreign. */
export function ensure(owner: Obj, child: Child): Write[] {
  const { kind, metadata, content, seen, exactLabels } = child;
  if (!seen) {
    const owned = { ...metadata, ownerReferences: [controllerReference(owner)] };
    return [create<Obj>(kind as Kind, { apiVersion: kind.apiVersion, kind: kind.kind, metadata: owned, ...content })];
  }
  const stored = new Map(Object.entries(seen));
  const intact = child.intact ?? Object.entries(content).every(([field, value]) => sameJson(stored.get(field), value));
  const marks = {
    labels: { ...(!exactLabels && seen.metadata.labels), ...metadata.labels },
    annotations: { ...seen.metadata.annotations, ...metadata.annotations },
  };
  const changes = [
    ...(["labels", "annotations"] as const)
      .filter((field) => !sameJson(seen.metadata[field] ?? {}, marks[field]))
      .map((field) => set(`/metadata/${field}`, marks[field])),
    ...(isOwnedBy(seen, owner) ? [] : [set("/metadata/ownerReferences", ownersWith(owner, seen))]),
    ...(intact ? [] : Object.entries(content).map(([field, value]) => set(`/${field}`, value))),
  ];
  return changes.length > 0 ? [patch(kind, seen, changes)] : [];
}

function set(path: string, value: unknown): object {
  return { op: "add", path, value };
}

function ownersWith(owner: Obj, { metadata }: Obj): OwnerReference[] {
  const others = metadata.ownerReferences?.filter(({ controller, uid }) => !controller && uid !== owner.metadata.uid);
  return [...(others ?? []), controllerReference(owner)];
}

export function isOwnerless(object: Obj): boolean {
  return controllerOf(object) === undefined;
}

export function hasLabels({ metadata }: Obj, labels: Record<string, string>): boolean {
  return Object.entries(labels).every(([key, value]) => getOwn(metadata.labels, key) === value);
}

export function ensureLabels(kind: Kind<unknown>, seen: Obj, labels: Record<string, string>): Write[] {
  return hasLabels(seen, labels) ? [] : [patch(kind, seen, { metadata: { labels } })];
}
