import type { FieldPath } from "../kube/compare.ts";
import { type Kind, type NamespacedName, type Obj, placeOf } from "../kube/objects.ts";

/** A Kubernetes Event, on the root unless `on` names another object. */
export interface EventSpec {
  type: "Normal" | "Warning";
  reason: string;
  message: string;
  on?: Obj;
  /** Tells apart two Events with the same text, which would otherwise be recorded once. */
  id?: string;
}

/**
 * A field of the root that must still have a value just before a write is sent. `path` is a JSON Pointer. A guard also
 * fails if the root is gone, terminating or paused, or if its spec has changed since the plan.
 */
export interface Guard {
  path: string;
  equals: string;
  until?: Date;
}

/** One change to one object, with its precondition. Build it with `create`, `patch`, `apply`, `setStatus` or `remove`. */
export type Write = {
  kind: Kind<unknown>;
  at: NamespacedName;
  /** Writes with the same name here run in order, and stop at the first that is not done. Others run beside them. */
  sequence?: string;
  /** Lets the rest of its sequence go on even if this write is not done. */
  independent?: boolean;
  /** The user to impersonate. */
  as?: string;
  guard?: Guard;
  /** Marks a patch that is sent for its precondition, and so may change nothing. */
  fence?: boolean;
  /** Says what the write is for, if its body is another each time. Writes with the same intent count as repeats. */
  intent?: string;
  /** Marks a write that rests on having seen every child. A restored root holds it back, as it does a create. */
  waitsForRestore?: boolean;
  /** Recorded once the write is done. */
  event?: EventSpec;
} & (
  | { op: "create"; body: Obj }
  | { op: "apply"; body: Obj; resourceVersion?: string; uid?: string }
  | { op: "patch" | "status"; body: object; resourceVersion: string }
  | { op: "delete"; uid: string; resourceVersion?: string; reason: string }
);

/** A write that deletes an object. */
export type Delete = Extract<Write, { op: "delete" }>;

/** A write that has not worked, or has not lasted. The runtime keeps these in `status.contested`. */
export interface Fight {
  object: string;
  field?: string;
  /** The other party. */
  by: string;
  /** A hash of the write. */
  write: string;
  /** The write is held back until this time. */
  retryAt: string;
  /** Ready is `Contested` until this time. */
  reportUntil: string;
}

/** How a write has ended: `done`, `stale` or `refused`. */
export type Result = {
  write: Write;
} /** `lacks` is the first field that was asked for, and is not in the answer. */ & (
  | { outcome: "done"; object?: Obj; lacks?: FieldPath; fight?: Fight }
  /** A 404, a 409 or a failed guard: the plan rested on something that has changed. */
  | { outcome: "stale" }
  /** With a `fight`, it was the runtime that held the write back. */
  | { outcome: "refused"; code: number; message: string; fight?: Fight }
);

/** The result of a write that the API server has refused. */
export type Refusal = Extract<Result, { outcome: "refused" }>;

/** Any part of a `T`. Null removes a field, and a list replaces the whole list. */
export type MergePatch<T> = T extends unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: MergePatch<T[K]> | null }
    : T;

/** One operation of a JSON Patch. */
export interface PatchStep {
  op: string;
  path: string;
  value?: unknown;
}

/** No stored object has this version, so an apply under it can create but never overwrite. */
const ABSENT = "1";

/** Gives the write that creates an object. It is stale if one of that name exists. */
export function create<T extends Obj>(kind: Kind<T>, body: T): Write {
  return { op: "create", kind, at: placeOf(body), body };
}

/** Gives a forced server-side apply over the object as it was `seen`. With none seen, it only creates. */
export function apply<T extends Obj>(kind: Kind<T>, body: T, seen: Obj | undefined): Write {
  const precondition = seen
    ? { resourceVersion: stored(seen, "resourceVersion"), uid: stored(seen, "uid") }
    : { resourceVersion: ABSENT };
  return { op: "apply", kind, at: placeOf(body), body, ...precondition };
}

/**
 * Gives a merge patch, or a JSON Patch if `body` is an array. It is stale if the object has changed since it was
 * `seen`.
 */
export function patch<T>(kind: Kind<T>, seen: Obj, body: (MergePatch<NoInfer<T>> & object) | PatchStep[]): Write {
  return { op: "patch", kind, at: placeOf(seen), body, resourceVersion: stored(seen, "resourceVersion") };
}

/** Replaces the whole status, under the same precondition as `patch`. */
export function setStatus(kind: Kind<unknown>, seen: Obj, status: object): Write {
  return { op: "status", kind, at: placeOf(seen), body: status, resourceVersion: stored(seen, "resourceVersion") };
}

/**
 * Deletes this very object, and not a later one of its name. `reason` says what asked for that, in a clause such as
 * `spec.placement no longer names unit west`. A plan shows it, and an Event records it. That a name matches nothing, or
 * that a field was dropped, is no reason.
 */
export function remove(kind: Kind<unknown>, seen: Obj, reason: string): Delete {
  if (!reason) throw new Error(`the delete of ${seen.kind} ${seen.metadata.name} has no reason`);
  return { op: "delete", kind, at: placeOf(seen), uid: stored(seen, "uid"), reason };
}

/** Deletes as `remove` does, but is stale if the object has changed. Use it when its owner or labels allow the delete. */
export function removeUnchanged(kind: Kind<unknown>, seen: Obj, reason: string): Delete {
  return { ...remove(kind, seen, reason), resourceVersion: stored(seen, "resourceVersion") };
}

/** Whether a write can only make a new object. */
export function isCreate(write: Write): boolean {
  return write.op === "create" || (write.op === "apply" && write.uid === undefined);
}

/** Puts writes in a named sequence. They run in order and stop at the first that fails, beside other sequences. */
export function inSequence(sequence: string, writes: Write[]): Write[] {
  return writes.map((write) => ({ ...write, sequence }));
}

/** Picks the writes that the API server has refused. */
export function refusalsIn(results: Result[]): Refusal[] {
  return results.filter((result) => result.outcome === "refused");
}

function stored({ kind, metadata }: Obj, field: "resourceVersion" | "uid"): string {
  const value = metadata[field];
  if (!value) throw new Error(`${kind} ${metadata.name} has no ${field}, so a write to it would have no precondition`);
  return value;
}
