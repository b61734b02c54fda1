import {
  Forbidden,
  isTerminating,
  type Key,
  keyOf,
  mapLimit,
  metadataOf,
  Namespace,
  type Pass,
  type Reader,
  sameJson,
} from "../../shared/index.ts";
import { applierOf, type Controller, entriesOf, generationOf } from "./api.ts";
import { Renderer } from "./helm/renderer.ts";
import { adoptingFrom, missingNamespaces } from "./members.ts";
import { listRecorded } from "./release/record.ts";
import { unrenderedIn } from "./replacements.ts";
import { boundsOf, type ReleaseId, sizeFaults, tenanciesOf } from "./spec.ts";
import { NAMESPACES_AT_ONCE, observeVisits, type Scene, type Visit } from "./visit/observe.ts";
import { planVisit, type VisitPlan } from "./visit/plan.ts";
import { type Cursor, type Stop, stopsOf, walkOf } from "./walk.ts";

/** A round looks at a few tenancies. It hands on to the next what is over and what is still to come. */
export interface Observed {
  root: Controller;
  /** The namespaces that the spec wants. */
  listed: string[];
  /** Why nothing is done: the spec is too large, or missing. */
  faults: string[];
  /** Why a Controller that is being deleted cannot clean up. */
  stranded?: string;
  walk?: Cursor;
  over: VisitPlan[];
  visits: Visit[];
  toCome: Stop[];
  /** Whether the pass may still begin a visit. */
  hasTime: boolean;
}

type Round = Observed & { scene: Scene };

export async function observe(root: Controller, read: Reader, pass: Pass<Round>): Promise<Round> {
  const round = (pass.last && carriedOn(pass.last, root)) ?? (await begun(root, read, pass));
  const scene = { ...round.scene, root };
  const open = round.visits.map(({ stop }) => stop);
  const room = scene.renderer.hasTime ? NAMESPACES_AT_ONCE - open.length : 0;
  const visits = await observeVisits([...open, ...round.toCome.slice(0, room)], scene, read);
  return { ...round, root, scene, visits, toCome: round.toCome.slice(room), hasTime: scene.renderer.hasTime };
}

/** Undefined if what the last round knew no longer holds, or the runtime wants a finished pass to look once more. */
function carriedOn(last: Round, root: Controller): Round | undefined {
  const same = root.metadata.uid === last.root.metadata.uid && generationOf(root) === generationOf(last.root);
  if (!same || !sameJson(root.status, last.root.status)) return undefined;
  const plans = last.visits.map(planVisit);
  const visits = last.visits.filter((_, index) => plans[index]?.writes.length);
  if (visits.length + last.toCome.length === 0 && last.scene.renderer.hasTime) return undefined;
  return { ...last, visits, over: [...last.over, ...plans.filter(({ writes }) => writes.length === 0)] };
}

async function begun(root: Controller, read: Reader, { causes, results, began, last }: Pass<Round>): Promise<Round> {
  const scene = { ...sceneOf(root, read, last?.scene.renderer ?? new Renderer(root, read, began)), results };
  const faults = sizeFaults(scene.tenancies);
  const idle = {
    root,
    scene,
    listed: [...scene.tenancies.keys()],
    faults,
    over: [],
    visits: [],
    toCome: [],
    hasTime: true,
  };
  if (faults.length > 0 || leavesAll(root)) return idle;

  const walk = walkOf(root, last ? [...causes, ...(await namespacesBack(root, read))] : causes);
  const recorded = walk || isTerminating(root) ? await recordedReleases(root, read) : [];
  const stranded = isTerminating(root) ? await whyStranded(root, recorded, read) : undefined;
  if (stranded) return { ...idle, stranded };
  const known = { ...scene, recorded: recorded ?? [] };
  const toCome = stopsOf(namespacesIn(known), walk, causes, adoptingFrom(root, causes));
  const dropped = droppedSpecFaults(known);
  return dropped.length > 0 ? { ...idle, faults: dropped } : { ...idle, scene: known, walk, toCome };
}

/** The awaited namespaces that exist by now. One that appeared before the filter let its event through gave no other sign. */
async function namespacesBack(root: Controller, read: Reader): Promise<Key[]> {
  const found = await mapLimit(missingNamespaces(root), NAMESPACES_AT_ONCE, (name) =>
    read.get(metadataOf(Namespace), { name }),
  );
  return found.flatMap((namespace) => (namespace ? [keyOf(namespace)] : []));
}

/** A spec that was dropped altogether is no order to remove every tenancy. */
export function droppedSpecFaults(scene: Scene): string[] {
  const isDropped = !scene.root.spec && !isTerminating(scene.root) && namespacesIn(scene).length > 0;
  return isDropped
    ? ["spec: is missing, so nothing is changed; to remove every tenancy, set spec.tenancies to []"]
    : [];
}

export function sceneOf(root: Controller, read: Reader, renderer: Renderer): Scene {
  const bounds = boundsOf(read);
  return {
    root,
    bounds,
    tenancies: tenanciesOf(root, bounds),
    unrendered: unrenderedIn(root),
    recorded: [],
    results: [],
    renderer,
  };
}

export function namespacesIn({ root, tenancies, recorded }: Scene): string[] {
  return [...tenancies.keys(), ...entriesOf(root).keys(), ...recorded.map(({ namespace }) => namespace)];
}

/** Undefined if the applier may not list records. */
export async function recordedReleases(root: Controller, read: Reader): Promise<ReleaseId[] | undefined> {
  try {
    return await listRecorded(root, read.as(applierOf(root)));
  } catch (error) {
    if (error instanceof Forbidden) return undefined;
    throw error;
  }
}

export function leavesAll(root: Controller): boolean {
  return isTerminating(root) && (root.spec?.deletionPolicy ?? "Delete") !== "Delete";
}

async function whyStranded(
  root: Controller,
  recorded: ReleaseId[] | undefined,
  read: Reader,
): Promise<string | undefined> {
  const home = await read.get(metadataOf(Namespace), { name: root.metadata.namespace ?? "" });
  if (!home || isTerminating(home)) return "its namespace is being deleted";
  return recorded ? undefined : `${applierOf(root)} may not list Secrets`;
}
