import type { Write } from "../../../shared/api/writes.ts";
import type { Obj } from "../../../shared/kube/objects.ts";
import { type ShownWrite, showWrite } from "../../../shared/reconcile/describe.ts";
import { type Difference, differences, mergePatch } from "../../../shared/util/json.ts";
import { isRecord } from "../../../shared/util/values.ts";

/** A new object has its `body`, and a changed one its `changes`. */
export interface PlannedWrite extends ShownWrite {
  changes?: Difference[];
  /** Is set if the content is withheld, since it may be secret. */
  withheld?: boolean;
  /** Is set if a round after the first makes the write. */
  later?: boolean;
}

/** What the server keeps for itself, and the generation that every change of a condition brings along. */
const BOOKKEEPING =
  /^\/metadata\/(resourceVersion|generation|managedFields)|^\/status\/conditions\/\d+\/observedGeneration$/;

export function diffOf(write: Write, before: Obj | undefined, after: Obj | undefined): PlannedWrite {
  const { body, ...shown } = showWrite(write);
  if (write.op === "delete") return shown;
  if (!body) return { ...shown, withheld: true };
  return before && after ? { ...shown, changes: changesBetween(before, after) } : { ...shown, body };
}

export function changesBetween(before: Obj, after: Obj): Difference[] {
  return differences(withoutTimes(before), withoutTimes(after)).filter(({ path }) => !BOOKKEEPING.test(path));
}

/** A new condition's time is that of the real pass. */
function withoutTimes(object: Obj): Obj {
  const { status } = object;
  if (!isRecord(status) || !Array.isArray(status.conditions)) return object;
  const conditions = status.conditions.map((each) => mergePatch(each, { lastTransitionTime: null }));
  return { ...object, status: { ...status, conditions } };
}
