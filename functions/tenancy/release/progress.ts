import type { Result } from "lull";
import { annotationOf, RUN_ANNOTATION } from "./annotations.ts";
import { hashOfFields, isAt } from "./drift.ts";
import { hooksOf } from "./hooks.ts";
import { leftOver } from "./lifecycle.ts";
import type { ObservedRelease } from "./observe.ts";
import { conflictOver, isMadeByHook, isOurs, runOfObject } from "./ownership.ts";
import type { ReleaseRecord } from "./record.ts";
import { liveOf, refId, writeId } from "./render.ts";

/* This file adds to a record what a pass has learned of the release's objects. */

/** Adds the uid and the hash of each apply. It uses the answers, since a later read may have drifted. */
export function withApplies(record: ReleaseRecord, results: Result[]): ReleaseRecord {
  const [uids, runs, hashes] = [{ ...record.uids }, { ...record.runs }, { ...record.hashes }];
  const [objects, hooks] = [new Set(record.inventory.map(refId)), new Set(hooksOf(record).map(refId))];
  for (const result of results) {
    const { write } = result;
    if (result.outcome !== "done" || write.op !== "apply" || !result.object) continue;
    const [id, run] = [writeId(write, record), annotationOf(write.body, RUN_ANNOTATION)];
    if (!(run ? hooks : objects).has(id)) continue;
    uids[id] = result.object.metadata.uid;
    runs[id] = run;
    if (!run && isAt(write.body, record)) hashes[id] = hashOfFields(result.object);
  }
  return { ...record, uids, runs, hashes };
}

/** Adds the uids of the objects that are known only by their marks, and of those that are in the way. */
export function withOwners(record: ReleaseRecord, release: ObservedRelease): ReleaseRecord {
  const [uids, runs] = [{ ...record.uids }, { ...record.runs }];
  const strangers = Object.fromEntries(leftOver(record).map((ref) => [refId(ref), record.strangers?.[refId(ref)]]));
  const hooks = hooksOf(record);
  for (const item of [...record.render.objects, ...hooks]) {
    const [id, live] = [refId(item), liveOf(release, item)];
    if (!live) continue;
    if (conflictOver(item, live, release)) strangers[id] = live.metadata.uid;
    const run = runOfObject(live, record);
    if (!isOurs(live, release) || (!run && isMadeByHook(live, release))) continue;
    uids[id] = live.metadata.uid;
    runs[id] = run;
  }
  const kept = <T>(byId: Record<string, T>): Record<string, T> =>
    Object.fromEntries(Object.entries(byId).filter(([id]) => !release.lost?.includes(id)));
  return { ...record, uids: kept(uids), hashes: kept(record.hashes), runs, strangers };
}
