import type { Allowance } from "../budget.ts";
import { asFailure } from "../failure.ts";
import type { Renderer } from "../helm/renderer.ts";
import { OutOfTime } from "../helm/run.ts";
import { crdFailure, recordFailure } from "./holds.ts";
import { isAhead, type ObservedRelease } from "./observe.ts";

/** Finds out what a release's chart and values ask for, and renders a new revision if they have changed. */
export async function checkChart(
  release: ObservedRelease,
  renderer: Renderer,
  allowance: Allowance,
): Promise<ObservedRelease["chart"]> {
  const { wanted, stored, results, hasNewNamespace } = release;
  if (!wanted || !mayCheck(release)) return undefined;
  try {
    const isStuck = hasStuckObject(release);
    const known = { release: wanted, record: stored?.record, results, allowance, isStuck, hasNewNamespace };
    const revision = await renderer.revise(known);
    const failure = revision.is === "needsCrds" && crdFailure(revision.crds, release);
    return failure ? { is: "failed", failure } : revision;
  } catch (error) {
    return error instanceof OutOfTime ? { is: "deferred" } : { is: "failed", failure: asFailure(error) };
  }
}

/** Finds out whether a release is outdated, and renders nothing. */
export async function compareChart(
  release: ObservedRelease,
  renderer: Renderer,
): Promise<Pick<ObservedRelease, "chart" | "comparison">> {
  if (!release.wanted || !mayCheck(release)) return {};
  try {
    const { isAdopting, ...comparison } = await renderer.compare(
      release.wanted,
      release.stored,
      hasStuckObject(release),
    );
    if (isAdopting) return { comparison, chart: { is: "adopting" } };
    return { comparison, chart: comparison.isOutdated ? { is: "held" } : { is: "unchanged" } };
  } catch (error) {
    return { chart: error instanceof OutOfTime ? { is: "deferred" } : { is: "failed", failure: asFailure(error) } };
  }
}

function hasStuckObject({ storedStatus }: ObservedRelease): boolean {
  return storedStatus?.state === "ApplyFailed" || storedStatus?.state === "Contested";
}

function mayCheck(release: ObservedRelease): boolean {
  return !(release.invalid || release.unreadable || isAhead(release) || recordFailure(release));
}
