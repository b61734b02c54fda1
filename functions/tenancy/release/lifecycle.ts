import {
  apply,
  type Delete,
  isTerminating,
  type Obj,
  patch,
  removeUnchanged,
  type Write,
} from "../../../shared/index.ts";
import { generationOf } from "../api.ts";
import type { Failure } from "../failure.ts";
import { hasDrifted, isAt, leavingScale } from "./drift.ts";
import { hookId, hooksOf, runHooks } from "./hooks.ts";
import { claimOn, conflictOver, hasOldManager, isMadeByHook, isOurs, isSpared, marked, OLD_MANAGER } from "./marks.ts";
import { hasRun, runsOnce, ttlOf, withTtl } from "./once.ts";
import { keptBy, type ReleaseRecord } from "./record.ts";
import { whyRemoved } from "./removal.ts";
import { type Item, type Ref, refId, withLiveValues, without } from "./render.ts";
import { type Ground, liveOf, type Step } from "./step.ts";

/* A release's way to its revision, or out of the cluster. Each stage gives a step, or nothing once it is through. */

/** `justApplied` names the object of each apply of this pass. None is repeated, so no fight can hold a pass up. */
export function converge(stored: ReleaseRecord, ground: Ground, justApplied: string[]): Step {
  const failure = firstConflict(stored, ground);
  if (failure) return { record: stored, failure };
  const record = started(stored, ground);
  return (
    runHooks("pre", record, ground) ??
    applyObjects(record, ground, justApplied) ??
    prune(record, ground) ??
    runHooks("post", record, ground) ?? { record: finished(record), done: true }
  );
}

/** `record` is from `leaving`. */
export function dismantle(record: ReleaseRecord, ground: Ground): Step {
  return (
    runHooks("pre", record, ground) ??
    prune(record, ground) ??
    runHooks("post", record, ground) ?? { record, done: true }
  );
}

export function firstConflict({ render }: ReleaseRecord, ground: Ground): Failure | undefined {
  return render.objects.map((item) => conflictOver(item, liveOf(ground, item), ground)).find(Boolean);
}

/** A first revision that finds its objects present takes over what runs: no hooks, no new passwords and no Job again. */
export function started(record: ReleaseRecord, ground: Ground): ReleaseRecord {
  if (record.started) return record;
  const present = record.render.objects.filter((item) => liveOf(ground, item));
  if (present.length === 0) return { ...record, started: true };
  const objects = record.render.objects.map((item) => withLiveValues(item, liveOf(ground, item)));
  // What an uninstall leaves behind on purpose does not show that the release runs.
  const running = present.flatMap((item) => {
    const live = liveOf(ground, item);
    return live && !isSpared(item, item.body) && !isMadeByHook(live) ? [live] : [];
  });
  const takeover = running.length > 0 && { operation: undefined, installed: true };
  // A release of lull's has made all its Jobs, so one that is missing has run.
  const ran = running.some(claimOn) ? without(objects.filter(runsOnce), present) : [];
  const hashes = Object.fromEntries(ran.map((ref) => [refId(ref), ""]));
  return { ...record, started: true, render: { ...record.render, objects }, hashes, ...takeover };
}

/** The record of a release that the spec no longer has. Hooks need an installed release, and a namespace to run in. */
export function leaving(record: ReleaseRecord, { root }: Ground, canRunHooks: boolean): ReleaseRecord {
  const isNew = record.operation !== "delete";
  const next: ReleaseRecord = isNew
    ? {
        ...record,
        operation: "delete",
        generation: generationOf(root),
        runBy: root.metadata.uid,
        digest: "",
        started: false,
        installed: false,
        hooksDone: [],
        failedHook: undefined,
      }
    : record;
  return canRunHooks && (record.installed || !isNew) ? next : { ...next, hooksDone: hooksOf(next).map(hookId) };
}

/** What earlier revisions made, and this one does not. */
export function leftOver({ inventory, render }: ReleaseRecord): Ref[] {
  return without(inventory, [...render.objects, ...render.hooks]);
}

/** A new Job gets its TTL only once the record knows of the Job. After a crash it is then still there to be found. */
export function applyWrite(item: Item, record: ReleaseRecord, ground: Ground): Write {
  const live = liveOf(ground, item);
  const isNew =
    !hasRun(item, record) && (!live || (isOurs(live, ground) && isAt(live, record) && lacksTtl(item, live)));
  const body = isNew && ttlOf(item.body) !== undefined ? withTtl(item.body, undefined) : item.body;
  return apply(item.kind, marked(leavingScale(body, live, record), ground, record.revision), live);
}

export function needsApply(item: Item, record: ReleaseRecord, ground: Ground): boolean {
  const live = liveOf(ground, item);
  if (isSpent(item, record, live)) return false;
  return !live || !isOurs(live, ground) || hasDrifted(item, live, record) || lacksTtl(item, live);
}

/** The deletes of what has left the chart or, if the release is being removed, of all its objects. */
export function pruneWrites(record: ReleaseRecord, ground: Ground): Delete[] {
  const { operation, inventory, render } = record;
  const isRemoval = operation === "delete";
  const refs = isRemoval ? [...without(inventory, render.objects), ...render.objects.toReversed()] : leftOver(record);
  const reason = isRemoval ? whyRemoved(ground.root) : "no longer rendered since the chart or its values changed";
  return without(refs, keptBy(render)).flatMap((ref) => {
    const live = liveOf(ground, ref);
    const mayGo = live && isOurs(live, ground) && !isSpared(ref, live) && !isTerminating(live);
    return mayGo ? [removeUnchanged(ref.kind, live, reason)] : [];
  });
}

function isSpent(item: Item, record: ReleaseRecord, live: Obj | undefined): boolean {
  return hasRun(item, record) && (!live || isTerminating(live));
}

function lacksTtl(item: Item, live: Obj): boolean {
  return ttlOf(item.body) !== undefined && ttlOf(live) === undefined;
}

function applyObjects(record: ReleaseRecord, ground: Ground, justApplied: string[]): Step | undefined {
  let polls = false;
  const writes = record.render.objects.flatMap((item) => {
    const live = liveOf(ground, item);
    if (isSpent(item, record, live)) return [];
    const applies = justApplied.filter((id) => id === refId(item)).length;
    const isDue = needsApply(item, record, ground) && applies < (live && lacksTtl(item, live) ? 2 : 1);
    // It can come back only once it is gone.
    const isLeaving = live ? isTerminating(live) : !isDue;
    polls ||= isLeaving;
    if (isLeaving) return [];
    if (isDue) return [applyWrite(item, record, ground)];
    return live && hasOldManager(live) ? [dropOldManager(item, live)] : [];
  });
  return writes.length > 0 || polls ? { record, writes, polls } : undefined;
}

/** Or a field that the chart drops later would stay, in the old operator's name. */
function dropOldManager({ kind }: Ref, live: Obj): Write {
  const managedFields = live.metadata.managedFields?.filter(({ manager }) => manager !== OLD_MANAGER);
  return patch(kind, live, { metadata: { managedFields } });
}

function prune(record: ReleaseRecord, ground: Ground): Step | undefined {
  const writes = pruneWrites(record, ground);
  return writes.length > 0 ? { record, writes } : undefined;
}

function finished(record: ReleaseRecord): ReleaseRecord {
  const inventory = without(record.inventory, leftOver(record));
  return { ...record, operation: undefined, installed: true, hooksDone: [], inventory };
}
