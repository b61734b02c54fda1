import type { Result, Write } from "lull";
import { Secret, sameKind } from "lull/kinds";
import { contested, type Failure, refused } from "../failure.ts";
import type { ObservedCrd } from "./crds.ts";
import { isAt } from "./drift.ts";
import type { ObservedRelease } from "./observe.ts";
import type { ReleaseRecord } from "./record.ts";
import { refId, writeId } from "./render.ts";
import { withMissingRights } from "./rights.ts";

/* A write that has failed is not planned again in the same pass. The next pass wants it anew. */

/** The objects whose writes have failed in this pass, by `refId`. */
export type Holds = Map<string, Failure>;

const MAX_STALE_WRITES = 4;

export function holdsOf(release: ObservedRelease, record: ReleaseRecord | undefined): Holds {
  const holds: Holds = new Map();
  const staleCounts = new Map<string, number>();
  for (const result of release.results) {
    const { write } = result;
    const isOutdated = record && write.op === "apply" && !isAt(write.body, record);
    if (isOutdated || isRecordWrite(write, release)) continue;
    const id = writeId(write, record);
    if (result.outcome === "refused") holds.set(id, withMissingRights(refused(result), release.missingRights));
    if (result.outcome !== "stale") continue;
    // A write that stays stale would otherwise fail the whole pass, and so hold up every other release.
    const count = (staleCounts.get(id) ?? 0) + 1;
    staleCounts.set(id, count);
    const { namespace = "", name } = write.at;
    const message = release.absentNamespaces?.includes(namespace)
      ? `${write.kind.kind} ${name} is for the namespace ${namespace}, which does not exist`
      : `${write.kind.kind} ${name} keeps changing, or its kind is no longer served`;
    if (count >= MAX_STALE_WRITES) holds.set(id, { state: "ApplyFailed", message });
  }
  return holds;
}

/** Reports the first apply whose answer lacked something. */
export function lackFailure(results: Result[]): Failure | undefined {
  const result = results.find((each) => each.outcome === "done" && each.write.op === "apply" && each.lacks);
  return result && contested(result.write);
}

export function recordFailure(release: ObservedRelease): Failure | undefined {
  const result = release.results.find((each) => each.outcome === "refused" && isRecordWrite(each.write, release));
  return result?.outcome === "refused" ? refused(result, "RenderFailed") : undefined;
}

/** Says why a CRD could not be written. That keeps the chart from being rendered. */
export function crdFailure(crds: ObservedCrd[], release: ObservedRelease): Failure | undefined {
  const holds = holdsOf(release, undefined);
  const failure = firstFailure(crds.map(({ item }) => holds.get(refId({ ...item, namespace: undefined }))));
  return failure?.state === "ApplyFailed" ? { ...failure, state: "RenderFailed" } : failure;
}

/** Picks the failure to report. The runtime reports a fight, so any other comes first. */
export function firstFailure(failures: (Failure | undefined)[]): Failure | undefined {
  return failures.find((each) => each && each.state !== "Contested") ?? failures.find(Boolean);
}

function isRecordWrite({ kind, at }: Write, { recordName }: ObservedRelease): boolean {
  return sameKind(kind, Secret) && at.name === recordName;
}
