import { apply, isTerminating, type Obj, patch, type Write } from "../../../shared/index.ts";
import { annotated, hasOldManager, isOurs, OLD_MANAGER } from "./annotations.ts";
import { hasDrifted, isAt, keepingScale } from "./drift.ts";
import { hasRun, ttlOf, withTtl } from "./jobs.ts";
import type { ReleaseStep } from "./lifecycle.ts";
import type { ObservedRelease } from "./observe.ts";
import type { ReleaseRecord } from "./record.ts";
import { liveOf, type Ref, type Rendered, refId } from "./render.ts";

/** Plans an apply. A new Job gets its TTL only once the record has the Job, so that a crash cannot lose track of it. */
export function applyWrite(item: Rendered, record: ReleaseRecord, release: ObservedRelease): Write {
  const live = liveOf(release, item);
  const isNew =
    !hasRun(item, record) && (!live || (isOurs(live, release) && isAt(live, record) && lacksTtl(item, live)));
  const body = isNew && ttlOf(item.body) !== undefined ? withTtl(item.body, undefined) : item.body;
  return apply(item.kind, annotated(keepingScale(body, live, record), release, record.revision), live);
}

export function needsApply(item: Rendered, record: ReleaseRecord, release: ObservedRelease): boolean {
  const live = liveOf(release, item);
  if (hasRunAndGone(item, record, live)) return false;
  return !live || !isOurs(live, release) || hasDrifted(item, live, record) || lacksTtl(item, live);
}

function hasRunAndGone(item: Rendered, record: ReleaseRecord, live: Obj | undefined): boolean {
  return hasRun(item, record) && (!live || isTerminating(live));
}

function lacksTtl(item: Rendered, live: Obj): boolean {
  return ttlOf(item.body) !== undefined && ttlOf(live) === undefined;
}

export function applyObjects(
  record: ReleaseRecord,
  release: ObservedRelease,
  applied: string[],
): ReleaseStep | undefined {
  let polls = false;
  const writes = record.render.objects.flatMap((item) => {
    const live = liveOf(release, item);
    if (hasRunAndGone(item, record, live)) return [];
    const applies = applied.filter((id) => id === refId(item)).length;
    const isDue = needsApply(item, record, release) && applies < (live && lacksTtl(item, live) ? 2 : 1);
    // A deleted object can be created again only once it is gone.
    const mustWait = live ? isTerminating(live) : !isDue;
    polls ||= mustWait;
    if (mustWait) return [];
    if (isDue) return [applyWrite(item, record, release)];
    return live && hasOldManager(live) ? [dropOldManager(item, live)] : [];
  });
  return writes.length > 0 || polls ? { record, writes, polls } : undefined;
}

/** Removes the old operator's managedFields entry. It would co-own each field, so that no apply could remove one. */
function dropOldManager({ kind }: Ref, live: Obj): Write {
  const managedFields = live.metadata.managedFields?.filter(({ manager }) => manager !== OLD_MANAGER);
  return patch(kind, live, { metadata: { managedFields } });
}
