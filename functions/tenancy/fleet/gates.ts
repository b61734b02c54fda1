import { staged, util } from "lull";
import type { Comparison } from "../helm/renderer.ts";
import { needsApply } from "../release/apply.ts";
import type { ObservedRelease } from "../release/observe.ts";
import { chartFailure, stateOf } from "../release/state.ts";
import { workloadsOf } from "../workloads.ts";

/* Three things can keep a release from its next revision: `suspend`, a staged rollout, and `dependsOn`. */

export const SUSPENDED = "the tenancy is suspended";

/** A first install is not staged. */
export function isStaged({ root, wanted, stored }: ObservedRelease): boolean {
  return root.spec?.rollout !== undefined && wanted !== undefined && stored?.record.installed === true;
}

/** Says whether a release is first only compared with its chart and values, and rendered once nothing holds it. */
export function isGated(release: ObservedRelease): boolean {
  return release.suspended === true || isStaged(release) || (release.wanted?.spec.dependsOn ?? []).length > 0;
}

/** Gives what this round, or else the status, knows of a gated release's chart and values. */
export function comparisonOf(release: ObservedRelease): Partial<Comparison> {
  const { wanted, comparison, storedStatus } = release;
  if (!wanted || !isGated(release)) return {};
  return comparison ?? { isOutdated: storedStatus?.outdated, target: storedStatus?.target };
}

export function turnFor(release: ObservedRelease): staged.Turn | undefined {
  return isStaged(release) && !release.suspended ? staged.turnOf(release.root, release.id.namespace) : undefined;
}

/** Says why an outdated release may not be rendered now. `tenancy` has all the releases of its tenancy. */
export function whyHeld(release: ObservedRelease, tenancy: ObservedRelease[]): string | undefined {
  if (release.suspended) return SUSPENDED;
  if (isStaged(release)) {
    const turn = turnFor(release);
    if (turn?.phase === "RolledBack") return "its tenancy was rolled back";
    if (!turn || turn.phase === "Waiting" || hasEnded(release, turn)) return "it waits for its turn in the rollout";
  }
  const unready = (release.wanted?.spec.dependsOn ?? []).filter((name) => {
    const named = tenancy.filter(({ wanted }) => wanted?.releaseName === name);
    return named.length === 0 || !named.every(isReady);
  });
  return unready.length > 0 ? `it waits for ${util.summarize(unready, ", ")} to be ready` : undefined;
}

/** Says whether the release's record takes no further upgrade in this turn. */
export function hasEnded({ stored }: ObservedRelease, { ticket }: staged.Turn): boolean {
  return stored?.record.turn?.is === "ended" && stored.record.turn.ticket === ticket;
}

/** A pass applies an object only once, so one that is undone at once leaves its release Applied and its old Pods ready. */
export function isUndone(release: ObservedRelease): boolean {
  const record = release.stored?.record;
  return record?.render.objects.some((item) => needsApply(item, record, release)) ?? false;
}

function isReady(release: ObservedRelease): boolean {
  const { chart, stored, unready = [] } = release;
  if (chart?.is === "deferred" || comparisonOf(release).isOutdated || chartFailure(release)) return false;
  const hasWorkloads = workloadsOf(release, stored?.record).every(({ live }) => live);
  return hasWorkloads && unready.length === 0 && stateOf(release).is === "inSync" && !isUndone(release);
}
