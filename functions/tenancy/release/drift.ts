import {
  canonicalJson,
  identityOf,
  isRecord,
  type Manifest,
  type Obj,
  type Result,
  sha256,
} from "../../../shared/index.ts";
import { markOn, REVISION_MARK, RUN_MARK } from "./marks.ts";
import type { ReleaseRecord } from "./record.ts";
import { type Ref, refId } from "./render.ts";

/* Whoever changes or removes a field that lull applied takes it out of lull's `managedFields` set. That is drift. */

const MANAGER = identityOf("tenancy");

export function hasDrifted(ref: Ref, live: Obj, record: ReleaseRecord): boolean {
  return !isAt(live, record) || record.hashes[refId(ref)] !== hashOfFields(live);
}

/** The id and the hash of each apply of this pass, from the server's answers: a later read might have drifted already. */
export function appliesIn(results: Result[], record: ReleaseRecord): [string, string][] {
  return results.flatMap((result): [string, string][] => {
    const object = result.outcome === "done" && result.write.op === "apply" ? result.object : undefined;
    if (!object || !isAt(object, record) || markOn(object, RUN_MARK)) return [];
    return [[refId({ kind: result.write.kind as Ref["kind"], name: object.metadata.name }), hashOfFields(object)]];
  });
}

/** A repair leaves the replicas to whoever has scaled the object. Only a new revision takes them back. */
export function leavingScale(body: Manifest, live: Obj | undefined, record: ReleaseRecord): Manifest {
  if (!live || !isAt(live, record) || !isRecord(body.spec) || fieldsOf(live).spec["f:replicas"]) return body;
  const { replicas: _, ...spec } = body.spec;
  return { ...body, spec };
}

export function isAt(object: Obj, { revision }: ReleaseRecord): boolean {
  return markOn(object, REVISION_MARK) === String(revision);
}

function hashOfFields(object: Obj): string {
  const { spec, others } = fieldsOf(object);
  return sha256(canonicalJson([others, { ...spec, "f:replicas": undefined }])).slice(0, 16);
}

function fieldsOf({ metadata }: Obj): { spec: Record<string, unknown>; others: object } {
  const fields = metadata.managedFields?.find(
    (each) => each.manager === MANAGER && each.operation === "Apply",
  )?.fieldsV1;
  const { "f:spec": spec, ...others } = isRecord(fields) ? fields : {};
  return { spec: isRecord(spec) ? spec : {}, others };
}
