import { keyOf, keyText, mapLimit, type Reader, sortedUnique } from "../../../shared/index.ts";
import { applierOf, type Controller, entriesOf } from "../api.ts";
import { refused } from "../failure.ts";
import { Renderer } from "../helm/renderer.ts";
import { droppedSpecFaults, namespacesIn, recordedReleases, sceneOf } from "../observe.ts";
import { removalAt } from "../release/plan.ts";
import { replacementOf, type Unrendered } from "../replacements.ts";
import { idOf, sizeFaults } from "../spec.ts";
import { namespaceWrites, siteOf } from "../visit/namespace.ts";
import { isRenderedIn, NAMESPACES_AT_ONCE, observeVisits, type Scene, type Visit } from "../visit/observe.ts";
import { namespaceFailure } from "../visit/plan.ts";
import { type Position, positionOf, stopsOf } from "../walk.ts";
import { type DeletePreview, deleteOf, previewRelease, type ReleasePreview } from "./release.ts";

interface Preview {
  namespaces: { name: string; action: string }[];
  releases: ReleasePreview[];
  /** Time ran out: pass this as `?from=` for the rest. */
  next?: string;
}

interface Answer {
  root: string;
  dryRun: boolean;
  faults?: string[];
  plan: Preview;
  /** Every delete with its reason, also those of hooks and records. */
  deletes: DeletePreview[];
}

type Walked = Preview & Pick<Answer, "deletes">;

/** What a walk would do. It renders and rehearses, and stores nothing. */
export async function preview(root: Controller, read: Reader, query: URLSearchParams): Promise<Answer> {
  const answer = { root: keyText(keyOf(root)), dryRun: true };
  const recorded = (await recordedReleases(root, read)) ?? [];
  const scene = { ...sceneOf(root, read, new Renderer(root, read, new Date())), recorded };
  const faults = [...sizeFaults(scene.tenancies), ...droppedSpecFaults(scene)];
  if (faults.length > 0) return { ...answer, faults, plan: { namespaces: [], releases: [] }, deletes: [] };
  const [namespace = "", ...release] = (query.get("from") ?? "").split("/");
  const from = { namespace, release: release.join("/") };
  const { deletes, ...plan } = await walk({ ...scene, unrendered: await stayingUnrendered(scene, read) }, from, read);
  return { ...answer, plan, deletes };
}

/**
 * A pass learns from the status that a release's replacement in another namespace was rendered, and a dry run has to
 * try. It tries a few, and takes the rest to succeed, so that it never shows too few deletes.
 */
async function stayingUnrendered(scene: Scene, read: Reader): Promise<Unrendered[]> {
  const { root, tenancies, unrendered } = scene;
  const removed = [...entriesOf(root).values()]
    .flatMap(({ namespace, chartMessages }) =>
      chartMessages.map((said) => ({ root, id: idOf(namespace, said.chartName), said })),
    )
    .filter(({ id }) => !tenancies.get(id.namespace)?.some(({ label }) => label === id.label));
  const moved = unrendered.filter((each) =>
    removed.some((old) => old.id.namespace !== each.namespace && replacementOf(old, [each])),
  );
  const stops = sortedUnique(moved.map(({ namespace }) => namespace))
    .slice(0, NAMESPACES_AT_ONCE)
    .map((namespace) => ({ namespace, renderFrom: "" }));
  const visits = await observeVisits(stops, scene, read, true);
  const fails = (id: Unrendered): boolean =>
    visits.some((visit) => visit.stop.namespace === id.namespace && !isRenderedIn(visit, id));
  return unrendered.filter((id) => !moved.includes(id) || fails(id));
}

async function walk(scene: Scene, from: Position, read: Reader): Promise<Walked> {
  const plan: Walked = { namespaces: [], releases: [], deletes: [] };
  const stopAt = ({ namespace, release }: Position): Walked => ({ ...plan, next: `${namespace}/${release}` });
  const stops = stopsOf(namespacesIn(scene), from, []);
  while (stops[0]) {
    if (!scene.renderer.hasTime) return stopAt(positionOf(stops[0]));
    const visits = await observeVisits(stops.splice(0, NAMESPACES_AT_ONCE), scene, read, true);
    for (const part of await mapLimit(visits, NAMESPACES_AT_ONCE, (visit) => previewVisit(visit, read))) {
      plan.namespaces.push(...part.namespaces);
      plan.releases.push(...part.releases);
      plan.deletes.push(...part.deletes);
      if (part.rest) return stopAt(part.rest);
    }
  }
  return plan;
}

async function previewVisit(visit: Visit, read: Reader): Promise<Walked & { rest?: Position }> {
  const applier = read.as(applierOf(visit.root));
  const { namespace, renderFrom = "" } = visit.stop;
  const deferred = visit.releases.find(({ chart }) => chart?.is === "deferred")?.id.label;
  const isShown = (label: string): boolean => label >= renderFrom && (deferred === undefined || label < deferred);
  const site = siteOf(visit);
  const waits = visit.releases.some((seen) => !seen.wanted && removalAt(seen, site).is === "wait");
  const [write] = namespaceWrites(visit, !waits);
  const result = write && (await applier.rehearse(write));
  const failure = result?.outcome === "refused" ? refused(result) : namespaceFailure(visit);

  const releases: ReleasePreview[] = [];
  const deletes: DeletePreview[] = [];
  for (const seen of visit.releases) {
    if (!isShown(seen.id.label) || !(seen.wanted || seen.stored || seen.unreadable)) continue;
    const unreadable = seen.unreadable ?? (seen.wanted || result ? failure : undefined);
    const previewed = await previewRelease({ ...seen, unreadable }, site, applier);
    releases.push(previewed.shown);
    deletes.push(...previewed.deletes);
  }
  // A namespace is named once, with its first release.
  const isFirst = isShown(visit.releases[0]?.id.label ?? "");
  if (write?.op === "delete" && isFirst) deletes.push(deleteOf(write.kind, undefined, namespace, write.reason));
  return {
    deletes,
    namespaces: write && isFirst ? [{ name: namespace, action: write.op }] : [],
    releases,
    rest: deferred === undefined ? undefined : { namespace, release: deferred },
  };
}
