import { keyOf, keyText, mapLimit, type Reader } from "../../../shared/index.ts";
import { applierOf, type Controller } from "../api.ts";
import { refused } from "../failure.ts";
import { Renderer } from "../helm/renderer.ts";
import { namespacesIn, recordedReleases, sceneOf } from "../observe.ts";
import { sizeFaults } from "../spec.ts";
import { NAMESPACES_AT_ONCE, observeVisits, type Scene, siteOf, type Visit } from "../visit/observe.ts";
import { namespaceWrites } from "../visit/plan.ts";
import { type Position, positionOf, stopsOf } from "../walk.ts";
import { previewRelease, type ReleasePreview } from "./release.ts";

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
}

/** What a walk would do. It renders and rehearses, and stores nothing. */
export async function preview(root: Controller, read: Reader, query: URLSearchParams): Promise<Answer> {
  const answer = { root: keyText(keyOf(root)), dryRun: true };
  const scene = sceneOf(root, read, new Renderer(root, read, new Date()));
  const faults = sizeFaults(scene.tenancies);
  if (faults.length > 0) return { ...answer, faults, plan: { namespaces: [], releases: [] } };
  const [namespace = "", ...release] = (query.get("from") ?? "").split("/");
  const recorded = (await recordedReleases(root, read)) ?? [];
  return { ...answer, plan: await walk({ ...scene, recorded }, { namespace, release: release.join("/") }, read) };
}

async function walk(scene: Scene, from: Position, read: Reader): Promise<Preview> {
  const plan: Preview = { namespaces: [], releases: [] };
  const stopAt = ({ namespace, release }: Position): Preview => ({ ...plan, next: `${namespace}/${release}` });
  const stops = stopsOf(namespacesIn(scene), from, []);
  while (stops[0]) {
    if (!scene.renderer.hasTime) return stopAt(positionOf(stops[0]));
    const visits = await observeVisits(stops.splice(0, NAMESPACES_AT_ONCE), scene, read, true);
    for (const part of await mapLimit(visits, NAMESPACES_AT_ONCE, (visit) => previewVisit(visit, read))) {
      plan.namespaces.push(...part.namespaces);
      plan.releases.push(...part.releases);
      if (part.rest) return stopAt(part.rest);
    }
  }
  return plan;
}

async function previewVisit(visit: Visit, read: Reader): Promise<Preview & { rest?: Position }> {
  const applier = read.as(applierOf(visit.root));
  const { namespace, renderFrom = "" } = visit.stop;
  const deferred = visit.releases.find(({ chart }) => chart?.is === "deferred")?.id.label;
  const isShown = (label: string): boolean => label >= renderFrom && (deferred === undefined || label < deferred);
  const [write] = namespaceWrites(visit, true);
  const result = write && (await applier.rehearse(write));
  const failure = result?.outcome === "refused" ? refused(result) : undefined;

  const releases: ReleasePreview[] = [];
  for (const seen of visit.releases) {
    if (!isShown(seen.id.label) || !(seen.wanted || seen.stored || seen.unreadable)) continue;
    releases.push(await previewRelease({ ...seen, unreadable: seen.unreadable ?? failure }, siteOf(visit), applier));
  }
  // A namespace is named once, with its first release.
  const isFirst = isShown(visit.releases[0]?.id.label ?? "");
  return {
    namespaces: write && isFirst ? [{ name: namespace, action: write.op }] : [],
    releases,
    rest: deferred === undefined ? undefined : { namespace, release: deferred },
  };
}
