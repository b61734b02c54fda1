import { condition, type PlannedCondition, util } from "lull";
import { isTerminating, uidOf } from "lull/kinds";
import { type Claim, type HealingRecord, MAX_UNHEALTHY, type Machine } from "../api.ts";
import type { Removal } from "../machines/moves.ts";
import { type HealthPolicy, optionsOf } from "./annotations.ts";
import type { DeploymentState } from "./state.ts";
import { isComplete } from "./status.ts";
import { type Timeout, timeoutsOf } from "./timeouts.ts";

/* A dead Machine is deleted through the claim, and its set's size then brings a new one, as after any other delete. */

export const REMEDIATION_ALLOWED = "RemediationAllowed";
const HOUR_MS = 3_600_000;
const MAX_BACK_OFF_MS = 6 * HOUR_MS;

type Series = NonNullable<HealingRecord["series"]>;

export interface Healing {
  /** The one Machine to replace now. */
  removal?: Removal;
  conditions: PlannedCondition[];
  /** The next `status.healing`, unless the removal is claimed. */
  record?: HealingRecord;
  awaitsNodes: boolean;
  wakeAt?: Date;
}

export function healingOf(deployment: DeploymentState, now: Date): Healing {
  const { root, strategy } = deployment;
  const { health } = optionsOf(root);
  if (!health) return { conditions: [], awaitsNodes: false };
  const report = (isAllowed: boolean, reason: string, message: string): PlannedCondition[] => [
    condition(REMEDIATION_ALLOWED, isAllowed, reason, message),
  ];
  if (strategy.paused)
    return { conditions: report(false, "DeploymentPaused", "No Machine is replaced while paused"), awaitsNodes: false };

  const stored = root.status?.healing;
  const [unready, limit] = [unreadyCountOf(deployment), limitOf(health, strategy.replicas)];
  const isOverLimit = unready > limit;
  // After an outage Nodes come back one by one. The last of them get the whole timeout again.
  const resumedAt = stored?.isOverLimit ? util.timestamp(now) : stored?.resumedAt;
  const { timeouts, goneNodes } = timeoutsOf(deployment, health, resumedAt, now);
  const isOver = isComplete(deployment) && now.getTime() - Date.parse(stored?.series?.lastAt ?? "") > HOUR_MS;
  const series = isOver ? undefined : stored?.series;
  const kept = { goneNodes, series, ...(isOverLimit ? { isOverLimit } : timeouts.length > 0 && { resumedAt }) };
  const record = Object.values(kept).some(Boolean) ? kept : undefined;
  if (isOverLimit) {
    const message =
      `${unready} Machines are not ready or missing, and ${MAX_UNHEALTHY} allows ${limit}, so none is replaced. ` +
      "If they have been ready, look at the network";
    return { record, conditions: report(false, "TooManyUnhealthy", message), awaitsNodes: true };
  }

  const common = { record, awaitsNodes: health.unhealthyAfterMs !== undefined };
  const [next] = timeouts
    .map((timeout) => ({ ...timeout, turnAt: turnOf(timeout, series) }))
    .sort((a, b) => +a.turnAt - +b.turnAt || util.compareText(a.machine.metadata.name, b.machine.metadata.name));
  const allowed = report(true, REMEDIATION_ALLOWED, `Dead Machines are replaced while at most ${limit} are not ready`);
  if (!next || next.turnAt <= now) {
    const removal = next && !isAnyTerminating(deployment) ? { machine: next.machine, reason: next.reason } : undefined;
    return { ...common, removal, conditions: allowed };
  }
  if (next.dueAt > now) return { ...common, conditions: allowed, wakeAt: next.dueAt };
  const message = `Replacements keep failing, so ${next.machine.metadata.name} waits until ${util.timestamp(next.turnAt)}`;
  return { ...common, conditions: report(false, "BackingOff", message), wakeAt: next.turnAt };
}

/** Gives `status.healing`. A replacement is counted together with the claim that permits it, and so only once. */
export function recordOf({ removal, record }: Healing, claim: Claim | undefined, now: Date): HealingRecord | undefined {
  const uid = removal && uidOf(removal.machine);
  const series = record?.series;
  if (!removal || !uid || uid === series?.lastUid || !claim?.delete.some((each) => each.uid === uid)) return record;
  const failures = (series?.failures ?? 0) + Number(isReplacement(removal.machine, series));
  const lastAt = util.timestamp(now);
  return { ...record, series: { since: series?.since ?? lastAt, lastAt, lastUid: uid, failures } };
}

/** Counts the missing Machines too. Otherwise each delete would make room for the next. */
function unreadyCountOf({ states, strategy }: DeploymentState): number {
  const live = states.flatMap((state) => state.live);
  return live.filter(({ ready }) => !ready).length + Math.max(0, strategy.replicas - live.length);
}

function limitOf({ maxUnhealthy }: HealthPolicy, replicas: number): number {
  const amount = Number.parseInt(maxUnhealthy, 10);
  return Math.max(1, maxUnhealthy.endsWith("%") ? Math.floor((amount * replicas) / 100) : amount);
}

function isAnyTerminating({ states, strays }: DeploymentState): boolean {
  return util.sumOf(states, ({ terminating }) => terminating) > 0 || strays.some(isTerminating);
}

/** Gives the time at which a Machine may go. Each replacement that has failed doubles the wait for the next. */
function turnOf({ machine, dueAt, timeoutMs }: Timeout, series: Series | undefined): Date {
  if (!series || series.failures === 0 || series.lastUid === uidOf(machine) || !isReplacement(machine, series))
    return dueAt;
  const waitMs = Math.min(timeoutMs * 2 ** series.failures, MAX_BACK_OFF_MS);
  return new Date(Math.max(dueAt.getTime(), Date.parse(series.lastAt) + waitMs));
}

function isReplacement({ metadata }: Machine, series: Series | undefined): boolean {
  return Date.parse(metadata.creationTimestamp ?? "") >= Date.parse(series?.since ?? "");
}
