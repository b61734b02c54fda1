import type { Guard, Write } from "../api/writes.ts";
import { isPaused } from "../kube/conditions.ts";
import { isTerminating, keyFor, keyId, keyOf, type Obj } from "../kube/objects.ts";
import { stepsOf } from "../util/json.ts";
import { isRecord, sameJson } from "../util/values.ts";

/*
 * A child's version does not show that a plan is out of date: a pass may read its root, stall, and then read what a
 * later pass made of the children. So the root is read again between the observation and the writes. If it is still as
 * it was, no pass of a later root had touched the versions that the writes carry.
 */

/** Whether a root still asks for what it did. Its status may differ. */
export function isAsPlanned(planned: Obj, fresh: Obj | undefined): boolean {
  return fresh !== undefined && sameJson(intentOf(planned), intentOf(fresh));
}

function intentOf({ metadata, status: _status, ...content }: Obj): object {
  const { uid, generation, deletionTimestamp, labels, annotations } = metadata;
  // A labelled root has no generation, so its content is compared.
  return { uid, deletionTimestamp, labels, annotations, content: generation ?? content };
}

export function targetOf({ kind, at }: Write): string {
  return keyId(keyFor(kind, at));
}

export function isTo(root: Obj, write: Write): boolean {
  return targetOf(write) === keyId(keyOf(root));
}

/** Whether a write is stale by itself once the root has changed, and so stops its sequence. */
export function checksRoot(write: Write, root: Obj): boolean {
  return (
    write.guard !== undefined || (isTo(root, write) && write.op !== "create" && write.resourceVersion !== undefined)
  );
}

export function holds({ path, equals, until }: Guard, planned: Obj, fresh: Obj | undefined, now: Date): boolean {
  if (!fresh || fresh.metadata.uid !== planned.metadata.uid || isTerminating(fresh) || isPaused(fresh)) return false;
  if (fresh.metadata.generation !== planned.metadata.generation) return false;
  if (planned.metadata.generation === undefined && !isAsPlanned(planned, fresh)) return false;
  if (until && now >= until) return false;
  return stepsOf(path).reduce<unknown>((value, step) => (isRecord(value) ? value[step] : undefined), fresh) === equals;
}
