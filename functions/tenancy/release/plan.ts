import { type Result, util, type Write } from "lull";
import { applierOf, type ReportedState } from "../api.ts";
import { crdWrite } from "./crds.ts";
import { forRemoval, type ReleaseStep, uninstall } from "./lifecycle.ts";
import { type ObservedRelease, withRecord } from "./observe.ts";
import { withApplies } from "./progress.ts";
import { deleteRecord, isSaved, type ReleaseRecord, save } from "./record.ts";
import { chartFailure, stateOf } from "./state.ts";

export interface ReleasePlan {
  writes: Write[];
  state: ReportedState;
  message?: string;
  /** Whether the release waits for something that gives no event. */
  polls?: boolean;
  chartMissing?: boolean;
  /** Gives the write that stores the applies among a pass's results. */
  checkpoint?(results: Result[]): Write[];
}

/** Plans a release's next writes, and its state in the status. It gives undefined once the release is gone. */
export function planRelease(release: ObservedRelease): ReleasePlan | undefined {
  const state = stateOf(release);
  // A chart's failure shows in place of whatever the last revision is doing.
  const ofChart = chartFailure(release);
  const report = (reported: ReportedState, step: Partial<ReleaseStep>): ReleasePlan => {
    const { failure, polls } = step;
    const writes = writesOf(step, release);
    const checkpoint = (results: Result[]): Write[] => checkpointOf(step, writes[0], release, results);
    return { writes, state: reported, polls, checkpoint, ...failure };
  };

  switch (state.is) {
    case "blocked":
      return report(state.failure.state, state);
    case "absent":
    case "superseded":
      return report(release.wanted ? "Progressing" : "Removing", { failure: ofChart });
    case "needsCrds":
      return report("Progressing", { writes: state.crds.map((crd) => crdWrite(crd, release.root)) });
    case "outdated":
      return report("Progressing", { record: state.next });
    case "suspended": {
      const { deletionPolicy, origin } = release.stored?.record ?? {};
      const hasNewPolicy = state.record.deletionPolicy !== deletionPolicy || state.record.origin !== origin;
      return report("Progressing", { failure: ofChart, record: hasNewPolicy ? state.record : undefined });
    }
    case "failed":
    case "outOfSync":
      return report("Progressing", { ...state.step, failure: ofChart ?? state.step.failure });
    case "inSync":
      return report("Applied", { failure: ofChart });
    case "removing": {
      const { stored, removal } = state;
      if (removal.is === "wait") return { writes: [], state: "Removing", message: removal.why, polls: removal.polls };
      const record = withApplies(forRemoval(stored.record, release), release.results);
      const step = removal.is === "prune" && uninstall(record, withRecord(release, record));
      if (step && !step.done) return report("Removing", step);
      return report("Removing", { writes: [deleteRecord(stored, removal.why)] });
    }
    case "gone":
      return undefined;
  }
}

/** Plans the write that stores a record, unless it is stored already. */
export function recordWrites(record: ReleaseRecord, release: ObservedRelease): Write[] {
  return writesOf({ record }, release);
}

/** Puts the record before other writes even if it is unchanged, so that they stop if another replica has changed it. */
function writesOf({ record, writes = [] }: Partial<ReleaseStep>, release: ObservedRelease): Write[] {
  const { root, id, stored } = release;
  const mustSave = record && (writes.length > 0 || !stored || !isSaved(root, stored, record));
  return asApplier(mustSave ? [save(root, id, stored, record), ...writes] : writes, release);
}

/** Stores the applies that the record lacks. `saving` is the round's save, which time may not have allowed. */
function checkpointOf(
  { record }: Partial<ReleaseStep>,
  saving: Write | undefined,
  release: ObservedRelease,
  results: Result[],
): Write[] {
  const saved = results.find(({ write }) => write === saving);
  if (!record || (saved && saved.outcome !== "done")) return [];
  const stored = saved?.object ? { secret: saved.object, record } : release.stored;
  if (!stored) return [];
  const own = results.filter(({ write }) => write.sequence === release.recordName);
  const next = withApplies(stored.record, own);
  const isNew = !util.sameJson(next, withApplies(stored.record, []));
  return isNew ? asApplier([save(release.root, release.id, stored, next)], release) : [];
}

function asApplier(writes: Write[], { root, recordName, guard }: ObservedRelease): Write[] {
  return writes.map((write) => ({ ...write, ...(guard && { guard }), sequence: recordName, as: applierOf(root) }));
}
