import { groupBy, refusalsIn, removeUnchanged, Secret, type Write } from "../../../shared/index.ts";
import { applierOf, type FailureState, type State } from "../api.ts";
import { type Failure, refused } from "../failure.ts";
import type { Release } from "../spec.ts";
import { appliesIn } from "./drift.ts";
import { converge, dismantle, leaving } from "./lifecycle.ts";
import { isAhead, type SeenRelease } from "./observe.ts";
import { isSaved, type Stored, save, withPolicy } from "./record.ts";
import { type Removal, removalOf, whyRemoved } from "./removal.ts";
import type { Step } from "./step.ts";

/** `open` takes writes; `shut` is absent or terminating; `missing` will not be created; `protected` is never written to. */
export type Site = "open" | "shut" | "missing" | "protected";

export interface ReleasePlan {
  writes: Write[];
  /** `Gone` leaves the status. */
  state: State | "Gone";
  message?: string;
  /** It waits for something that gives no event. */
  polls?: boolean;
}

const MAX_STALE_WRITES = 4;
/** Failures that only a look at the chart can clear. */
const OF_THE_CHART: FailureState[] = ["SourceError", "RenderFailed", "Forbidden"];

export function planRelease(seen: SeenRelease, site: Site): ReleasePlan {
  const plan = seen.wanted ? planWanted(seen, seen.wanted, site) : planRemoved(seen, site);
  return { ...plan, writes: plan.writes.map((write) => ({ ...write, sequence: seen.name, as: applierOf(seen.root) })) };
}

/** A failure of the chart leaves the last revision in force: it is still repaired, but the failure is what shows. */
export function chartFailure({ wanted, chart, said }: SeenRelease): Failure | undefined {
  if (wanted && wanted.faults.length > 0) return { state: "Invalid", message: wanted.faults.join("; ") };
  if (chart?.is === "failed") return chart.failure;
  if (chart && chart.is !== "deferred") return undefined;
  const state = OF_THE_CHART.find((each) => each === said?.state);
  return state && { state, message: said?.errorMessage ?? "" };
}

function planWanted(seen: SeenRelease, wanted: Release, site: Site): ReleasePlan {
  const { root, id, stored, chart } = seen;
  const ofChart = chartFailure(seen);
  const stopped = seen.unreadable ?? recordFailure(seen);
  if (stopped) return failed(ofChart?.state === "Invalid" ? ofChart : stopped);
  if (chart?.is === "rendered")
    return { writes: [save(root, id, stored, withPolicy(chart.next, wanted))], state: "Progressing" };
  const idle: ReleasePlan = ofChart ? failed(ofChart) : { writes: [], state: "Progressing" };
  if (!stored || isAhead(seen)) return idle;

  const applies = appliesIn(seen.results, stored.record);
  const hashes = { ...stored.record.hashes, ...Object.fromEntries(applies) };
  const record = withPolicy({ ...stored.record, hashes }, wanted);
  if (record.operation === "delete" || site !== "open")
    return record.deletionPolicy === stored.record.deletionPolicy
      ? idle
      : { ...idle, writes: [save(root, id, stored, record)] };
  const failure = writeFailure(seen);
  const step = failure
    ? { record, failure }
    : converge(
        record,
        seen,
        applies.map(([applied]) => applied),
      );
  const writes = writesOf(step, seen, stored);
  const shown = failure ?? ofChart ?? step.failure;
  if (shown) return { ...failed(shown), writes };
  return { writes, state: step.done && writes.length === 0 ? "Applied" : "Progressing", polls: step.polls };
}

function planRemoved(seen: SeenRelease, site: Site): ReleasePlan {
  const { stored, unreadable, said } = seen;
  // With no revision it never had a record, so a failure to read that is no reason to stay.
  const hadRecord = stored !== undefined || said === undefined || said.revision !== undefined;
  const failure = (hadRecord ? unreadable : undefined) ?? recordFailure(seen) ?? writeFailure(seen);
  if (failure) return failed(failure);
  if (!stored) return { writes: [], state: "Gone" };
  if (isAhead(seen)) return { writes: [], state: "Removing" };

  const removal = removalAt(seen, site);
  if (removal.is === "wait") return { writes: [], state: "Removing", message: removal.why, polls: removal.polls };
  const step = removal.is === "prune" ? dismantle(leaving(stored.record, seen, site === "open"), seen) : undefined;
  if (!step || step.done) return { writes: [removeUnchanged(Secret, stored.secret, removal.why)], state: "Removing" };
  const writes = writesOf(step, seen, stored);
  return step.failure ? { ...failed(step.failure), writes } : { writes, state: "Removing", polls: step.polls };
}

export function removalAt(seen: SeenRelease, site: Site): Removal {
  const why = `${whyRemoved(seen.root)}, and its namespace is protected, so only its record goes`;
  return site === "protected" ? { is: "leave", why } : removalOf(seen);
}

/** The record goes first even if it is unchanged: if another replica has moved it on, the sequence stops there. */
function writesOf({ record, writes = [] }: Step, { root, id }: SeenRelease, stored: Stored): Write[] {
  return writes.length === 0 && isSaved(root, stored, record) ? [] : [save(root, id, stored, record), ...writes];
}

function isRecordWrite({ kind, at }: Write, { name }: SeenRelease): boolean {
  return kind.kind === Secret.kind && at.name === name;
}

function recordFailure(seen: SeenRelease): Failure | undefined {
  const refusal = refusalsIn(seen.results).find(({ write }) => isRecordWrite(write, seen));
  return refusal && refused(refusal, "RenderFailed");
}

function writeFailure(seen: SeenRelease): Failure | undefined {
  const [refusal] = refusalsIn(seen.results);
  if (refusal) return refused(refusal);
  // Such a write would otherwise fail the whole pass, and so hold up every other release.
  const stale = seen.results.filter(({ outcome, write }) => outcome === "stale" && !isRecordWrite(write, seen));
  const tries = groupBy(stale, ({ write }) => `${write.kind.kind} ${write.at.name}`);
  const [object] = [...tries].find(([, same]) => same.length >= MAX_STALE_WRITES) ?? [];
  return object
    ? { state: "ApplyFailed", message: `${object} keeps changing, or its kind is no longer served` }
    : undefined;
}

function failed({ state, message }: Failure): ReleasePlan {
  return { writes: [], state, message };
}
