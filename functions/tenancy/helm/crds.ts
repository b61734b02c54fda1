import { setTimeout as sleep } from "node:timers/promises";
import { type ObserveContext, type Reader, util } from "lull";
import { CustomResourceDefinition, conditionOf, isTerminating, isTrue, type Obj, sameKind } from "lull/kinds";
import { applierOf, type Controller } from "../api.ts";
import { ReleaseError } from "../failure.ts";
import { isDue, type ObservedCrd } from "../release/crds.ts";
import { listFiles, withoutFiles } from "./archive.ts";
import { PassCache } from "./cache.ts";
import { itemsOf } from "./items.ts";
import { manifestsIn, type SourcedManifest } from "./manifests.ts";
import { type Templating, template } from "./template.ts";
import { documentsIn } from "./yaml.ts";

const READS_AT_ONCE = 4;
const ESTABLISHED_MS = 5000;
const POLL_MS = 100;

/**
 * Lists the objects under `crds/` that are still to be written. If there is none, the cluster serves all their kinds.
 * `written` names those that this pass has written for the release.
 */
export async function dueCrds(
  templating: Templating,
  { root, ctx, written }: { root: Controller; ctx: ObserveContext; written: (crd: ObservedCrd) => boolean },
  signal: AbortSignal,
): Promise<ObservedCrd[]> {
  const { release, chart } = templating;
  const policy = release.spec.crds ?? "Skip";
  if (policy === "Skip" || !listFiles(chart.tree).some(({ ownPath }) => ownPath.startsWith("crds/"))) return [];

  const { items } = await itemsOf(await crdManifests(templating, ctx, signal), release, root, ctx);
  const applier = ctx.read.as(applierOf(root));
  const due = await util.mapLimit(items, READS_AT_ONCE, async (item) => {
    const live = await applier.get(item.kind, item.body.metadata);
    return {
      item,
      live: live && { apiVersion: live.apiVersion, kind: live.kind, metadata: live.metadata, status: live.status },
    };
  });
  const toWrite = due.filter((crd) => isDue(crd, policy) && !written(crd));
  if (toWrite.length > 0) return toWrite;
  for (const { item, live } of due)
    if (sameKind(item.kind, CustomResourceDefinition)) await waitUntilServed(item.name, live, applier, signal);
  return [];
}

/** Only helm knows which subcharts are enabled. It runs without the templates, since they may need the CRDs. */
async function crdManifests(
  templating: Templating,
  ctx: ObserveContext,
  signal: AbortSignal,
): Promise<SourcedManifest[]> {
  const tree = withoutFiles(templating.chart.tree, ({ ownPath }) => ownPath.startsWith("templates/"));
  const { probed } = await template({ ...templating, chart: { ...templating.chart, tree }, printsCrds: true }, signal);
  const documents = probed.crds.flatMap(({ path, text }) => documentsIn(text).map((text) => ({ source: path, text })));
  const bytes = util.sumOf(documents, ({ text }) => text.length);
  const parsed = PassCache.of<{ manifests: SourcedManifest[]; bytes: number }>(ctx, "CRDs", (each) => each.bytes);
  const parse = async () => ({ manifests: await manifestsIn(documents, signal), bytes });
  return (await parsed.get(util.sha256(JSON.stringify(documents)), parse)).manifests;
}

/** A new CRD is established within moments, which is far sooner than an alarm could wake the function. */
async function waitUntilServed(name: string, seen: Obj | undefined, read: Reader, signal: AbortSignal): Promise<void> {
  const giveUpAt = Date.now() + ESTABLISHED_MS;
  for (let live = seen; ; live = await read.get(CustomResourceDefinition, { name })) {
    const fault = (what: string) => new ReleaseError("RenderFailed", `CustomResourceDefinition ${name} ${what}`);
    if (!live || isTerminating(live)) throw fault("is being deleted");
    if (isTrue(live, "Established")) return;
    const names = conditionOf(live, "NamesAccepted");
    if (names?.status === "False") throw fault(`is not established: ${names.message}`);
    if (Date.now() > giveUpAt) throw fault("is not established yet");
    await sleep(POLL_MS);
    signal.throwIfAborted();
  }
}
