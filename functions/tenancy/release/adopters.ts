import { type ObserveContext, patch, type Reader, util } from "lull";
import { isTerminating, metadataOf, type Obj, referenceTo, Secret } from "lull/kinds";
import { applierOf, Controller, entriesOf, generationOf } from "../api.ts";
import { applierStateOf } from "../applier.ts";
import { asFailure } from "../failure.ts";
import { idOf, isSameRelease, listedReleases, type ReleaseId, wantedBy } from "../spec.ts";
import { asHolder, controllerText, hasHookMark, holderOf } from "./annotations.ts";
import type { ObservedRelease } from "./observe.ts";
import { hasHeld, isMadeByHook, isOurs, isRecorded } from "./ownership.ts";
import { findRecord, type ReleaseRecord, recordNameOf } from "./record.ts";
import { liveId, liveOf } from "./render.ts";

/* A release passes from one Controller to another in two steps: the first deletes its record, and the second adopts. */

/** Another Controller that wants the objects of a removed release. */
export interface Adopter {
  /** The Controller's `namespace/name`. */
  name: string;
  /** An `unreconciled` one may turn out not to want them. An `unauthorized` one may write only some of them. */
  is: "waiting" | "unreconciled" | "unauthorized";
}

const CHECKS_AT_ONCE = 4;

/** A Controller that may take over some removed releases, and what it wants of each, by the record's name. */
export interface Candidate {
  controller: Controller;
  intents: Record<string, Adopter["is"]>;
}

/** Lists the Controllers that may take over these releases. Any tenant can write Controllers, so it keeps little of each. */
export function listAdopting(removed: ObservedRelease[], read: Reader): Promise<Candidate[]> {
  return read.list(Controller, {}, (other) => {
    if (!other.spec?.adoptExisting || isTerminating(other)) return undefined;
    const listed = listedReleases(other);
    const intents = removed.flatMap((release) => {
      const is = intentOf(other, listed, release);
      return is ? [[release.recordName, is] as const] : [];
    });
    return intents.length > 0 ? { controller: referenceTo(other), intents: Object.fromEntries(intents) } : undefined;
  });
}

/** Finds an adopter. Anyone can list a namespace, so a Controller counts only if it may write the objects anyway. */
export async function findAdopter(
  release: ObservedRelease,
  adopting: Candidate[],
  ctx: ObserveContext,
): Promise<Adopter | undefined> {
  const objects = (release.stored?.record.inventory ?? []).flatMap((ref) => {
    const live = liveOf(release, ref);
    return live && isOurs(live, release) && !isMadeByHook(live, release) ? [patch(ref.kind, live, {})] : [];
  });
  const found: Adopter[] = [];
  for (const { controller: other, intents } of adopting) {
    const is = intents[release.recordName];
    if (!is || (await applierStateOf(other, ctx)) === "refused") continue;
    const allowed = await util.mapLimit(objects, CHECKS_AT_ONCE, async (write) => {
      if (applierOf(other) === applierOf(release.root)) return true;
      const result = await ctx.dryRun({ ...write, as: applierOf(other) });
      return result.outcome !== "refused" || result.code !== 403;
    });
    if (allowed.includes(true))
      found.push({ name: controllerText(other), is: allowed.includes(false) ? "unauthorized" : is });
  }
  return found.find(({ is }) => is === "waiting") ?? found[0];
}

function intentOf(other: Controller, listed: ReleaseId[], release: ObservedRelease): Adopter["is"] | undefined {
  const { namespace } = release.id;
  const here = listed.filter((each) => each.namespace === namespace);
  if (here.length === 0 || other.metadata.uid === release.root.metadata.uid) return undefined;
  const messages = entriesOf(other).get(namespace)?.chartMessages ?? [];
  const same = here.find((each) => isSameRelease(each, release.id));
  if (same && messages.find((each) => each.chartName === same.label)?.state !== "Applied") return "waiting";
  if (other.status?.observedGeneration !== generationOf(other)) return "unreconciled";
  return messages.some(({ waitsFor }) => waitsFor?.includes(asHolder(release))) ? "waiting" : undefined;
}

/** Lists the other releases that hold some of these objects, but that no Controller has any more. */
export async function formerHoldersOf(release: ObservedRelease, live: Obj[], read: Reader): Promise<string[]> {
  const mayAdopt = release.root.spec?.adoptExisting;
  const usable = live.filter((each) => !isOurs(each, release) && (mayAdopt || hasHookMark(each)));
  const formerHolders: string[] = [];
  for (const holder of new Set(usable.flatMap((each) => holderOf(each) ?? [])))
    if (await hasLetGo(holder, release.root, read)) formerHolders.push(holder);
  return formerHolders;
}

/**
 * Lists the objects whose names the release has held, and that another release now holds. Anyone can write that one's
 * marks, so its record must have the uid too.
 */
export async function lostObjectsOf(release: ObservedRelease, live: Obj[], read: Reader): Promise<string[]> {
  const held = live.filter((each) => hasHeld(liveId(each, release.stored?.record), release.stored?.record));
  const lost: Obj[] = [];
  for (const [holder, objects] of util.groupBy(held, holderOf)) {
    if (holder === undefined || holder === asHolder(release)) continue;
    const record = await recordOfHolder(holder, read);
    lost.push(...objects.filter((each) => isRecorded(each, record)));
  }
  return lost.map((each) => liveId(each, release.stored?.record));
}

async function recordOfHolder(holder: string, read: Reader): Promise<ReleaseRecord | undefined> {
  const [namespace, name = "", record = ""] = holder.split("/");
  const controller = await read.get(Controller, { namespace, name });
  if (!controller || !listedReleases(controller).some((id) => recordNameOf(controller, id) === record))
    return undefined;
  // A record that cannot be read proves nothing.
  return (await findRecord(controller, record, read).catch((error) => void asFailure(error)))?.record;
}

async function hasLetGo(holder: string, root: Controller, read: Reader): Promise<boolean> {
  const [namespace, name = "", record = ""] = holder.split("/");
  const controller = await read.get(Controller, { namespace, name });
  if (!controller) return true;
  if (wantedBy(controller).releases.some((id) => recordNameOf(controller, id) === record)) return false;
  // The root's own status lags behind this pass, so its record decides. Another's records may be out of reach.
  if (controller.metadata.uid === root.metadata.uid)
    return !(await read.as(applierOf(root)).get(metadataOf(Secret), { namespace, name: record }));
  return ![...entriesOf(controller).values()].some((entry) =>
    entry.chartMessages.some(({ chartName }) => recordNameOf(controller, idOf(entry.namespace, chartName)) === record),
  );
}
