import { isTerminating, mapLimit, metadataOf, type Obj, patch, type Reader, Secret } from "../../../shared/index.ts";
import { applierOf, Controller, entriesOf, generationOf } from "../api.ts";
import { idOf, isSameRelease, listedReleases } from "../spec.ts";
import { claimOf, claimOn, controllerText, isMadeByHook, isOurs } from "./marks.ts";
import type { SeenRelease } from "./observe.ts";
import { recordNameOf } from "./record.ts";
import { liveOf } from "./step.ts";

/* How a release passes from one Controller to another. The first deletes only its record, and the second then adopts. */

/** Another Controller that wants the objects of a removed release. */
export interface Adopter {
  /** `namespace/name`. */
  name: string;
  /** `unreconciled` may turn out not to want them. `unauthorized` may write only some of them. */
  is: "waiting" | "unreconciled" | "unauthorized";
}

const CHECKS_AT_ONCE = 4;

/** The Controllers that may take over what others have made. */
export function listAdopting(read: Reader): Promise<Controller[]> {
  return read.list(Controller, {}, (each) => (each.spec?.adoptExisting && !isTerminating(each) ? each : undefined));
}

/** Anyone can write a Controller that lists a namespace. It counts only if its applier may write the objects anyway. */
export async function findAdopter(
  seen: SeenRelease,
  adopting: Controller[],
  read: Reader,
): Promise<Adopter | undefined> {
  const objects = (seen.stored?.record.inventory ?? []).flatMap((ref) => {
    const live = liveOf(seen, ref);
    return live && isOurs(live, seen) && !isMadeByHook(live) ? [patch(ref.kind, live, {})] : [];
  });
  const found: Adopter[] = [];
  for (const other of adopting) {
    const is = interestOf(other, seen);
    if (!is) continue;
    const allowed = await mapLimit(objects, CHECKS_AT_ONCE, async (write) => {
      if (applierOf(other) === applierOf(seen.root)) return true;
      const result = await read.rehearse({ ...write, as: applierOf(other) });
      return result.outcome !== "refused" || result.code !== 403;
    });
    if (allowed.includes(true))
      found.push({ name: controllerText(other.metadata), is: allowed.includes(false) ? "unauthorized" : is });
  }
  return found.find(({ is }) => is === "waiting") ?? found[0];
}

function interestOf(other: Controller, seen: SeenRelease): Adopter["is"] | undefined {
  const { namespace } = seen.id;
  const here = listedReleases(other).filter((each) => each.namespace === namespace);
  if (here.length === 0 || other.metadata.uid === seen.root.metadata.uid) return undefined;
  const said = entriesOf(other).get(namespace)?.chartMessages ?? [];
  const same = here.find((each) => isSameRelease(each, seen.id));
  if (same && said.find((each) => each.chartName === same.label)?.state !== "Applied") return "waiting";
  if (other.status?.observedGeneration !== generationOf(other)) return "unreconciled";
  return said.some(({ waitsFor }) => waitsFor?.includes(claimOf(seen))) ? "waiting" : undefined;
}

/** Of the other releases whose marks these objects bear, those that no Controller has any more. */
export async function lapsedClaims(seen: SeenRelease, live: Obj[], read: Reader): Promise<string[]> {
  const usable = live.filter((each) => !isOurs(each, seen) && (seen.root.spec?.adoptExisting || isMadeByHook(each)));
  const lapsed: string[] = [];
  for (const claim of new Set(usable.flatMap((each) => claimOn(each) ?? [])))
    if (await hasLapsed(claim, seen.root, read)) lapsed.push(claim);
  return lapsed;
}

async function hasLapsed(claim: string, root: Controller, read: Reader): Promise<boolean> {
  const [namespace, name = "", record = ""] = claim.split("/");
  const holder = await read.get(Controller, { namespace, name });
  if (!holder) return true;
  const wanted = isTerminating(holder) ? [] : listedReleases(holder);
  if (wanted.some((id) => recordNameOf(holder, id) === record)) return false;
  // Its own status lags behind this pass. Another Controller's records may be out of the applier's reach.
  if (holder.metadata.uid === root.metadata.uid)
    return !(await read.as(applierOf(root)).find(metadataOf(Secret), { namespace, name: record }));
  return ![...entriesOf(holder).values()].some((entry) =>
    entry.chartMessages.some(({ chartName }) => recordNameOf(holder, idOf(entry.namespace, chartName)) === record),
  );
}
