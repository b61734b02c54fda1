import jsonPatch, { type Operation } from "fast-json-patch";
import { isApi } from "../../../shared/api/crd.ts";
import { create, patch, type Result, type Write } from "../../../shared/api/writes.ts";
import { ApiError } from "../../../shared/kube/errors.ts";
import type { Obj } from "../../../shared/kube/objects.ts";
import type { Client } from "../../../shared/reconcile/client.ts";
import { sendWrite } from "../../../shared/reconcile/send-write.ts";
import { mergePatch } from "../../../shared/util/json.ts";
import { patchBetween } from "./json.ts";
import { wholeOf } from "./overlay.ts";
import { asRead } from "./view.ts";

type Change = Exclude<Write, { op: "delete" }>;

/** What a write would leave. `unchecked` says why the API server did not judge it. */
export type Outcome = { object: Obj; unchecked?: string } | { refusal: string };

/** These refusals may be meant for the user alone, and not for the function. */
const BY_ADMISSION = /ValidatingAdmissionPolicy|admission webhook/;

/**
 * Works out what a write makes of an object. A dry run adds the API server's defaults and its verdict. `client` reads the
 * cluster itself, which may not have the object as it is `seen`.
 */
export async function outcomeOf(write: Change, seen: Obj | undefined, client: Client): Promise<Outcome> {
  const guess = guessOf(write, seen);
  // The cluster may still have another operator's CRD, which would prune and default otherwise than lull's.
  if (isApi(write.kind) || write.op === "status") return { object: asRead(write.kind, guess) as Obj };

  const read = write.as ? client.read.as(write.as) : client.read;
  const stored = await read.get(wholeOf(write.kind), write.at);
  const result = await sendWrite(client.rest, trialOf(write, guess, stored), { dryRun: true }).catch(
    (error): Result => {
      if (!(error instanceof ApiError)) throw error;
      return { write, outcome: "refused", code: error.code, message: error.message };
    },
  );
  if (result.outcome === "refused") {
    const isInvalid = result.code === 422 && !BY_ADMISSION.test(result.message) && (seen || !stored);
    return isInvalid ? { refusal: result.message } : { object: guess, unchecked: result.message };
  }
  // The dry run is stale if the object's namespace is yet to be made.
  if (result.outcome === "stale" || !result.object || (stored && !seen)) return { object: guess };
  const { object } = result;
  // An apply is tried on the stored object, whose metadata the plan may have changed since.
  const isReplayed = write.op === "apply" && seen && stored;
  const metadata = isReplayed
    ? mergePatch(guess.metadata, patchBetween(stored.metadata, object.metadata))
    : object.metadata;
  return { object: { ...object, metadata: metadata as Obj["metadata"], status: guess.status } };
}

/** Applies a write here. A server-side apply becomes a merge, which removes no field. */
function guessOf(write: Change, seen: Obj | undefined): Obj {
  if (write.op === "status") return { ...(seen as Obj), status: JSON.parse(JSON.stringify(write.body)) };
  if (!Array.isArray(write.body)) return mergePatch(seen, write.body) as Obj;
  const steps: Operation[] = JSON.parse(JSON.stringify(write.body));
  return jsonPatch.applyPatch(seen as Obj, steps, false, false).newDocument;
}

/** Gives the write whose dry run shows what the API server would make of `guess`. */
function trialOf(write: Change, guess: Obj, stored: Obj | undefined): Write {
  const kind = wholeOf(write.kind);
  if (write.op === "apply") return { ...write, kind, resourceVersion: undefined, uid: undefined, guard: undefined };
  const { name, namespace, labels, annotations, ownerReferences, finalizers, managedFields } = guess.metadata;
  const marks = { labels, annotations, ownerReferences, finalizers };
  if (!stored) return { ...create(kind, { ...guess, metadata: { name, namespace, ...marks } }), as: write.as };
  const wanted = { ...guess, metadata: { ...stored.metadata, ...marks, managedFields }, status: stored.status };
  return { ...patch(kind, stored, patchBetween(stored, wanted) as object), as: write.as };
}
