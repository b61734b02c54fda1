import { isTerminating, keyOf, keyText, type Obj } from "../kube/objects.ts";
import { isPaused } from "../model/conditions.ts";
import { stepsOf } from "../model/differences.ts";
import { isRecord, sameJson } from "../model/values.ts";
import type { Guard, Write } from "../model/writes.ts";

/*
 * A child's version does not show that a plan is out of date: a pass may read its root, stall, and then read what a
 * later pass made of the children. So the root is read again between the observation and the writes. If it is still as
 * it was, no pass of a later root had touched the versions that the writes carry.
 */

/** Whether a root still asks for what it did. Its status may differ. */
export function isAsPlanned(planned: Obj, fresh: Obj | undefined): boolean {
  const wishOf = ({ metadata: { uid, generation, deletionTimestamp, labels, annotations } }: Obj): object => ({
    uid,
    generation,
    deletionTimestamp,
    labels,
    annotations,
  });
  return fresh !== undefined && sameJson(wishOf(planned), wishOf(fresh));
}

export function targetOf({ kind: { apiVersion, kind }, at }: Write): string {
  return `${apiVersion} ${keyText({ ...at, kind })}`;
}

export function isTo(root: Obj, write: Write): boolean {
  return targetOf(write) === `${root.apiVersion} ${keyText(keyOf(root))}`;
}

/** Whether a write is stale by itself once the root has changed, and so stops its lane. */
export function checksRoot(write: Write, root: Obj): boolean {
  return (
    write.guard !== undefined || (isTo(root, write) && write.op !== "create" && write.resourceVersion !== undefined)
  );
}

export function holds({ path, equals, until }: Guard, planned: Obj, fresh: Obj | undefined): boolean {
  if (!fresh || fresh.metadata.uid !== planned.metadata.uid || isTerminating(fresh) || isPaused(fresh)) return false;
  if (fresh.metadata.generation !== planned.metadata.generation) return false;
  if (until && new Date() >= until) return false;
  return stepsOf(path).reduce<unknown>((value, step) => (isRecord(value) ? value[step] : undefined), fresh) === equals;
}
