import { type Context, isRecord, type Kind, type Obj, Secret, sameKind } from "../../shared/index.ts";
import { type Bundle, CSR_NAMESPACES, READINESS_ANNOTATION, SECRET_MEMBERS } from "./api.ts";
import { ALL_KINDS } from "./kinds.ts";

export interface Observed {
  root: Bundle;
  members: Obj[];
}

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** Whether a bundle may list CertificateSigningRequests, which belong to no namespace. */
export function seesCsrs({ metadata }: Bundle, { settings }: Context): boolean {
  return settings.get(CSR_NAMESPACES).includes(metadata.namespace ?? "");
}

export async function observe(root: Bundle, ctx: Context): Promise<Observed> {
  const query = { namespace: root.metadata.namespace, labels: root.spec.selector };
  const kinds = ALL_KINDS.filter((kind) =>
    sameKind(kind, Secret) ? ctx.settings.get(SECRET_MEMBERS) : kind.namespaced || seesCsrs(root, ctx),
  );
  const lists = await Promise.all(kinds.map((kind) => ctx.read.list(kind, query, (item) => shrink(item, kind))));
  return { root, members: lists.flat() };
}

/** Keeps what the status shows and what readiness needs, so that nothing else can reach a plan or a log. */
export function shrink({ apiVersion, kind, metadata, spec, status }: Obj, { metadataOnly }: Kind): Obj {
  const { managedFields: _fields, resourceVersion: _version, annotations = {}, ...shown } = metadata;
  // Any annotation of a Secret or ConfigMap may hold its data, as last-applied does.
  const kept = Object.entries(annotations).filter(([key, value]) =>
    metadataOnly ? key === READINESS_ANNOTATION && value === "ignore" : key !== LAST_APPLIED,
  );
  const { replicas, paused, suspend, type, updateStrategy } = isRecord(spec) ? spec : ({} as Record<string, unknown>);
  return {
    apiVersion,
    kind,
    metadata: kept.length > 0 ? { ...shown, annotations: Object.fromEntries(kept) } : shown,
    ...(!metadataOnly && { spec: { replicas, paused, suspend, type, updateStrategy }, status }),
  };
}
