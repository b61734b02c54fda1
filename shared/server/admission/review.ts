import jsonPatch from "fast-json-patch";
import type { AdmissionRule, Operation } from "../../api/admission.ts";
import type { Context } from "../../api/context.ts";
import { isApi, validateSchema } from "../../api/crd.ts";
import { groupOf, type Obj, versionOf } from "../../kube/objects.ts";
import { matches } from "../../kube/selectors.ts";
import { BadRequest } from "../../util/errors.ts";
import { clip } from "../../util/text.ts";
import { isRecord, sameJson } from "../../util/values.ts";
import type { Webhook } from "./webhooks.ts";

export interface AdmissionRequest {
  uid: string;
  kind: { group?: string; version: string; kind: string };
  operation: Operation;
  namespace?: string;
  name?: string;
  object?: Obj;
  oldObject?: Obj;
  dryRun?: boolean;
}

export interface AdmissionResponse {
  uid: string;
  allowed: boolean;
  status?: { code: number; reason: string; message: string };
  warnings?: string[];
  patchType?: "JSONPatch";
  patch?: string;
}

export function parseAdmissionRequest(review: unknown): AdmissionRequest {
  const request = isRecord(review) ? review.request : undefined;
  if (!isRecord(request)) throw new BadRequest("not an AdmissionReview: request is missing");
  if (typeof request.uid !== "string") throw new BadRequest("not an AdmissionReview: request.uid is missing");
  if (!isRecord(request.kind)) throw new BadRequest("not an AdmissionReview: request.kind is missing");
  const needed = { CREATE: ["object"], UPDATE: ["object", "oldObject"], DELETE: ["oldObject"] }[
    String(request.operation)
  ];
  if (!Array.isArray(needed)) throw new BadRequest("request.operation must be CREATE, UPDATE or DELETE");
  for (const field of needed) {
    const object = request[field];
    if (!isRecord(object) || !isRecord(object.metadata))
      throw new BadRequest(`request.${field} must be an object with metadata`);
  }
  // The API server sends null for the one that does not apply.
  const objects = Object.fromEntries(needed.map((field) => [field, request[field]]));
  return { ...request, object: undefined, oldObject: undefined, ...objects } as AdmissionRequest;
}

export function isFor({ kind, on }: Webhook, request: AdmissionRequest): boolean {
  const { group = "", version, kind: name } = request.kind;
  return name === kind.kind && group === groupOf(kind) && version === versionOf(kind) && on.includes(request.operation);
}

/** Runs the hooks in order, each on the object as the last left it. */
export async function review(hooks: Webhook[], request: AdmissionRequest, ctx: Context): Promise<AdmissionResponse> {
  const { uid, oldObject: old } = request;
  let { object } = request;
  const errors: string[] = [];
  const warnings: string[] = [];

  for (const hook of hooks) {
    const { kind, phase } = hook;
    // An object that was stored before its rule existed must still get and lose its finalizers and labels.
    if (isApi(kind) && object && old && sameJson(object.spec, old.spec)) continue;
    // Mutation comes before the API server's own check of the schema, which gives the better message.
    const malformed = isApi(kind) && object ? await validateSchema(kind, object) : [];
    if (phase === "validate") errors.push(...malformed);
    if (malformed.length > 0) continue;

    for (const rule of hook.rules.filter((each) => applies(each, request))) {
      if (phase === "mutate" && object && rule.mutate) object = await rule.mutate(structuredClone(object), ctx);
      const verdict = phase === "validate" ? await rule.validate?.({ object, old }, ctx) : undefined;
      errors.push(...(verdict?.errors ?? []));
      warnings.push(...(verdict?.warnings ?? []));
    }
  }

  const answer = { uid, warnings: warnings.length > 0 ? warnings : undefined };
  if (errors.length > 0) {
    const message = clip(errors.join("; "), 4096);
    return { ...answer, allowed: false, status: { code: 403, reason: "Forbidden", message } };
  }
  const changes =
    object && request.object && object !== request.object
      ? jsonPatch.compare(request.object, JSON.parse(JSON.stringify(object)))
      : [];
  if (changes.length === 0) return { ...answer, allowed: true };
  const patch = Buffer.from(JSON.stringify(changes)).toString("base64");
  return { ...answer, allowed: true, patchType: "JSONPatch", patch };
}

function applies({ on, selector = {} }: AdmissionRule, { operation, object, oldObject }: AdmissionRequest): boolean {
  return on.includes(operation) && [object, oldObject].some((each) => each && matches(selector, each.metadata.labels));
}
