import { apply, type Delete, removeUnchanged, runtime, takeoverHeld } from "lull";
import { acceptsTakeover, metadataOf, Secret } from "lull/kinds";
import { Controller } from "../api.ts";
import type { Failure } from "../failure.ts";
import { holderOf } from "../release/annotations.ts";
import { keepingAggregation, keepingScale } from "../release/drift.ts";
import { runsOnce } from "../release/jobs.ts";
import type { ReleaseStep } from "../release/lifecycle.ts";
import type { ObservedRelease } from "../release/observe.ts";
import type { ReleaseRecord } from "../release/record.ts";
import { liveOf, type Rendered, refText } from "../release/render.ts";
import { withLiveValues } from "../release/secrets.ts";
import { statusOf } from "./history.ts";

/* A record with `fromHelm` is applied like any other. These are the checks before that, and the step after it. */

/** Says why a release that is adopted from Helm may write nothing now. */
export function adoptionFailure(record: ReleaseRecord, release: ObservedRelease): Failure | undefined {
  if (!record.fromHelm) return undefined;
  const last = release.helm?.history.at(-1);
  // Once lull has started, it may itself have deleted Helm's records.
  const isCurrent = last ? last.metadata.uid === record.fromHelm.uid && statusOf(last) === "deployed" : record.started;
  if (!isCurrent) {
    const message = `the Helm release ${release.id.releaseName} has changed since lull read it, and is read again`;
    return { state: "Conflict", message };
  }
  if (record.started) return undefined;
  return record.render.objects.map((item) => changeTo(item, record, release)).find(Boolean);
}

/** Says what Helm's manifest would undo in an object. */
function changeTo(item: Rendered, record: ReleaseRecord, release: ObservedRelease): Failure | undefined {
  const live = liveOf(release, item);
  if (!live) return undefined;
  if (holderOf(live)) {
    const what = `${refText(item)} has been lull's before, so Helm's records of ${release.id.releaseName} are outdated`;
    return { state: "Conflict", message: `${what}: delete the Secrets with the labels owner=helm and that name` };
  }
  if (runsOnce(item) || acceptsTakeover(release.root)) return undefined;
  const body = keepingAggregation(keepingScale(withLiveValues(item, live).body, live, record));
  const field = runtime.lackIn(apply(item.kind, body, live), live);
  if (!field) return undefined;
  const what = `${refText(item)} has another ${runtime.fieldText(field)} than Helm gave it`;
  return { state: "TakeoverHeld", message: takeoverHeld(Controller.kind, what, "undo that edit").message };
}

/**
 * Ends an adoption whose objects are all lull's. The record keeps `fromHelm` until Helm's records are gone. Without a
 * digest, it is then rendered anew.
 */
export function leavingHelm(step: ReleaseStep, release: ObservedRelease): ReleaseStep {
  const { record, done } = step;
  if (!record.fromHelm || !done) return step;
  const writes = historyDeletes(release);
  if (writes.length > 0) return { record, writes };
  return { ...step, record: { ...record, fromHelm: undefined, digest: record.fromHelm.differs ? "" : record.digest } };
}

/** The last revision goes last, so that a crash never leaves an older one as the release. */
export function historyDeletes({ helm, id }: ObservedRelease): Delete[] {
  const reason = `adoptExisting has made the Helm release ${id.releaseName} lull's, and helm uninstall would delete it`;
  return (helm?.history ?? []).map((secret) => removeUnchanged(metadataOf(Secret), secret, reason));
}
