import type { PlanContext } from "../api/context.ts";
import { isSingleton } from "../api/crd.ts";
import type { Plan } from "../api/plan.ts";
import type { Root } from "../api/root.ts";
import { type Refusal, refusalsIn } from "../api/writes.ts";
import { conditionOf, finishStatus, notReady, type PlannedCondition, stableMessage } from "../kube/conditions.ts";
import type { Obj } from "../kube/objects.ts";
import { earliest, isRecord, sameJson, timestamp, uniqueBy } from "../util/values.ts";
import { contestOf } from "./contested.ts";
import { rolloutCondition } from "./rollout.ts";
import { RETRY_MS } from "./timing.ts";

/**
 * Turns a planned status into the one to store, with what the runtime reports: refused writes, fights and the rollout.
 * `retryAt` says when to look again, since no event tells that a refusal or a fight has ended.
 */
export function completeStatus(
  def: Root,
  root: Obj,
  plan: Plan,
  { now, results }: PlanContext,
): { status?: object; retryAt?: Date } {
  const [refusal, ...more] = refusalsIn(results).filter(({ fight }) => !fight);
  const refused = refusal && (def.refused ?? writeRefused)([refusal, ...more]);
  const contest = contestOf(root, results, now);
  // A status that is stored before the writes cannot tell yet whether a fight has ended.
  const { contested, ready } = plan.statusFirst ? contestOf(root, results, new Date(0)) : contest;
  const planned = plan.status?.conditions ?? [];
  const overrides = [refused && stableMessage(refused), !planned.some(({ stalled }) => stalled) && ready];
  const conditions = uniqueBy([...planned, ...overrides.flatMap((each) => each || [])], ({ type }) => type);
  if (plan.rollout) conditions.push(rolloutCondition(root, plan.rollout, conditions));
  const complete = plan.status && { ...plan.status, conditions, contested };
  const status = complete && !isSingleton(def.kind) ? finishStatus(root, complete, now, def.conditions) : undefined;

  const failingSince = Date.parse(conditionOf({ status }, refused?.type ?? "Ready")?.lastTransitionTime ?? "") || 0;
  const wait = Math.min(Math.max(now.getTime() - failingSince, RETRY_MS.least), RETRY_MS.most);
  return {
    status: status && def.lastUpdateField ? dated(root, status, def.lastUpdateField, now) : status,
    retryAt: earliest([refusal || plan.polls ? new Date(now.getTime() + wait) : undefined, contest.wakeAt]),
  };
}

function writeRefused([{ message }]: [Refusal, ...Refusal[]]): PlannedCondition {
  return notReady("WriteRefused", message);
}

/** Sets `field` to the present time, if anything else in the status changes. */
function dated({ status: stored }: Obj, status: object, field: string, now: Date): object {
  const undated = { ...status, [field]: isRecord(stored) ? stored[field] : undefined };
  return sameJson(undated, stored) ? undated : { ...status, [field]: timestamp(now) };
}
