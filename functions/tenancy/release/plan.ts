import type { Write } from "../../../shared/index.ts";
import { applierOf, type ReportedState } from "../api.ts";
import { forRemoval, type ReleaseStep, uninstall } from "./lifecycle.ts";
import type { ObservedRelease } from "./observe.ts";
import { deleteRecord, isSaved, save } from "./record.ts";
import { chartFailure, stateOf } from "./state.ts";

export interface ReleasePlan {
  writes: Write[];
  state: ReportedState;
  message?: string;
  /** Whether the release waits for something that gives no event. */
  polls?: boolean;
}

/** Plans a release's next writes, and its state in the status. It gives undefined once the release is gone. */
export function planRelease(release: ObservedRelease): ReleasePlan | undefined {
  const state = stateOf(release);
  // A chart's failure shows in place of whatever the last revision is doing.
  const ofChart = chartFailure(release);
  const report = (reported: ReportedState, step: Partial<ReleaseStep>): ReleasePlan => {
    const { failure, polls } = step;
    const writes = writesOf(step, release);
    return failure ? { writes, ...failure } : { writes, state: reported, polls };
  };

  switch (state.is) {
    case "blocked":
    case "failed":
      return report(state.failure.state, state);
    case "absent":
    case "superseded":
      return report(release.wanted ? "Progressing" : "Removing", { failure: ofChart });
    case "outdated":
      return report("Progressing", { record: state.next });
    case "suspended": {
      const hasNewPolicy = state.record.deletionPolicy !== release.stored?.record.deletionPolicy;
      return report("Progressing", { failure: ofChart, record: hasNewPolicy ? state.record : undefined });
    }
    case "outOfSync":
      return report("Progressing", { ...state.step, failure: ofChart ?? state.step.failure });
    case "inSync":
      return report("Applied", { failure: ofChart });
    case "removing": {
      const { stored, removal } = state;
      if (removal.is === "wait") return { writes: [], state: "Removing", message: removal.why, polls: removal.polls };
      const step = removal.is === "prune" && uninstall(forRemoval(stored.record, release), release);
      if (step && !step.done) return report("Removing", step);
      return report("Removing", { writes: [deleteRecord(stored, removal.why)] });
    }
    case "gone":
      return undefined;
  }
}

/** Puts the record before other writes even if it is unchanged, so that they stop if another replica has changed it. */
function writesOf({ record, writes = [] }: Partial<ReleaseStep>, release: ObservedRelease): Write[] {
  const { root, id, stored, recordName } = release;
  const mustSave = record && (writes.length > 0 || !stored || !isSaved(root, stored, record));
  const all = mustSave ? [save(root, id, stored, record), ...writes] : writes;
  return all.map((write) => ({ ...write, sequence: recordName, as: applierOf(root) }));
}
