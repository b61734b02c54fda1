import { type Delete, removeUnchanged, type Write } from "lull";
import { isTerminating } from "lull/kinds";
import { adoptionFailure, leavingHelm } from "../adoption/steps.ts";
import { generationOf } from "../api.ts";
import { type Failure, isFailure } from "../failure.ts";
import { isTakeover, takenOver, takeoverFailure } from "../takeover/steps.ts";
import { hasKeepMark, holderOf, holdsOthers, isSpared } from "./annotations.ts";
import { applyObjects, conflictOf } from "./apply.ts";
import { firstFailure, type Holds, holdsOf, lackFailure } from "./holds.ts";
import { hookId, hooksOf, runHooks } from "./hooks.ts";
import { runsOnce } from "./jobs.ts";
import type { ObservedRelease } from "./observe.ts";
import { isMadeByHook, isOurs } from "./ownership.ts";
import { type ById, keptBy, type ReleaseRecord } from "./record.ts";
import { whyRemoved } from "./removal.ts";
import { liveOf, type Ref, refId, without, writeId } from "./render.ts";
import { withLiveValues } from "./secrets.ts";

/* A release is installed, upgraded or removed in stages. Each stage gives a step, or undefined once it is complete. */

/** What a release does next. With no writes it waits: for an event, or with `polls` for an alarm. */
export interface ReleaseStep {
  /** The record to store before the writes. */
  record: ReleaseRecord;
  writes?: Write[];
  failure?: Failure;
  polls?: boolean;
  done?: boolean;
}

/**
 * Gives the next step toward a revision. A first install stops at a conflict or a refusal. In an installed release these
 * hold up only their own object, as a fight always does.
 */
export function converge(stored: ReleaseRecord, release: ObservedRelease): ReleaseStep {
  const unadoptable = adoptionFailure(stored, release) ?? takeoverFailure(stored, release);
  if (unadoptable) return { record: stored, failure: unadoptable };
  const holds = holdsOf(release, stored);
  const failure = firstFailure([firstConflict(stored, release), ...holds.values(), lackFailure(release.results)]);
  if (!stored.installed && isFailure(failure?.state)) return { record: stored, failure };

  const record = started(stored, release);
  const { writes, polls } = applyObjects(record, release, holds);
  const mustWait = writes.length > 0 || (polls && !record.installed);
  const step =
    unlessHeld(runHooks("pre", record, release), holds) ??
    (mustWait ? { record, writes } : undefined) ??
    prune(record, release, holds) ??
    unlessHeld(runHooks("post", record, release), holds) ??
    leavingHelm({ record: finished(record, release, holds), done: !failure && !polls }, release);
  return { ...step, failure: firstFailure([step.failure, failure]), polls: step.polls || polls };
}

/** Stops at a hook whose write has failed, since all that follows may depend on it. */
function unlessHeld(step: ReleaseStep | undefined, holds: Holds): ReleaseStep | undefined {
  return step?.writes?.some((write) => holds.has(writeId(write, step.record))) ? { ...step, writes: [] } : step;
}

/** Gives the next step of a removal. `record` comes from `forRemoval`. */
export function uninstall(record: ReleaseRecord, release: ObservedRelease): ReleaseStep {
  return (
    runHooks("pre", record, release) ??
    prune(record, release) ??
    runHooks("post", record, release) ?? { record, done: true }
  );
}

export function firstConflict(record: ReleaseRecord, release: ObservedRelease): Failure | undefined {
  return record.render.objects.map((item) => conflictOf(item, record, release)).find(Boolean);
}

