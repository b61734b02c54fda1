import { groupBy, type Kind, kindId, type Manifest, type Obj, uniqueBy, type Write } from "../../../shared/index.ts";
import { ReleaseError } from "../failure.ts";
import { withoutStringData } from "./secrets.ts";

/** An object of a release. If its kind is namespaced, it is in the tenancy's namespace. */
export interface Ref {
  kind: Kind;
  name: string;
}

export interface Rendered extends Ref {
  body: Manifest;
}

/** What helm made of a chart, in helm's order. */
export interface Render {
  objects: Rendered[];
  hooks: Rendered[];
  /** The version in the chart's Chart.yaml. Older records lack it. */
  chartVersion?: string;
  /** Where the release differs from what `helm install` would make. */
  warnings?: string[];
}

export const HOOK = "helm.sh/hook";

/** Identifies an object in every API version, so a chart that moves to a new one does not prune its own object. */
export function refId({ kind, name }: Ref): string {
  return `${kindId(kind)}/${name}`;
}

export function writeId({ kind, at }: Pick<Write, "kind" | "at">): string {
  return `${kindId(kind)}/${at.name}`;
}

export function liveId({ apiVersion, kind, metadata }: Obj): string {
  return `${kindId({ apiVersion, kind })}/${metadata.name}`;
}

export function refText({ kind, name }: Ref): string {
  return `${kind.kind} ${name}`;
}

/** Lists each object once, in the API version of its last mention. */
export function uniqueRefs(refs: Ref[]): Ref[] {
  return uniqueBy(refs, refId).map(({ kind, name }) => ({ kind, name }));
}

export function without(refs: Ref[], others: Ref[]): Ref[] {
  const ids = new Set(others.map(refId));
  return refs.filter((ref) => !ids.has(refId(ref)));
}

export function liveOf({ live }: { live: Map<string, Obj> }, ref: Ref): Obj | undefined {
  return live.get(refId(ref));
}

export function itemOf(kind: Kind, manifest: Manifest, namespace: string): Rendered {
  const body = { ...manifest, metadata: { ...manifest.metadata, namespace: kind.namespaced ? namespace : undefined } };
  return { kind, name: body.metadata.name, body: withoutStringData(body) };
}

export function renderOf(items: Rendered[]): Render {
  const isHook = ({ body }: Rendered): boolean => body.metadata.annotations?.[HOOK] !== undefined;
  const objects = items.filter((item) => !isHook(item));
  const [twice] = [...groupBy(objects, refId).values()].find((same) => same.length > 1) ?? [];
  if (twice) throw new ReleaseError("RenderFailed", `the chart makes ${refText(twice)} more than once`);
  return { objects, hooks: items.filter(isHook) };
}
