import type { PlanContext } from "../api/context.ts";
import { isSingleton } from "../api/crd.ts";
import type { Root } from "../api/root.ts";
import { type Refusal, refusalsIn } from "../api/writes.ts";
import {
  conditionOf,
  finishStatus,
  notReady,
  type PlannedCondition,
  type PlannedStatus,
  stableMessage,
} from "../kube/conditions.ts";
import type { Obj } from "../kube/objects.ts";
import { isRecord, sameJson, timestamp } from "../util/values.ts";
import { RETRY_MS } from "./timing.ts";
/**
 * Turns a planned status into the one to store. If the API server refused a write in this pass, the status reports it,
 * and `retryAt` says when to try again, since no event tells that a refusal has ended.
 */
export function completeStatus(
  def: Root,
  root: Obj,
  planned: PlannedStatus | undefined,
  { now, results }: PlanContext,
): { status?: object; retryAt?: Date } {
  const [refusal, ...more] = refusalsIn(results);
  const reported = refusal && (def.refused ?? writeRefused)([refusal, ...more]);
  const others = planned?.conditions.filter(({ type }) => type !== reported?.type) ?? [];
  const conditions = reported ? [...others, stableMessage(reported)] : others;
  const status =
    planned && !isSingleton(def.kind) ? finishStatus(root, { ...planned, conditions }, now, def.conditions) : undefined;

  const failingSince = Date.parse(conditionOf({ status }, reported?.type ?? "Ready")?.lastTransitionTime ?? "") || 0;
  const wait = Math.min(Math.max(now.getTime() - failingSince, RETRY_MS.least), RETRY_MS.most);
  return {
    status: status && def.lastUpdateField ? dated(root, status, def.lastUpdateField, now) : status,
    retryAt: refusal && new Date(now.getTime() + wait),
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
