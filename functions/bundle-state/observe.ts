import { isRecord, type Kind, type Obj, type Reader, selectorFaults, selectorText } from "../../shared/index.ts";
import { type Bundle, CSR_NAMESPACES, READINESS_ANNOTATION } from "./api.ts";
import { ALL_KINDS } from "./kinds.ts";

export interface Observed {
  root: Bundle;
  members: Obj[];
}

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export function faultsOf(root: Bundle): string[] {
  return selectorFaults(root.spec.selector, "spec.selector");
}

export function kindsFor({ metadata }: Bundle, read: Reader): Kind[] {
  const seesCsrs = read.setting(CSR_NAMESPACES).includes(metadata.namespace ?? "");
  return ALL_KINDS.filter((kind) => kind.namespaced || seesCsrs);
}

export async function observe(root: Bundle, read: Reader): Promise<Observed> {
  if (faultsOf(root).length > 0) return { root, members: [] };
  const query = { namespace: root.metadata.namespace, labels: selectorText(root.spec.selector) };
  const lists = await Promise.all(
    kindsFor(root, read).map((kind) => read.list(kind, query, (item) => shrink(item, kind))),
  );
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
