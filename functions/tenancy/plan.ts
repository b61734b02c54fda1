import { type Plan, type PlanContext, resolvedRefs, type StatusOf, staged, stalled, util } from "lull";
import { type Controller, entriesOf, generationOf, orphansAll, type TenancyStatus } from "./api.ts";
import { hasNewTargets, stageTenancies } from "./fleet/rollout.ts";
import { byPosition, cursorText, positionOf, START, type TenancyTask } from "./full-sync.ts";
import { blockingErrors } from "./known.ts";
import type { Observed } from "./observe.ts";
import { unresolvedIn } from "./references.ts";
import { unrenderedIn } from "./release/replacements.ts";
import { fitted, fleetCondition, isUpdated, isWaiting, readyCondition, rolloutFailure } from "./status.ts";
import { ledgerWrites } from "./tenancies/ledger.ts";
import { NAMESPACES_AT_ONCE } from "./tenancies/observe.ts";
import { planTenancy, type TenancyPlan } from "./tenancies/plan.ts";

/** A round's plan, with what it tells the next round. A tenancy is finished once it needs no write. */
export interface ControllerPlan extends Plan<Controller> {
  finished?: TenancyPlan[];
  unfinished?: TenancyTask[];
  postponed?: TenancyPlan[];
}

/** A tenancy with more writes than this in one round lets the pending ones start first. */
const MANY_WRITES = 50;

/** Plans the whole status and the cursor in every round, since any round may be the last. */
export function plan(observed: Observed, { now, results }: PlanContext): ControllerPlan {
  const { root, wanted, fullSync, pending, hasTime, denial } = observed;
  const [error] = blockingErrors(observed);
  if (error) return { writes: [], status: { ...invalidStatus(root), conditions: [stalled("Invalid", error)] } };

  const plans = [...observed.finished, ...observed.postponed, ...observed.tenancies.map(planTenancy)];
  const entries = mergedEntries(root, plans);
  const isStopped = denial !== undefined && pending.length > 0;
  const othersWait = hasTime && pending.length > 0 && !isStopped;
  const isLarge = (each: TenancyPlan): boolean => othersWait && each.writes.length > MANY_WRITES;
  const large = plans.filter((each) => observed.postponed.includes(each) || isLarge(each));
  const postponed = large.slice(0, NAMESPACES_AT_ONCE);
  const unfinished = plans.filter((each) => each.writes.length > 0 && !postponed.includes(each));
  const ledger = othersWait ? [] : ledgerWrites(root, entries, results);
  const writes = [...unfinished.flatMap((each) => each.writes), ...ledger];
  const more = writes.length + postponed.length > 0 || othersWait;
  const waits = [fullSync?.wakeIn, ...plans.map(({ wakeIn }) => wakeIn)].filter((each) => each !== undefined);
  const wakeIn = waits.length > 0 ? Math.min(...waits) : undefined;

  const generation = generationOf(root);
  const left = [...plans.flatMap(({ resumeAt }) => resumeAt ?? []), ...pending.map(positionOf)];
  const [rest] = [...left, ...(isStopped ? [denial.at] : [])].sort(byPosition);
  const hasNews = hasNewTargets(root, plans);
  const again = fullSync?.again || hasNews || unblocksRemoval(observed, entries) || undefined;
  const position = rest ? { ...rest, again } : again && START;
  const observedGeneration = rest ? root.status?.observedGeneration : generation;
  const { turns, halt, wakeAt } = stageTenancies(observed, entries, plans, { now, isSurveyed: !rest && !hasNews });
  // The next pass acts on a turn, once it is stored. A pass that needs an alarm leaves that to its status event.
  const givesTurn = staged.hasNewTurn(root.status?.rollout, turns);
  const all = [...entries.values()];
  const ready = readyCondition(all, wanted.namespaces, observedGeneration === generation);
  const updatedCount = wanted.namespaces.filter((name) => isUpdated(entries.get(name))).length;
  const counts = { tenancyCount: wanted.namespaces.length, updatedCount };
  const isStaging = turns !== undefined || all.some(isWaiting);
  return {
    writes,
    more,
    resume: (position !== undefined || (givesTurn && wakeIn === undefined)) && !more && !isStopped,
    status: {
      observedGeneration,
      cursor: position && cursorText({ ...position, generation, wakeIn: isStopped ? undefined : wakeIn }),
      ...counts,
      rollout: turns,
      updatedTenancies: fitted(all, wanted.namespaces.length, turns),
      conditions: [
        fleetCondition(ready, { ...counts, halt, isStaging, forbidden: observed.selection.forbidden, denial }),
        resolvedRefs(unresolvedIn(root, entries, wanted.releases)),
      ],
    },
    rollout: {
      isUpdating: isStaging || plans.some(({ isUpdating }) => isUpdating),
      failure: halt?.message ?? rolloutFailure(all),
    },
    checkpoint: (all) => plans.flatMap(({ checkpoint }) => checkpoint?.(all) ?? []),
    events: plans.flatMap(({ events }) => events),
    wakeAt: util.earliest([wakeAt, wakeIn === undefined ? undefined : new Date(now.getTime() + wakeIn * 1000)]),
    polls: observed.selection.forbidden !== undefined,
    finished: plans.filter((each) => each.writes.length === 0),
    unfinished: unfinished.map(({ task }) => task),
    postponed,
  };
}

export function finalize(observed: Observed, ctx: PlanContext): ControllerPlan {
  const { root, stranded } = observed;
  if (orphansAll(root)) return { writes: [], finalized: true };
  if (stranded) {
    const message = `The tenancies' objects stay, since ${stranded}`;
    return { writes: [], finalized: true, events: [{ type: "Warning", reason: "Orphaned", message }] };
  }
  const planned = plan(observed, ctx);
  return {
    ...planned,
    rollout: undefined,
    finalized: !planned.status?.cursor && planned.status?.updatedTenancies?.length === 0,
  };
}

export function invalidStatus({ status }: Controller): Omit<StatusOf<Controller>, "conditions"> {
  const { tenancyCount, updatedCount, rollout, updatedTenancies = [] } = status ?? {};
  return { cursor: undefined, tenancyCount, updatedCount, rollout, updatedTenancies };
}

/** Says whether a removed release may be waiting for a replacement that this pass has rendered. */
function unblocksRemoval({ root, wanted, unrendered }: Observed, entries: Map<string, TenancyStatus>): boolean {
  const releases = [...entries.values()].flatMap(({ chartMessages }) => chartMessages);
  const waits = releases.some(({ state, errorMessage }) => state === "Removing" && errorMessage);
  return waits && unrenderedIn(root, entries, wanted.releases).length < unrendered.length;
}

/** Lays this pass's entries over the stored ones, and sorts them by namespace. */
function mergedEntries(root: Controller, plans: TenancyPlan[]): Map<string, TenancyStatus> {
  const entries = entriesOf(root);
  for (const { task, entry } of plans) {
    if (entry) entries.set(task.namespace, entry);
    else entries.delete(task.namespace);
  }
  return new Map([...entries].sort(([a], [b]) => util.compareText(a, b)));
}
