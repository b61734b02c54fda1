import { util } from "lull";
import { ClusterRole, type Manifest, type Obj, sameKind } from "lull/kinds";
import { FIELD_MANAGER } from "../api.ts";
import { annotationOf, REVISION_ANNOTATION } from "./annotations.ts";
import type { ReleaseRecord } from "./record.ts";
import { liveId, type Ref, refId } from "./render.ts";

/* An object has drifted if lull's `managedFields` set has changed. Whoever edits or removes a field takes it out. */

export function hasDrifted(ref: Ref, live: Obj, record: ReleaseRecord): boolean {
  return !isAt(live, record) || record.hashes[refId(ref)] !== hashOfFields(live);
}

/** Drops `replicas` from a repair if someone has scaled the object. Only a new revision takes the field back. */
export function keepingScale(body: Manifest, live: Obj | undefined, record: ReleaseRecord): Manifest {
  if (!live || !util.isRecord(body.spec) || fieldsOf(live).spec["f:replicas"]) return body;
  const isRepair = annotationOf(live, REVISION_ANNOTATION) ? isAt(live, record) : liveId(live, record) in record.hashes;
  const isAdopted = (record.fromHelm || record.fromOperator) && !record.operation;
  const wasScaled = isAdopted && util.isRecord(live.spec) && live.spec.replicas !== body.spec.replicas;
  if (!isRepair && !wasScaled) return body;
  const { replicas: _, ...spec } = body.spec;
  return { ...body, spec };
}

/** Drops an aggregated ClusterRole's rules, which Kubernetes fills in. */
export function keepingAggregation(body: Manifest): Manifest {
  const { rules: _, ...rest } = body;
  return sameKind(body, ClusterRole) && body.aggregationRule ? rest : body;
}

export function isAt(object: Obj, { revision }: ReleaseRecord): boolean {
  return annotationOf(object, REVISION_ANNOTATION) === String(revision);
}

export function hashOfFields(object: Obj): string {
  const { spec, others } = fieldsOf(object);
  return util.sha256(util.canonicalJson([others, { ...spec, "f:replicas": undefined }])).slice(0, 16);
}

function fieldsOf({ metadata }: Obj): { spec: Record<string, unknown>; others: object } {
  const fields = metadata.managedFields?.find(
    (each) => each.manager === FIELD_MANAGER && each.operation === "Apply",
  )?.fieldsV1;
  const { "f:spec": spec, ...others } = util.isRecord(fields) ? fields : {};
  return { spec: util.isRecord(spec) ? spec : {}, others };
}
