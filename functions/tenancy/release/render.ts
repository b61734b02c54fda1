import { util, type Write } from "lull";
import { type GroupKind, type Kind, kindId, type Manifest, type NamespacedName, type Obj } from "lull/kinds";
import { withoutStringData } from "./secrets.ts";

/** An object of a release. */
export interface Ref {
  kind: Kind;
  name: string;
  /** It is set only for an object in another namespace than the tenancy's. */
  namespace?: string;
}

export interface Rendered extends Ref {
  body: Manifest;
  /** The fields that are another in each render. Only a takeover that has not started knows them. */
  varying?: string[];
}

/** What helm made of a chart, in helm's order. */
export interface Render {
  objects: Rendered[];
  hooks: Rendered[];
  /** The tenancy's namespace. Older records lack it, and have no object in another. */
  namespace?: string;
  /** The values that came from Secrets, which messages must not show, and the salt of the record's digest. */
  secrets?: { values: string[]; salt: string };
  /** The version in the chart's Chart.yaml. Older records lack it. */
  chartVersion?: string;
  /** Where the release differs from what `helm install` would make. */
  warnings?: string[];
}

export const HOOK = "helm.sh/hook";

/** Identifies an object in every API version, so a chart that moves to a new one does not prune its own object. */
export function refId({ kind, name, namespace }: Omit<Ref, "kind"> & { kind: GroupKind }): string {
  return `${kindId(kind)}/${namespace ? `${namespace}/` : ""}${name}`;
}

export function writeId({ kind, at }: Pick<Write, "kind" | "at">, record: { render: Render } | undefined): string {
  return idAt(kind, at, record?.render.namespace);
}

export function liveId({ apiVersion, kind, metadata }: Obj, record: { render: Render } | undefined): string {
  return idAt({ apiVersion, kind }, metadata, record?.render.namespace);
}

function idAt(kind: GroupKind, { namespace, name }: NamespacedName, tenancy = namespace): string {
  return refId({ kind, name, namespace: namespace === tenancy ? undefined : namespace });
}

export function refText({ kind, name, namespace }: Ref): string {
  return `${kind.kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

/** Lists the namespaces of these objects, apart from the tenancy's. */
export function otherNamespacesOf(refs: Ref[]): string[] {
  return util.sortedUnique(refs.flatMap(({ namespace }) => namespace ?? []));
}

/** Lists each object once, in the API version of its last mention. */
export function uniqueRefs(refs: Ref[]): Ref[] {
  return util
    .uniqueBy(refs, refId)
    .map(({ kind, name, namespace }) => ({ kind, name, ...(namespace && { namespace }) }));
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

export function isHook({ body }: Pick<Rendered, "body">): boolean {
  return body.metadata.annotations?.[HOOK] !== undefined;
}

export function renderOf(items: Rendered[]): Render {
  return { objects: items.filter((item) => !isHook(item)), hooks: items.filter(isHook) };
}
