import type { Rollout } from "../api/plan.ts";
import type { EventSpec } from "../api/writes.ts";
import { condition, conditionOf, type PlannedCondition } from "../kube/conditions.ts";
import type { Obj } from "../kube/objects.ts";

const TYPE = "RolledOut";
const STARTED = "RolloutStarted";

/**
 * Gives the condition `RolledOut`. Once it is True, only a new rollout changes it, so a Pod that fails later is no failed
 * rollout. A failure stays until the root is Ready or its spec changes, since a crashing Pod runs now and then.
 */
export function rolloutCondition(
  root: Obj,
  { isUpdating, isComplete, failure }: Rollout,
  planned: PlannedCondition[],
): PlannedCondition {
  const stored = conditionOf(root, TYPE);
  const isReady = planned.some(({ type, status }) => type === "Ready" && status === "True");
  if (isReady || isComplete || (stored?.status === "True" && !isUpdating))
    return condition(TYPE, true, "RolloutComplete", "The last rollout is complete");
  if (failure) return condition(TYPE, false, "RolloutFailed", failure);
  if (stored?.reason === "RolloutFailed" && stored.observedGeneration === root.metadata.generation) return stored;
  return condition(TYPE, false, STARTED, startMessage(root));
}

function startMessage({ metadata }: Obj): string {
  return `Rolling out generation ${metadata.generation}`;
}

/** Gives the Events for a status write that has started, ended or failed a rollout. */
export function rolloutEvents(before: Obj, after: Obj): EventSpec[] {
  const [old, now] = [conditionOf(before, TYPE), conditionOf(after, TYPE)];
  if (!now?.reason || now.reason === old?.reason) return [];
  // A root that was Ready before it had this condition has had no rollout.
  if (!old && now.status === "True" && conditionOf(before, "Ready")?.status === "True") return [];
  const type = now.reason === "RolloutFailed" ? "Warning" : "Normal";
  const id = now.lastTransitionTime;
  // A rollout can fail within the pass that starts it, before any status has said that it started.
  const missed: EventSpec[] =
    type === "Warning" && old?.reason !== STARTED
      ? [{ type: "Normal", reason: STARTED, message: startMessage(after), id }]
      : [];
  return [...missed, { type, reason: now.reason, message: now.message ?? "", id }];
}
