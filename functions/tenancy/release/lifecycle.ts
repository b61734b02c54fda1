import { type Delete, isTerminating, removeUnchanged, type Write } from "../../../shared/index.ts";
import { generationOf } from "../api.ts";
import type { Failure } from "../failure.ts";
import { conflictOver, holderOf, isMadeByHook, isOurs, isSpared } from "./annotations.ts";
import { applyObjects } from "./apply.ts";
import { hookId, hooksOf, runHooks } from "./hooks.ts";
import { runsOnce } from "./jobs.ts";
import type { ObservedRelease } from "./observe.ts";
import { keptBy, type ReleaseRecord } from "./record.ts";
import { whyRemoved } from "./removal.ts";
import { liveOf, type Ref, refId, without } from "./render.ts";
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

/** Gives the next step toward a revision. It repeats no apply in `justApplied`, so a fight cannot hold up the pass. */
export function converge(stored: ReleaseRecord, release: ObservedRelease, justApplied: string[]): ReleaseStep {
  const failure = firstConflict(stored, release);
  if (failure) return { record: stored, failure };
  const record = started(stored, release);
  return (
    runHooks("pre", record, release) ??
    applyObjects(record, release, justApplied) ??
    prune(record, release) ??
    runHooks("post", record, release) ?? { record: finished(record), done: true }
  );
}

/** Gives the next step of a removal. `record` comes from `forRemoval`. */
export function uninstall(record: ReleaseRecord, release: ObservedRelease): ReleaseStep {
  return (
    runHooks("pre", record, release) ??
    prune(record, release) ??
    runHooks("post", record, release) ?? { record, done: true }
  );
}

export function firstConflict({ render }: ReleaseRecord, release: ObservedRelease): Failure | undefined {
  return render.objects.map((item) => conflictOver(item, liveOf(release, item), release)).find(Boolean);
}

/** Starts a first revision. If its objects exist, it takes them over: it runs no hook or Job, and keeps passwords. */
export function started(record: ReleaseRecord, release: ObservedRelease): ReleaseRecord {
  if (record.started) return record;
  const present = record.render.objects.filter((item) => liveOf(release, item));
  if (present.length === 0) return { ...record, started: true };
  const objects = record.render.objects.map((item) => withLiveValues(item, liveOf(release, item)));
  // What an uninstall leaves behind on purpose does not show that the release runs.
  const running = present.flatMap((item) => {
    const live = liveOf(release, item);
    return live && !isSpared(item, item.body) && !isMadeByHook(live) ? [live] : [];
  });
  const takeover = running.length > 0 && { operation: undefined, installed: true };
  // An earlier release of lull's has created all its Jobs, so a missing one has run.
  const ran = running.some(holderOf) ? without(objects.filter(runsOnce), present) : [];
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
  const reason = isRemoval ? whyRemoved(release.root) : "no longer rendered since the chart or its values changed";
  return without(refs, keptBy(render)).flatMap((ref) => {
    const live = liveOf(release, ref);
    const mayGo = live && isOurs(live, release) && !isSpared(ref, live) && !isTerminating(live);
    return mayGo ? [removeUnchanged(ref.kind, live, reason)] : [];
  });
}

function prune(record: ReleaseRecord, release: ObservedRelease): ReleaseStep | undefined {
  const writes = pruneWrites(record, release);
  return writes.length > 0 ? { record, writes } : undefined;
}

function finished(record: ReleaseRecord): ReleaseRecord {
  const inventory = without(record.inventory, leftOver(record));
  return { ...record, operation: undefined, installed: true, hooksDone: [], inventory };
}
