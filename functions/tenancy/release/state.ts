import type { FailureState } from "../api.ts";
import type { Failure } from "../failure.ts";
import type { Release } from "../spec.ts";
import type { ObservedCrd } from "./crds.ts";
import { firstFailure, holdsOf, recordFailure } from "./holds.ts";
import { converge, type ReleaseStep } from "./lifecycle.ts";
import { isAhead, type ObservedRelease, withRecord } from "./observe.ts";
import { withApplies, withOwners } from "./progress.ts";
import { isSaved, type ReleaseRecord, type StoredRecord, withPolicy } from "./record.ts";
import { type ReleaseRemoval, removalOf } from "./removal.ts";

/** Where a release stands. `planRelease` has one case for each state. */
export type ReleaseState =
  /** Its record or objects cannot be read, or a write has failed that the rest depends on. */
  | { is: "blocked"; failure: Failure }
  /** It is wanted, and has neither a record nor a render. */
  | { is: "absent" }
  /** Its chart cannot be rendered until these CRDs are written. */
  | { is: "needsCrds"; crds: ObservedCrd[] }
  /** Its chart or values gave a new revision, which is not stored yet. */
  | { is: "outdated"; next: ReleaseRecord }
  /** Another replica has stored its record for a later spec than this round has read. */
  | { is: "superseded" }
  /** Its namespace takes no writes, its tenancy is suspended, or its entry came back during a removal and awaits a new render. */
  | { is: "suspended"; record: ReleaseRecord }
  /** A conflict, a hook or a write of this pass keeps it from its revision, and all else has been written. */
  | { is: "failed"; step: ReleaseStep }
  /** The cluster differs from the stored revision, which is being applied or has drifted. */
  | { is: "outOfSync"; step: ReleaseStep }
  | { is: "inSync" }
  /** It is no longer wanted, and still has a record. */
  | { is: "removing"; stored: StoredRecord; removal: ReleaseRemoval }
  | { is: "gone" };

/** These failures stay in the status until a pass checks the chart again. */
const CHART_FAILURES: FailureState[] = ["SourceError", "RenderFailed", "Forbidden"];

export function stateOf(release: ObservedRelease): ReleaseState {
  return release.wanted ? stateOfWanted(release, release.wanted) : stateOfRemoved(release);
}

function stateOfWanted(release: ObservedRelease, wanted: Release): ReleaseState {
  const { root, stored, chart } = release;
  const blocker = release.unreadable ?? recordFailure(release);
  if (blocker) return { is: "blocked", failure: release.invalid ?? blocker };
  if (chart?.is === "needsCrds") return chart;
  if (chart?.is === "rendered") return { is: "outdated", next: withPolicy(chart.next, wanted) };
  if (!stored) return { is: "absent" };
  if (isAhead(release)) return { is: "superseded" };
  if (release.isPresumedInSync) return { is: "inSync" };

  const record = withPolicy(withApplies(stored.record, release.results), wanted);
  if (record.operation === "delete" || release.namespaceState !== "active") return { is: "suspended", record };
  const owned = withOwners(record, withRecord(release, record));
  const step = converge(owned, withRecord(release, owned));
  if (release.suspended && step.writes?.length) return { is: "suspended", record };
  if (step.failure && !step.writes?.length) return { is: "failed", step };
  return step.done && isSaved(root, stored, step.record) ? { is: "inSync" } : { is: "outOfSync", step };
}

function stateOfRemoved(release: ObservedRelease): ReleaseState {
  const { stored, unreadable, storedStatus } = release;
  // A release with no revision never had a record, so a failure to read one does not keep it.
  const hadRecord = stored !== undefined || storedStatus === undefined || storedStatus.revision !== undefined;
  const ofWrites = firstFailure([recordFailure(release), ...holdsOf(release, stored?.record).values()]);
  const failure = (hadRecord ? unreadable : undefined) ?? ofWrites;
  if (failure) return { is: "blocked", failure };
  if (!stored) return { is: "gone" };
  return isAhead(release) ? { is: "superseded" } : { is: "removing", stored, removal: removalOf(release) };
}

/** Says why a wanted release gets no new revision. The last one stays in force, and is still repaired. */
export function chartFailure({ wanted, invalid, chart, stored, storedStatus }: ObservedRelease): Failure | undefined {
  if (!wanted || invalid) return invalid;
  if (chart?.is === "failed") return chart.failure;
  if (chart && chart.is !== "deferred") return undefined;
  // Before a release has a record, only the check of Helm's revision can have given these two.
  const kept: FailureState[] = stored ? CHART_FAILURES : [...CHART_FAILURES, "Conflict", "TakeoverHeld"];
  const state = kept.find((each) => each === storedStatus?.state);
  return state && { state, message: storedStatus?.errorMessage ?? "", chartMissing: storedStatus?.chartMissing };
}
