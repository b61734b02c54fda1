import {
  groupBy,
  isDnsLabel,
  isTerminating,
  mapLimit,
  metadataOf,
  Namespace,
  type Obj,
  type Reader,
  type Result,
} from "../../../shared/index.ts";
import { Controller, entriesOf, type TenancyStatus } from "../api.ts";
import type { Renderer } from "../helm/renderer.ts";
import { findAdopter, listAdopting } from "../release/adopters.ts";
import { type SeenRelease, withChart, withObjects, withRecord } from "../release/observe.ts";
import { recordNameOf } from "../release/record.ts";
import { replacementOf, type Unrendered } from "../replacements.ts";
import {
  type Bounds,
  byLabel,
  idOf,
  listedNamespaces,
  namespaceFaults,
  type Release,
  type ReleaseId,
} from "../spec.ts";
import type { Stop } from "../walk.ts";
import { isCreatedBy, namespaceSequence, siteOf } from "./namespace.ts";

/** One tenancy as a round sees it. */
export interface Visit {
  root: Controller;
  stop: Stop;
  /** Whether the spec has it. */
  listed: boolean;
  /** Why it is never written to. */
  faults: string[];
  namespace?: Obj;
  /** Whether `namespaceDeletionPolicy` asks for its namespace to go, once its releases have. */
  givenUp: boolean;
  /** What the stored status says of it. */
  said?: TenancyStatus;
  /** This pass's writes to the Namespace. */
  results: Result[];
  releases: SeenRelease[];
}

/** What the visits of one round share. */
export interface Scene {
  root: Controller;
  bounds: Bounds;
  tenancies: Map<string, Release[]>;
  /** The releases that have records, if this pass has listed them. */
  recorded: ReleaseId[];
  /** The wanted releases that have no revision in the stored status. */
  unrendered: Unrendered[];
  results: Result[];
  renderer: Renderer;
}

export const NAMESPACES_AT_ONCE = 4;
const RELEASES_AT_ONCE = 8;
/** Half of the process's helm slots, so that one Controller's slow charts cannot hold them all. */
const RENDERS_AT_ONCE = 2;

/** A pass makes the namespace, stores a render and reads its objects in three rounds. A dry run has only one. */
export async function observeVisits(stops: Stop[], scene: Scene, read: Reader, isDryRun = false): Promise<Visit[]> {
  let visits = await mapLimit(stops, NAMESPACES_AT_ONCE, (stop) => begin(stop, scene, read));
  const stage = async (
    width: number,
    fill: (seen: SeenRelease, visit: Visit) => Promise<SeenRelease> | SeenRelease,
  ): Promise<void> => {
    const all = visits.flatMap((visit) => visit.releases.map((seen) => ({ seen, visit })));
    const filled = await mapLimit(all, width, async ({ seen, visit }) => fill(seen, visit));
    visits = visits.map((visit) => ({ ...visit, releases: filled.splice(0, visit.releases.length) }));
  };

  await stage(RELEASES_AT_ONCE, (seen) => withRecord(seen, read));
  scene.renderer.forgetConfigMaps();
  // In order, so that the release at the cursor is the first to get helm, and every pass gets further.
  await stage(RENDERS_AT_ONCE, (seen, visit) => {
    const { renderFrom } = visit.stop;
    const site = siteOf(visit);
    const isOpen = site === "open" || (isDryRun && site !== "missing");
    const isDue = renderFrom !== undefined && seen.id.label >= renderFrom && isOpen;
    return isDue ? withChart(seen, scene.renderer) : seen;
  });
  await stage(RELEASES_AT_ONCE, (seen, visit) => {
    const record = seen.chart?.is === "rendered" ? isDryRun && seen.chart.next : seen.stored?.record;
    return record && siteOf(visit) !== "protected" ? withObjects(seen, record, siteOf(visit) === "open", read) : seen;
  });

  const isRemoved = ({ wanted, stored }: SeenRelease): boolean => !wanted && stored !== undefined;
  if (!visits.some(({ releases }) => releases.some(isRemoved))) return visits;
  const adopting = await listAdopting(read);
  await stage(RELEASES_AT_ONCE, async (seen, visit) => {
    if (!isRemoved(seen)) return seen;
    const unrendered = scene.unrendered.filter((id) => !isRenderedIn(visit, id));
    return { ...seen, adopter: await findAdopter(seen, adopting, read), replacement: replacementOf(seen, unrendered) };
  });
  return visits;
}

export function isRenderedIn({ releases }: Visit, { namespace, label }: ReleaseId): boolean {
  return releases.some(
    ({ id, stored, chart }) => id.namespace === namespace && id.label === label && (stored || chart?.is === "rendered"),
  );
}

async function begin(stop: Stop, scene: Scene, read: Reader): Promise<Visit> {
  const { root, tenancies } = scene;
  const name = stop.namespace;
  const listed = tenancies.has(name);
  const faults = namespaceFaults(name, scene.bounds);
  const namespace = isDnsLabel(name) ? await read.get(metadataOf(Namespace), { name }) : undefined;
  const givenUp = !listed && faults.length === 0 && namespace !== undefined && (await isGivenUp(namespace, root, read));
  const said = entriesOf(root).get(name);
  const sequences = groupBy(scene.results, ({ write }) => write.sequence);
  const results = sequences.get(namespaceSequence(name)) ?? [];
  return {
    root,
    stop,
    listed,
    faults,
    namespace,
    givenUp,
    said,
    results,
    releases: releasesAt(name, said, scene, sequences),
  };
}

/** Those that the spec wants, and those that the status or a record still knows. */
function releasesAt(
  namespace: string,
  entry: TenancyStatus | undefined,
  { root, tenancies, recorded }: Scene,
  sequences: Map<string | undefined, Result[]>,
): SeenRelease[] {
  const named = <T>(items: T[], id: (item: T) => ReleaseId): Map<string, T> =>
    new Map(items.map((item) => [recordNameOf(root, id(item)), item]));
  const wanted = named(tenancies.get(namespace) ?? [], (release) => release);
  const said = named(entry?.chartMessages ?? [], ({ chartName }) => idOf(namespace, chartName));
  const known = [
    ...recorded.filter((id) => id.namespace === namespace),
    ...[...said.values()].map(({ chartName }) => idOf(namespace, chartName)),
    ...wanted.values(),
  ];
  return [...named(known, (id) => id)]
    .sort(([, a], [, b]) => byLabel(a, b))
    .map(([name, id]) => ({
      root,
      name,
      id,
      wanted: wanted.get(name),
      said: said.get(name),
      results: sequences.get(name) ?? [],
      live: new Map(),
      lapsed: [],
      pods: [],
    }));
}

async function isGivenUp(namespace: Obj, root: Controller, read: Reader): Promise<boolean> {
  const { name } = namespace.metadata;
  const { uid } = root.metadata;
  if (root.spec?.namespaceDeletionPolicy !== "Delete" || !isCreatedBy(namespace, root)) return false;
  if (isTerminating(namespace)) return false;
  // The root is asked again too: its spec may have the namespace back by now.
  const stillLists = (each: Controller): boolean =>
    listedNamespaces(each).includes(name) && !(each.metadata.uid === uid && isTerminating(each));
  return !(await read.list(Controller, {}, stillLists)).includes(true);
}
