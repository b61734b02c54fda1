import { Forbidden, type ObserveContext, takeoverHeld, util } from "lull";
import { acceptsTakeover, metadataOf, type Obj, placeOf, Secret, uidOf } from "lull/kinds";
import { applierOf, Controller } from "../api.ts";
import { ReleaseError } from "../failure.ts";
import type { Chart } from "../helm/charts.ts";
import { itemsOf } from "../helm/items.ts";
import { manifestsIn } from "../helm/manifests.ts";
import { withSettings } from "../helm/template.ts";
import { mergeValues, type Values } from "../helm/values.ts";
import { documentsIn, readYaml } from "../helm/yaml.ts";
import { helmReleaseOf } from "../release/annotations.ts";
import { runsOnce } from "../release/jobs.ts";
import { nextRevision, type ReleaseRecord } from "../release/record.ts";
import { otherNamespacesOf, type Render, type Rendered, refId, renderOf } from "../release/render.ts";
import type { Release } from "../spec.ts";
import { differencesFrom, isSameText, type WantedRevision } from "./differences.ts";
import { decodeRevision, type HelmRevision, listHistory, revisionOf, statusOf } from "./history.ts";

/* Adopting begins with a record that is a copy of Helm's last revision. To apply that changes nothing that runs. */

export interface Importing {
  root: Controller;
  release: Release;
  record?: ReleaseRecord;
  /** The metadata of the Secret that has Helm's last revision. */
  last: Obj;
  chart: Chart;
  values: Values;
  digest: string;
  /** Renders the entry as this revision. */
  renderAs(revision: number): Promise<Render>;
}

const READS_AT_ONCE = 4;

/** Finds Helm's last revision of a release that lull has not begun to write, or is adopting. */
export async function findLastRevision(
  root: Controller,
  release: Release,
  record: ReleaseRecord | undefined,
  { read }: ObserveContext,
): Promise<Obj | undefined> {
  if (!root.spec?.adoptExisting || (record && (record.operation === "delete" || !isOpen(record)))) return undefined;
  try {
    return (await listHistory(release, read.as(applierOf(root)))).at(-1);
  } catch (error) {
    // Only a release whose objects have Helm's marks needs this right, and `observeHelm` reports it for those.
    if (error instanceof Forbidden && !record?.fromHelm) return undefined;
    throw error;
  }
}

function isOpen({ started, fromHelm }: ReleaseRecord): boolean {
  return !started || fromHelm !== undefined;
}

/** Gives the record that adopts Helm's revision, or undefined if Helm's release of this name is of another chart. */
export async function importRevision(
  importing: Importing,
  ctx: ObserveContext,
  signal: AbortSignal,
): Promise<ReleaseRecord | undefined> {
  const { root, release, record, last, digest, renderAs } = importing;
  const secret = await ctx.read.as(applierOf(root)).get(Secret, last.metadata);
  if (!secret) throw new ReleaseError("Conflict", `Secret ${last.metadata.name} has just been deleted`);
  const [helm, wanted] = [decodeRevision(secret), await wantedRevision(importing, signal)];
  if (!isSameText(wanted.description.name, helm.description.name)) {
    if (!record?.started) return undefined;
    throw new ReleaseError("Conflict", `the Helm release ${release.releaseName} now has another chart`);
  }

  const [revision, status] = [revisionOf(secret), statusOf(secret)];
  const name = `revision ${revision} of the Helm release ${release.releaseName}`;
  if (status !== "deployed")
    throw new ReleaseError("Conflict", `${name} is ${status}: let helm finish, or roll it back, and lull adopts it`);
  const differences = util.summarize(differencesFrom(helm, wanted), ", ");
  if (differences && !acceptsTakeover(root)) {
    const what = `the entry differs from ${name} in ${differences}`;
    throw new ReleaseError("TakeoverHeld", takeoverHeld(Controller.kind, what, "make it the same").message);
  }

  const own = await renderAs(revision);
  const objects = await objectsIn(helm, own, importing, ctx, signal);
  const warnings = differences ? [`an upgrade follows, since the entry differs from ${name} in ${differences}`] : [];
  const next = nextRevision(root, record?.started ? record : undefined, {
    digest,
    render: { ...own, objects, chartVersion: String(helm.description.version), warnings },
  });
  // Helm has made this revision's Jobs. A record that has not started learns that from `started`.
  const ran = next.started ? objects.filter(runsOnce) : [];
  return {
    ...next,
    revision,
    operation: undefined,
    hashes: Object.fromEntries(ran.map((job) => [refId(job), ""])),
    fromHelm: { uid: uidOf(secret), ...(differences && { differs: true }) },
  };
}

async function wantedRevision({ release, chart, values }: Importing, signal: AbortSignal): Promise<WantedRevision> {
  const { tree, version } = chart;
  const textOf = (path: string): string => {
    const file = tree.get(path);
    return file instanceof Uint8Array ? new TextDecoder().decode(file) : "";
  };
  const parsed = await readYaml([textOf("Chart.yaml"), ...documentsIn(textOf("values.yaml"))], signal);
  const [description = {}, ...defaults] = parsed.map((document, i) => {
    if (document.is === "parsed") return document.value;
    throw new ReleaseError("SourceError", `${i === 0 ? "Chart.yaml" : "values.yaml"}: ${document.why}`);
  });
  return {
    tree,
    description: { ...description, ...(version && { version }) },
    defaults: defaults.reduce(mergeValues, {}),
    values: await withSettings(values, release, signal),
  };
}

/**
 * Gives the objects of Helm's manifest. A tenant may be able to write that, so it counts only for objects that exist and
 * have the release's marks. Any other comes from the entry's own render, if that has it.
 */
async function objectsIn(
  { documents }: HelmRevision,
  own: Render,
  { root, release }: Importing,
  ctx: ObserveContext,
  signal: AbortSignal,
): Promise<Rendered[]> {
  const preserving = { ...release, spec: { ...release.spec, namespacePolicy: "Preserve" as const } };
  const { items } = await itemsOf(await manifestsIn(documents, signal), preserving, root, ctx);
  const others = otherNamespacesOf(items);
  if (others.length > 0 && release.spec.namespacePolicy !== "Preserve") {
    const what = `the Helm release ${release.releaseName} has objects in ${util.summarize(others, ", ")}`;
    throw new ReleaseError("Conflict", `${what}: set namespacePolicy to Preserve`);
  }
  const rendered = new Map(own.objects.map((item) => [refId(item), item]));
  const objects = await util.mapLimit(renderOf(items).objects, READS_AT_ONCE, async (item) => {
    const live = await ctx.read.as(applierOf(root)).get(metadataOf(item.kind), placeOf(item.body));
    const isHelms = live && helmReleaseOf(live) === `${release.namespace}/${release.releaseName}`;
    return isHelms ? item : rendered.get(refId(item));
  });
  return objects.filter((each) => each !== undefined);
}
