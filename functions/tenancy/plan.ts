import { notReady, type Plan } from "../../shared/index.ts";
import { type Controller, entriesOf, generationOf, type TenancyStatus } from "./api.ts";
import { leavesAll, type Observed } from "./observe.ts";
import { unrenderedIn } from "./replacements.ts";
import { fitted, readyCondition } from "./status.ts";
import { planVisit, type VisitPlan } from "./visit/plan.ts";
import { byPosition, type Cursor, cursorText, positionOf, START } from "./walk.ts";

/** Any round may be the last, so each plans the whole status and the place to go on from. */
export function plan(observed: Observed, now: Date): Plan<Controller> {
  const { root, listed, faults, walk, toCome, hasTime } = observed;
  if (faults.length > 0) {
    const updatedTenancies = root.status?.updatedTenancies ?? [];
    return { writes: [], status: { updatedTenancies, conditions: [notReady("Invalid", faults.join("; "))] } };
  }

  const visits = [...observed.over, ...observed.visits.map(planVisit)];
  const writes = visits.flatMap((visit) => visit.writes);
  const more = writes.length > 0 || (hasTime && toCome.length > 0);
  const waits = [walk?.wakeIn, ...visits.map(({ wakeIn }) => wakeIn)].filter((each) => each !== undefined);
  const wakeIn = waits.length > 0 ? Math.min(...waits) : undefined;

  const generation = generationOf(root);
  const [rest] = [...visits.flatMap((visit) => visit.rest ?? []), ...toCome.map(positionOf)].sort(byPosition);
  const entries = merged(root, visits);
  const again = walk?.again || freesRemoval(root, entries) || undefined;
  const cursor: Cursor | undefined = rest
    ? { ...rest, generation, again, wakeIn }
    : again
      ? { ...START, generation, wakeIn }
      : undefined;
  const observedGeneration = rest ? root.status?.observedGeneration : generation;
  return {
    writes,
    more,
    resume: cursor !== undefined && !more,
    status: {
      observedGeneration,
      cursor: cursor && cursorText(cursor),
      updatedTenancies: fitted(entries, listed.length),
      conditions: [readyCondition(entries, listed, observedGeneration === generation)],
    },
    events: visits.flatMap(({ events }) => events),
    wakeAt: wakeIn === undefined ? undefined : new Date(now.getTime() + wakeIn * 1000),
  };
}

export function finalize(observed: Observed, now: Date): Plan<Controller> & { release: boolean } {
  const { root, stranded } = observed;
  if (leavesAll(root)) return { writes: [], release: true };
  if (stranded) {
    const message = `The tenancies' objects stay, since ${stranded}`;
    return { writes: [], release: true, events: [{ type: "Warning", reason: "Orphaned", message }] };
  }
  const planned = plan(observed, now);
  return { ...planned, release: !planned.status?.cursor && planned.status?.updatedTenancies?.length === 0 };
}

/** Whether a removed release may have waited for a render that these entries are the first to show. */
function freesRemoval(root: Controller, entries: TenancyStatus[]): boolean {
  const waits = entries.some(({ chartMessages }) =>
    chartMessages.some(({ state, errorMessage }) => state === "Removing" && errorMessage),
  );
  if (!waits) return false;
  return (
    unrenderedIn(root, new Map(entries.map((entry) => [entry.namespace, entry]))).length < unrenderedIn(root).length
  );
}

function merged(root: Controller, visits: VisitPlan[]): TenancyStatus[] {
  const entries = entriesOf(root);
  for (const { namespace, entry } of visits) {
    if (entry) entries.set(namespace, entry);
    else entries.delete(namespace);
  }
  return [...entries.keys()].sort().flatMap((namespace) => entries.get(namespace) ?? []);
}