/** Starts a first revision. If its objects exist, it takes them over: it runs no hook or Job, and keeps passwords. */
export function started(record: ReleaseRecord, release: ObservedRelease): ReleaseRecord {
  if (record.started) return record;
  if (isTakeover(record, release)) return takenOver(record, release);
  const present = record.render.objects.filter((item) => liveOf(release, item));
  if (present.length === 0 && !record.fromHelm) return { ...record, started: true };
  const objects = record.render.objects.map((item) => withLiveValues(item, liveOf(release, item)));
  // What an uninstall leaves behind on purpose does not show that the release runs.
  const running = present.flatMap((item) => {
    const live = liveOf(release, item);
    return live && !isSpared(item) && !isMadeByHook(live, release) ? [live] : [];
  });
  const takeover = (running.length > 0 || record.fromHelm) && { operation: undefined, installed: true };
  // An earlier release of lull's or Helm's has created all its Jobs, so a missing one has run.
  const ran = record.fromHelm || running.some(holderOf) ? without(objects.filter(runsOnce), present) : [];
  const hashes = Object.fromEntries(ran.map((ref) => [refId(ref), ""]));
  return { ...record, started: true, render: { ...record.render, objects }, hashes, ...takeover };
}

/** Turns a record into that of a removal. Delete hooks run only for an installed release in an active namespace. */
export function forRemoval(record: ReleaseRecord, { root, namespaceState }: ObservedRelease): ReleaseRecord {
  const isNew = record.operation !== "delete";
  const next: ReleaseRecord = isNew
    ? {
        ...record,
        operation: "delete",
        generation: generationOf(root),
        askedIn: undefined,
        runBy: root.metadata.uid,
        digest: "",
        started: false,
        installed: false,
        hooksDone: [],
        failedHook: undefined,
      }
    : record;
  const runsHooks = namespaceState === "active" && (record.installed || !isNew);
  return runsHooks ? next : { ...next, hooksDone: hooksOf(next).map(hookId) };
}

/** Lists the objects that earlier revisions made and this one does not. */
export function leftOver({ inventory, render }: ReleaseRecord): Ref[] {
  return without(inventory, [...render.objects, ...render.hooks]);
}

/** Plans the deletes of the objects that have left the chart, or of all objects if the release is being removed. */
export function pruneWrites(record: ReleaseRecord, release: ObservedRelease): Delete[] {
  const { operation, inventory, render } = record;
  const isRemoval = operation === "delete";
  const refs = isRemoval ? [...without(inventory, render.objects), ...render.objects.toReversed()] : leftOver(record);
  const reason = isRemoval
    ? whyRemoved(release.root, record.origin)
    : "no longer rendered since the chart or its values changed";
  // As in helm, `keep` on a live object counts only once the object has left the chart.
  const left = new Set(leftOver(record).map(refId));
  return without(refs, keptBy(render)).flatMap((ref) => {
    const live = liveOf(release, ref);
    if (!live || !isOurs(live, release) || isTerminating(live)) return [];
    const stays = holdsOthers(ref) || isMadeByHook(live, release) || (left.has(refId(ref)) && hasKeepMark(live));
    return stays ? [] : [{ ...removeUnchanged(ref.kind, live, reason), independent: true }];
  });
}

function prune(record: ReleaseRecord, release: ObservedRelease, holds?: Holds): ReleaseStep | undefined {
  const writes = pruneWrites(record, release).filter((write) => !holds?.has(writeId(write, release.stored?.record)));
  if (writes.length === 0) return undefined;
  // An object that could not be created may be the successor of one that is to go.
  const mustWait = record.render.objects.some((item) => holds?.has(refId(item)) && !liveOf(release, item));
  return { record, writes: mustWait ? [] : writes };
}

/** Ends the operation, and forgets what is gone. An object whose delete has failed stays in the inventory. */
function finished(record: ReleaseRecord, release: ObservedRelease, holds: Holds): ReleaseRecord {
  const pruned = leftOver(record).filter((ref) => !holds.has(refId(ref)));
  const inventory = without(record.inventory, pruned);
  const deletedHooks = hooksOf(record).filter((hook) => !liveOf(release, hook));
  const ids = new Set([...inventory, ...without(record.render.hooks, deletedHooks)].map(refId));
  const remaining = (byId: ById = {}): ById => Object.fromEntries(Object.entries(byId).filter(([id]) => ids.has(id)));
  const owned = { uids: remaining(record.uids), runs: remaining(record.runs) };
  return { ...record, operation: undefined, installed: true, hooksDone: [], inventory, ...owned };
}
