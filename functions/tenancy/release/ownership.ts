import { controllerOf, type Obj } from "lull/kinds";
import type { Failure } from "../failure.ts";
import {
  annotationOf,
  asHolder,
  hasHookMark,
  hasOldManager,
  helmReleaseOf,
  holderOf,
  RUN_ANNOTATION,
} from "./annotations.ts";
import { runsOnce } from "./jobs.ts";
import type { ObservedRelease } from "./observe.ts";
import type { ReleaseRecord } from "./record.ts";
import { liveId, type Rendered, refId, refText } from "./render.ts";

/*
 * A release owns an object if its record has the object's uid. The marks decide only for a uid that the record does not
 * know: after a restore, after a crash between an apply and its record, or in the record of an earlier lull.
 */

export function isOurs(live: Obj, release: ObservedRelease): boolean {
  const record = release.stored?.record;
  if (release.lost?.includes(liveId(live, record))) return false;
  if (isRecorded(live, record)) return true;
  return holderOf(live) === asHolder(release) && record?.strangers?.[liveId(live, record)] !== live.metadata.uid;
}

export function isRecorded(live: Obj, record: ReleaseRecord | undefined): boolean {
  const uid = record?.uids?.[liveId(live, record)];
  return uid !== undefined && uid === live.metadata.uid;
}

/** Says whether the release has applied an object with this `refId`, whatever has become of it since. */
export function hasHeld(id: string, record: ReleaseRecord | undefined): boolean {
  return record?.uids?.[id] !== undefined || record?.hashes[id] !== undefined;
}

/** Names the run of the hook that made an object, if one did. */
export function runOfObject(live: Obj, record: ReleaseRecord | undefined): string | undefined {
  return isRecorded(live, record) ? record?.runs?.[liveId(live, record)] : annotationOf(live, RUN_ANNOTATION);
}

export function isMadeByHook(live: Obj, { stored }: ObservedRelease): boolean {
  return isRecorded(live, stored?.record) ? runOfObject(live, stored?.record) !== undefined : hasHookMark(live);
}

/** Says why a release may not write to an object. */
export function conflictOver(item: Rendered, live: Obj | undefined, release: ObservedRelease): Failure | undefined {
  if (!live || isOurs(live, release) || isReplacement(item, live, release)) return undefined;
  const helmRelease = release.helm?.holders.find((each) => each === helmReleaseOf(live));
  if (helmRelease) {
    const cure = "to adopt that, the entry needs its namespace, its releaseName and its chart";
    return { state: "Conflict", message: `${refText(item)} belongs to the Helm release ${helmRelease}: ${cure}` };
  }
  const holder = holderOf(live) === asHolder(release) ? undefined : holderOf(live);
  const isLetGo = release.formerHolders.includes(holder ?? "");
  if ((holder === undefined || isLetGo) && release.root.spec?.adoptExisting) return undefined;
  // A removed release leaves its hooks' objects behind, which must not block the next install.
  if (isLetGo && hasHookMark(live) && hasHookMark(item.body)) return undefined;
  if (holder === undefined && hasOldManager(live)) return undefined;
  const message =
    holder === undefined
      ? `${refText(item)} exists, and lull did not make it: delete it, or set adoptExisting`
      : `${refText(item)} belongs to another release, of Controller ${holder.split("/", 2).join("/")}`;
  return { state: "Conflict", message };
}

/**
 * Says whether someone has put this object in the place of the release's own, which is drift like any other. A hook's or
 * a Job's name is not taken back, since that would delete or restart another's work.
 */
function isReplacement(item: Rendered, live: Obj, { stored, lost }: ObservedRelease): boolean {
  const isAnothers = controllerOf(live) !== undefined || lost?.includes(refId(item));
  return hasHeld(refId(item), stored?.record) && !isAnothers && !hasHookMark(item.body) && !runsOnce(item);
}
