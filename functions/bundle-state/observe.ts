import { type Context, util } from "lull";
import { CertificateSigningRequest, type Kind, type Obj, Secret, sameKind } from "lull/kinds";
import { isShown } from "./annotations.ts";
import { type Bundle, CSR_NAMESPACES, READINESS_ANNOTATION, SECRET_MEMBERS } from "./api.ts";
import { discoverKinds, EXTRA_KINDS } from "./extra-kinds.ts";
import { ALL_KINDS } from "./kinds.ts";
import { inheritedCsrs, selectorOf } from "./takeover.ts";

export interface Observed {
  root: Bundle;
  members: Obj[];
  /** A text for each extra kind that cannot be a member. It is absent if there are no extra kinds. */
  unresolved?: string[];
  /** The CSRs that ONAP's monitor left in the status of a bundle that may not list them. They are no members. */
  heldCsrs?: Obj[];
}

/** Whether a bundle may list CertificateSigningRequests, which belong to no namespace. */
export function seesCsrs({ metadata }: Bundle, { settings }: Context): boolean {
  return settings.get(CSR_NAMESPACES).includes(metadata.namespace ?? "");
}

export async function observe(root: Bundle, ctx: Context): Promise<Observed> {
  const query = { namespace: root.metadata.namespace, labels: selectorOf(root) };
  const kinds = ALL_KINDS.filter((kind) =>
    sameKind(kind, Secret) ? ctx.settings.get(SECRET_MEMBERS) : kind.namespaced || seesCsrs(root, ctx),
  );
  const named = ctx.settings.get(EXTRA_KINDS);
  const { served, unresolved } = await discoverKinds(named, ctx.read);
  const lists = [...kinds, ...served].map((kind) => ctx.read.list(kind, query, (item) => shrink(item, kind)));
  const heldCsrs = seesCsrs(root, ctx) ? [] : inheritedCsrs(root).map((csr) => shrink(csr, CertificateSigningRequest));
  return { root, members: (await Promise.all(lists)).flat(), heldCsrs, ...(named.length > 0 && { unresolved }) };
}

/** Keeps what the status shows and what readiness needs, so that nothing else can reach a plan or a log. */
export function shrink({ apiVersion, kind, metadata, spec, status }: Obj, { metadataOnly }: Kind): Obj {
  const { managedFields: _fields, resourceVersion: _version, annotations = {}, ...shown } = metadata;
  // Any annotation of a Secret or ConfigMap may hold its data, as last-applied does.
  const kept = Object.entries(annotations).filter(([key, value]) =>
    metadataOnly ? key === READINESS_ANNOTATION && value === "ignore" : isShown(key, value),
  );
  const { replicas, paused, suspend, type, updateStrategy } = util.isRecord(spec)
    ? spec
    : ({} as Record<string, unknown>);
  return {
    apiVersion,
    kind,
    metadata: kept.length > 0 ? { ...shown, annotations: Object.fromEntries(kept) } : shown,
    ...(!metadataOnly && { spec: { replicas, paused, suspend, type, updateStrategy }, status }),
  };
}
