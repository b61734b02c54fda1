import { staged, type Write } from "lull";
import type { TenancyStatus } from "../api.ts";
import { isFailure } from "../failure.ts";
import type { ObservedRelease } from "../release/observe.ts";
import { recordWrites } from "../release/plan.ts";
import type { PlannedRelease } from "../tenancies/entry.ts";
import { namespaceStateOf } from "../tenancies/namespace.ts";
import type { ObservedTenancy } from "../tenancies/observe.ts";
import { comparisonOf, hasEnded, isStaged, isUndone } from "./gates.ts";

/* This file follows one tenancy through its turn in a staged rollout. */

export interface TurnPlan {
  writes: Write[];
  /** What the tenancy's entry keeps for the passes that do not look at it. */
  staging?: TenancyStatus["staging"];
  progress?: staged.TurnProgress;
}

/** Gives the target of a release that takes part in the rollout. */
export function targetOf(release: ObservedRelease): string | undefined {
  const { isOutdated, target } = comparisonOf(release);
  const isInTurn = (release.stored?.record.turn?.is ?? "ended") !== "ended";
  if (release.unreadable && release.root.spec?.rollout) return target ?? release.storedStatus?.target;
  return isStaged(release) && (isOutdated || isInTurn) ? target : undefined;
}

/** `isBusy` says whether the tenancy has other writes or charts to see to first. */
export function planTurn(
  tenancy: ObservedTenancy,
  releases: PlannedRelease[],
  entry: TenancyStatus,
  isBusy: boolean,
): TurnPlan {
  const { root, task, wanted, storedStatus } = tenancy;
  if (!root.spec?.rollout || !wanted) return { writes: [] };
  const inStages = tenancy.releases.filter(isStaged);
  const isUnread = tenancy.releases.some(({ stored, unreadable }) => !stored && unreadable);
  const started = inStages.some(({ stored }) => stored?.record.turn?.is === "upgraded");
  const known = {
    started: started || (isUnread && storedStatus?.staging?.started) || undefined,
    excused: namespaceStateOf(tenancy) !== "active" || undefined,
  };
  const turn = tenancy.suspended ? undefined : staged.turnOf(root, task.namespace);
  if (!turn || isBusy) return { writes: [], staging: known.started || known.excused ? known : undefined };

  const isOutdated = inStages.some((release) => comparisonOf(release).isOutdated);
  const open = inStages.filter((release) => !hasEnded(release, turn));
  const staging = { ...known, ticket: turn.ticket, spent: (isOutdated && open.length < inStages.length) || undefined };
  if (isOutdated || !entry.ready || inStages.some(isUndone))
    return { writes: [], staging, progress: setbackOf(releases, entry) };
  if (open.length === 0) return { writes: [], progress: { is: "done" } };
  return { writes: open.flatMap((release) => endWrites(release, turn)), staging: known };
}

/** Ends the turn in a record. An upgrade that a stalled pass has sent is then stale, so the turn can pass on. */
function endWrites(release: ObservedRelease, turn: staged.Turn): Write[] {
  if (!release.stored) return [];
  const guarded = { ...release, guard: staged.turnGuard(release.id.namespace, turn) };
  const { record } = release.stored;
  return recordWrites({ ...record, turn: { ticket: turn.ticket, is: "ended" }, lastReady: undefined }, guarded);
}

/** A failing Pod is no failure yet: it may belong to the revision that is being replaced, or start at its next try. */
function setbackOf(releases: PlannedRelease[], entry: TenancyStatus): staged.TurnProgress {
  const failed = releases.find(
    ({ state, release }) => isFailure(state) && targetOf(release) !== undefined && release.chart?.is !== "held",
  );
  if (failed) return { is: "failed", why: `${failed.release.id.label}: ${failed.message ?? failed.state}` };
  const line = entry.chartMessages.find(({ state, heldBecause }) => state !== "Applied" || heldBecause);
  const ofLine = line && `${line.chartName}: ${line.errorMessage ?? line.heldBecause ?? line.state}`;
  return { is: "unready", why: entry.message ?? ofLine };
}
