import { apply, isTerminating, type Obj, patch, removeUnchanged, type Write } from "../../../shared/index.ts";
import { generationOf } from "../api.ts";
import type { Failure } from "../failure.ts";
import { hasDrifted, leavingScale } from "./drift.ts";
import { hookId, hooksOf, runHooks } from "./hooks.ts";
import { conflictOver, hasOldManager, isOurs, isSpared, marked, OLD_MANAGER } from "./marks.ts";
import type { ReleaseRecord } from "./record.ts";
import { type Item, type Ref, refId, withLiveValues, without } from "./render.ts";
import { type Ground, liveOf, type Step } from "./step.ts";

/* A release's way to its revision, or out of the cluster. Each stage gives a step, or nothing once it is through. */

/** `justApplied` names the objects that this pass has applied. None is applied twice, so no fight can hold a pass up. */
export function converge(stored: ReleaseRecord, ground: Ground, justApplied: string[]): Step {
  const failure = firstConflict(stored, ground);
  if (failure) return { record: stored, failure };
  const record = started(stored, ground);
  return (
    runHooks("pre", record, ground) ??
    applyObjects(record, ground, justApplied) ??
    prune(record, ground, leftOver(record)) ??
    runHooks("post", record, ground) ?? { record: finished(record), done: true }
  );
}

/** `record` is from `leaving`. */
export function dismantle(record: ReleaseRecord, ground: Ground): Step {
  const { objects, hooks } = record.render;
  return (
    runHooks("pre", record, ground) ??
    prune(record, ground, [...leftOver(record), ...without(objects, hooks).reverse()]) ??
    runHooks("post", record, ground) ??
    prune(record, ground, record.inventory) ?? { record, done: true }
  );
}

export function firstConflict({ render }: ReleaseRecord, ground: Ground): Failure | undefined {
  return render.objects.map((item) => conflictOver(item, liveOf(ground, item), ground)).find(Boolean);
}

/** A first revision that finds its objects present takes over what runs: no hooks, and no new passwords. */
export function started(record: ReleaseRecord, ground: Ground): ReleaseRecord {
  if (record.started) return record;
  const present = record.render.objects.filter((item) => liveOf(ground, item));
  if (present.length === 0) return { ...record, started: true };
  const objects = record.render.objects.map((item) => withLiveValues(item, liveOf(ground, item)));
  // What an uninstall leaves behind on purpose does not show that the release runs.
  const runs = present.some((item) => !isSpared(item, item.body));
  const takeover = runs && { operation: undefined, installed: true };
  return { ...record, started: true, render: { ...record.render, objects }, ...takeover };
}

/** The record of a release that the spec no longer has. Hooks need an installed release, and a namespace to run in. */
export function leaving(record: ReleaseRecord, { root }: Ground, canRunHooks: boolean): ReleaseRecord {
  const isNew = record.operation !== "delete";
  const next: ReleaseRecord = isNew
    ? {
        ...record,
        operation: "delete",
        generation: generationOf(root),
        digest: "",
        started: false,
        installed: false,
        hooksDone: [],
      }
    : record;
  return canRunHooks && (record.installed || !isNew) ? next : { ...next, hooksDone: hooksOf(next).map(hookId) };
}

/** What earlier revisions made, and this one does not. */
export function leftOver({ inventory, render }: ReleaseRecord): Ref[] {
  return without(inventory, [...render.objects, ...render.hooks]);
}

export function applyWrite(item: Item, record: ReleaseRecord, ground: Ground): Write {
  const live = liveOf(ground, item);
  return apply(item.kind, marked(leavingScale(item.body, live, record), ground, record.revision), live);
}

export function needsApply(item: Item, record: ReleaseRecord, ground: Ground): boolean {
  const live = liveOf(ground, item);
  return !live || !isOurs(live, ground) || hasDrifted(item, live, record);
}

export function pruneWrites(refs: Ref[], ground: Ground): Write[] {
  return refs.flatMap((ref) => {
    const live = liveOf(ground, ref);
    const mayGo = live && isOurs(live, ground) && !isSpared(ref, live) && !isTerminating(live);
    return mayGo ? [removeUnchanged(ref.kind, live, "its release no longer has it")] : [];
  });
}

function applyObjects(record: ReleaseRecord, ground: Ground, justApplied: string[]): Step | undefined {
  let polls = false;
  const writes = record.render.objects.flatMap((item) => {
    const live = liveOf(ground, item);
    const isDue = needsApply(item, record, ground) && !justApplied.includes(refId(item));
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

function prune(record: ReleaseRecord, ground: Ground, refs: Ref[]): Step | undefined {
  const writes = pruneWrites(refs, ground);
  return writes.length > 0 ? { record, writes } : undefined;
}

function finished(record: ReleaseRecord): ReleaseRecord {
  const inventory = without(record.inventory, leftOver(record));
  return { ...record, operation: undefined, installed: true, hooksDone: [], inventory };
}
