import { canonicalJson, isRecord, type Manifest, type Obj, type Result, sha256 } from "../../../shared/index.ts";
import { FIELD_MANAGER } from "../api.ts";
import { annotationOf, REVISION_ANNOTATION, RUN_ANNOTATION } from "./annotations.ts";
import type { ReleaseRecord } from "./record.ts";
import { type Ref, refId } from "./render.ts";

/* An object has drifted if lull's `managedFields` set has changed. Whoever edits or removes a field takes it out. */

export function hasDrifted(ref: Ref, live: Obj, record: ReleaseRecord): boolean {
  return !isAt(live, record) || record.hashes[refId(ref)] !== hashOfFields(live);
}

/** Lists the id and hash of each apply of this pass. It uses the answers, since a later read may have drifted. */
export function appliesIn(results: Result[], record: ReleaseRecord): [string, string][] {
  return results.flatMap((result): [string, string][] => {
    const object = result.outcome === "done" && result.write.op === "apply" ? result.object : undefined;
    if (!object || !isAt(object, record) || annotationOf(object, RUN_ANNOTATION)) return [];
    return [[refId({ kind: result.write.kind as Ref["kind"], name: object.metadata.name }), hashOfFields(object)]];
  });
}

/** Drops `replicas` from a repair if someone has scaled the object. Only a new revision takes the field back. */
export function keepingScale(body: Manifest, live: Obj | undefined, record: ReleaseRecord): Manifest {
  if (!live || !isAt(live, record) || !isRecord(body.spec) || fieldsOf(live).spec["f:replicas"]) return body;
  const { replicas: _, ...spec } = body.spec;
  return { ...body, spec };
}

export function isAt(object: Obj, { revision }: ReleaseRecord): boolean {
  return annotationOf(object, REVISION_ANNOTATION) === String(revision);
}

function hashOfFields(object: Obj): string {
  const { spec, others } = fieldsOf(object);
  return sha256(canonicalJson([others, { ...spec, "f:replicas": undefined }])).slice(0, 16);
}

function fieldsOf({ metadata }: Obj): { spec: Record<string, unknown>; others: object } {
  const fields = metadata.managedFields?.find(
    (each) => each.manager === FIELD_MANAGER && each.operation === "Apply",
  )?.fieldsV1;
  const { "f:spec": spec, ...others } = isRecord(fields) ? fields : {};
  return { spec: isRecord(spec) ? spec : {}, others };
}
