import { apply, patch, runtime, util, type Write } from "lull";
import { isTerminating, type Obj } from "lull/kinds";
import type { Failure } from "../failure.ts";
import { handOver } from "../takeover/steps.ts";
import { annotated, annotationOf, HELM_ANNOTATIONS, isFormerManager } from "./annotations.ts";
import { hasDrifted, isAt, keepingAggregation, keepingScale } from "./drift.ts";
import type { Holds } from "./holds.ts";
import { hasRun, runsOnce, ttlOf, withTtl } from "./jobs.ts";
import type { ObservedRelease } from "./observe.ts";
import { conflictOver, hasHeld, isOurs } from "./ownership.ts";
import type { ReleaseRecord } from "./record.ts";
import { liveOf, type Rendered, refId, writeId } from "./render.ts";

/** Plans an apply. A new Job gets its TTL only once the record has the Job, so that a crash cannot lose track of it. */
export function applyWrite(item: Rendered, record: ReleaseRecord, release: ObservedRelease): Write {
  const live = liveOf(release, item);
  const isNew =
    !hasRun(item, record) && (!live || (isOurs(live, release) && isAt(live, record) && lacksTtl(item, live)));
  const timed = isNew && ttlOf(item.body) !== undefined ? withTtl(item.body, undefined) : item.body;
  const body = keepingAggregation(keepingScale(timed, live, record));
  return apply(item.kind, annotated(body, release, record), live);
}

export function needsApply(item: Rendered, record: ReleaseRecord, release: ObservedRelease): boolean {
  const live = liveOf(release, item);
  if (hasRunAndGone(item, record, release)) return false;
  if (!live || !isOurs(live, release) || hasDrifted(item, live, record) || lacksTtl(item, live)) return true;
  // A webhook changes a value and leaves the field to lull. What it has changed in a Job can no longer be mended.
  return !runsOnce(item) && runtime.lackIn(applyWrite(item, record, release), live) !== undefined;
}

/** Says why the release may not write to one of its objects. */
export function conflictOf(item: Rendered, record: ReleaseRecord, release: ObservedRelease): Failure | undefined {
  return hasRunAndGone(item, record, release) ? undefined : conflictOver(item, liveOf(release, item), release);
}

function hasRunAndGone(item: Rendered, record: ReleaseRecord, release: ObservedRelease): boolean {
  const live = liveOf(release, item);
  return hasRun(item, record) && (!live || isTerminating(live) || !isOurs(live, release));
}

function lacksTtl(item: Rendered, live: Obj): boolean {
  return ttlOf(item.body) !== undefined && ttlOf(live) === undefined;
}

/** Plans the applies that are due. It repeats none of this pass's, so a fight cannot hold up the pass. */
export function applyObjects(
  record: ReleaseRecord,
  release: ObservedRelease,
  holds: Holds,
): { writes: Write[]; polls: boolean } {
  const done = release.results.flatMap(({ outcome, write }) => (outcome === "done" ? [write] : []));
  const doneTo = util.groupBy(done, (write) => writeId(write, record));
  let polls = false;
  const writes = record.render.objects.flatMap((item): Write[] => {
    const [id, live] = [refId(item), liveOf(release, item)];
    if (holds.has(id) || hasRunAndGone(item, record, release) || conflictOver(item, live, release)) return [];
    const sent = doneTo.get(id) ?? [];
    const applies = sent.filter((write) => write.op === "apply" && isAt(write.body, record)).length;
    const isDue = applies < (live && lacksTtl(item, live) ? 2 : 1) && needsApply(item, record, release);
    // A deleted object can be created again only once it is gone.
    const mustWait = live ? isTerminating(live) : !isDue;
    polls ||= mustWait;
    if (mustWait) return [];
    const before = isDue && handOver(item, live, record);
    if (before) return [before];
    // A first install keeps to helm's order, since an object may need those before it.
    if (isDue) return [{ ...applyWrite(item, record, release), independent: record.installed || hasHeld(id, record) }];
    return live && !sent.some(({ op }) => op === "patch") ? dropFormerManagers(item, live) : [];
  });
  return { writes, polls };
}

/**
 * Removes former managers' entries. They would co-own each field, so that no apply could remove one. Helm's marks go with
 * them, since `helm install` would take back an object that has those.
 */
function dropFormerManagers({ kind, body }: Rendered, live: Obj): Write[] {
  const all = live.metadata.managedFields ?? [];
  const managedFields = all.filter((entry) => !isFormerManager(entry));
  if (managedFields.length === all.length) return [];
  const marks = HELM_ANNOTATIONS.filter((key) => annotationOf(live, key) && !annotationOf(body, key));
  const unmarked = marks.length > 0 && { annotations: Object.fromEntries(marks.map((key) => [key, null])) };
  return [{ ...patch(kind, live, { metadata: { managedFields, ...unmarked } }), independent: true }];
}
