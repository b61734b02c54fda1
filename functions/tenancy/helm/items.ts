import { type ObserveContext, util } from "lull";
import { CustomResourceDefinition, type Kind, type Manifest, sameKind } from "lull/kinds";
import { isDnsLabel, isProtectedNamespace, PROTECTED_NAMESPACES } from "lull/schema";
import { applierOf, type Controller } from "../api.ts";
import { ReleaseError } from "../failure.ts";
import { isHook, itemOf, type Rendered, refId, refText } from "../release/render.ts";
import type { Release } from "../spec.ts";
import { KindNotServed } from "./errors.ts";
import type { SourcedManifest } from "./manifests.ts";

/** A manifest whose kind is known. `wanted` is the namespace that helm would put it in. */
interface Placed {
  source: string;
  item: Rendered;
  wanted: string;
}

/** Finds each manifest's kind and namespace, and keeps the last of an object that is there twice, as helm does. */
export async function itemsOf(
  manifests: SourcedManifest[],
  release: Release,
  root: Controller,
  ctx: ObserveContext,
): Promise<{ items: Rendered[]; warnings: string[] }> {
  const kinds = ctx.once("served kinds", () => new Map<string, Kind>());
  const placed: Placed[] = [];
  for (const { source, body } of manifests) {
    const name = `${body.apiVersion} ${body.kind}`;
    const served = kinds.get(name) ?? (await ctx.read.as(applierOf(root)).discover(body.apiVersion, body.kind));
    if (served) kinds.set(name, served);
    // Helm looks up a hook's kind only when it runs the hook, so the release itself may define it.
    const kind = served ?? (isHook({ body }) ? definedIn(manifests, body) : undefined);
    if (!kind) throw new KindNotServed(source, name);
    placed.push(place({ source, body }, kind, release, ctx));
  }

  const objects = placed.filter(({ item }) => !isHook(item));
  const repeated = [...util.groupBy(objects, ({ item }) => refId(item)).values()].filter((same) => same.length > 1);
  const moved = placed.filter(({ item, wanted }) => wanted !== (item.namespace ?? release.namespace));
  const names = moved.map(({ item, wanted }) => `${refText(item)} (from ${wanted})`).join(", ");
  return {
    items: [...util.uniqueBy(objects, ({ item }) => refId(item)), ...placed.filter(({ item }) => isHook(item))].map(
      ({ item }) => item,
    ),
    warnings: [
      ...(names ? [`namespacePolicy is Override, so these are moved to ${release.namespace}: ${names}`] : []),
      ...repeatWarnings(repeated),
    ],
  };
}

function place({ source, body }: SourcedManifest, kind: Kind, release: Release, { settings }: ObserveContext): Placed {
  const wanted = String((kind.namespaced && body.metadata.namespace) || release.namespace);
  const item = itemOf(kind, body, release.namespace);
  if (wanted === release.namespace || release.spec.namespacePolicy !== "Preserve") return { source, item, wanted };

  const fault = (what: string) =>
    new ReleaseError(
      "RenderFailed",
      `${source}: ${refText(item)} is for the namespace ${util.quote(wanted)}, which ${what}`,
    );
  if (!isDnsLabel(wanted)) throw fault("is not a DNS label");
  if (isProtectedNamespace(wanted, settings.get(PROTECTED_NAMESPACES))) throw fault("is protected");
  return { source, item: { ...itemOf(kind, body, wanted), namespace: wanted }, wanted };
}

/** It throws for objects that are the same only since they were moved, because one of them would be lost. */
function repeatWarnings(repeated: Placed[][]): string[] {
  const names = repeated.flatMap((same) =>
    same.slice(-1).map(({ source, item, wanted }) => {
      const other = same.find((each) => each.wanted !== wanted);
      if (!other) return `${refText(item)} (${source})`;
      const what = `the chart makes ${refText(item)} in both ${other.wanted} and ${wanted}`;
      throw new ReleaseError("RenderFailed", `${source}: ${what}: set namespacePolicy to Preserve`);
    }),
  );
  return names.length > 0 ? [`the chart makes these more than once, and the last one counts: ${names.join(", ")}`] : [];
}

function definedIn(manifests: SourcedManifest[], { apiVersion, kind }: Manifest): Kind | undefined {
  for (const { body } of manifests) {
    const { group, names, scope } =
      sameKind(body, CustomResourceDefinition) && util.isRecord(body.spec) ? body.spec : {};
    if (util.isRecord(names) && names.kind === kind && apiVersion.startsWith(`${group}/`))
      return { apiVersion, kind, plural: String(names.plural), namespaced: scope === "Namespaced" };
  }
  return undefined;
}
