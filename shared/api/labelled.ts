import type { Kind, Obj } from "../kube/objects.ts";
import { matches, type Selector } from "../kube/selectors.ts";
import { jsonIn } from "../util/json.ts";
import { isRecord } from "../util/values.ts";
import { MARK_DOMAIN } from "./install.ts";
import type { Root } from "./root.ts";
import type { Write } from "./writes.ts";

/*
 * A labelled root is an object of someone else's kind, such as a Secret. Its `status` is not lull's to write, so lull
 * keeps its own in an annotation. The runtime works on a view in which that annotation is the status.
 */

export const STATUS_ANNOTATION = `${MARK_DOMAIN}/status`;

const STORED = Symbol.for("lull.stored");

type View = Obj & { [STORED]?: Obj };

/**
 * Narrows a kind to the objects whose labels match. Lists and watches of it see no others. As a root's `kind`, it makes
 * roots of a kind that the function does not define, such as `labelled(Secret, { matchLabels: { copy: "true" } })`.
 */
export function labelled<T>(kind: Kind<T>, selector: Selector): Kind<T> {
  return { ...kind, selector };
}

export function hasLabelsOf({ selector = {} }: Kind<unknown>, { metadata }: Obj): boolean {
  return matches(selector, metadata.labels);
}

/** Whether an object of a root's kind is a root. One that has lost its labels still is, until lull's marks are off. */
export function isRoot({ kind, finalizer }: Pick<Root, "kind" | "finalizer">, object: Obj): boolean {
  if (hasLabelsOf(kind, object)) return true;
  const isHeld = object.metadata.finalizers?.some((name) => name === finalizer?.name) ?? false;
  return isHeld || asRoot(kind, object).status !== undefined;
}

/** Gives the runtime's view of a root. It has no generation, since a Deployment's moves with each annotation. */
export function asRoot(kind: Kind<unknown>, object: View): Obj {
  if (!kind.selector || object[STORED]) return object;
  const { generation: _generation, ...metadata } = object.metadata;
  const { [STATUS_ANNOTATION]: text = "", ...annotations } = metadata.annotations ?? {};
  const status = statusIn(text, metadata.uid);
  const view: View = { ...object, metadata: { ...metadata, annotations }, status, [STORED]: object };
  return view;
}

/** Gives a root as the function's own code sees it, with the status and the generation that Kubernetes gave it. */
export function asStored(root: View): Obj {
  const stored = root[STORED];
  return stored ? { ...stored, metadata: { ...root.metadata, generation: stored.metadata.generation } } : root;
}

/** Turns the write of a labelled root's status into a patch of its annotation. Any other write stays as it is. */
export function asSent(write: Write, root: Obj): Write {
  if (write.op !== "status" || !write.kind.selector) return write;
  const annotations = { [STATUS_ANNOTATION]: JSON.stringify({ ...write.body, uid: root.metadata.uid }) };
  return { ...write, op: "patch", body: { metadata: { annotations } } };
}

/** Others can write or copy the annotation, so it counts only if it is well formed and has this object's uid. */
function statusIn(text: string, uid: string | undefined): object | undefined {
  const parsed = jsonIn(text);
  if (!isRecord(parsed)) return undefined;
  const { uid: owner, ...status } = parsed;
  const isWellFormed = isListWith(status.conditions, "type") && isListWith(status.contested ?? [], "object");
  return owner === uid && isWellFormed ? status : undefined;
}

function isListWith(list: unknown, key: string): boolean {
  const fits = (item: unknown): boolean =>
    isRecord(item) && key in item && Object.values(item).every((value) => typeof value === "string");
  return Array.isArray(list) && list.every(fits);
}
