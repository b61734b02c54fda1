import { isRestored, type Obj } from "lull/kinds";
import type { Observed } from "../observe.ts";

/*
 * A restore brings children back with no owner, and perhaps before it. Where selectors overlap, the wrong owner would
 * adopt them, and then delete its surplus. Only their names tell whose they were.
 */

/**
 * Says whether an owner must not adopt yet an orphan that is named after another owner. It waits while it is being
 * restored itself. If it lacks no child, it also waits for as long as the orphan's own owner may be on its way.
 */
export function leavesToOther({ root, restoreWaitMs }: Observed, orphan: Obj, isFull: boolean, now: Date): boolean {
  const isYoung = ({ metadata }: Obj): boolean =>
    now.getTime() - Date.parse(metadata.creationTimestamp ?? "") < restoreWaitMs;
  return (isRestored(root) && isYoung(root)) || (isFull && isYoung(orphan));
}
