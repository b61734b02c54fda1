import { setTimeout as sleep } from "node:timers/promises";
import type { Result, Write } from "../api/writes.ts";
import { fieldText } from "../kube/compare.ts";
import { ApiError, isRefusal, Throttled } from "../kube/errors.ts";
import { Secret } from "../kube/kinds.ts";
import { crdNameOf, type Obj, sameKind, typed, withoutFields } from "../kube/objects.ts";
import type { Call, Rest } from "../kube/rest.ts";
import { lackIn } from "./answers.ts";
import { sendApply } from "./apply.ts";
import { callFor } from "./requests.ts";

/** Sends one write with its precondition, and checks the answer. Only a failure that a retry could mend is thrown. */
export async function sendWrite(
  rest: Rest,
  write: Write,
  { signal, dryRun = false }: { signal?: AbortSignal; dryRun?: boolean } = {},
): Promise<Result> {
  const { manager } = rest;
  const send = (call: Call): Promise<Obj> => {
    const query = { fieldManager: manager, dryRun: dryRun ? "All" : undefined, ...call.query };
    return rest.call({ ...call, query, as: write.as, signal, sendsOnce: write.guard !== undefined });
  };
  try {
    const sending = write.op === "apply" ? sendApply(write, { send, manager, dryRun }) : send(callFor(write, dryRun));
    return resultOf(write, await sending);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (isRefusal(error, write.as !== undefined)) {
      return { write, outcome: "refused", code: error.code, message: error.message };
    }
    if (error.code === 404 || error.code === 409) return { write, outcome: "stale" };
    if (error instanceof Throttled && write.guard) {
      // The guard must be tested again after the wait, which the next round does.
      await sleep(error.retryAfterMs, undefined, { signal }).catch(() => Promise.reject(error));
      return { write, outcome: "stale" };
    }
    if (!sameKind(write.kind, Secret) || error.code !== 500) throw error;
    // An internal error may quote the object, and this one will be logged.
    throw new ApiError(500, `the API server failed to ${write.op} Secret ${write.at.name}`, error.call);
  }
}

function resultOf(write: Write, answer: Obj): Result {
  if (answer.kind === "Status") return { write, outcome: "done" };
  const lacks = lackIn(write, answer);
  if (lacks && write.op === "status") {
    const crd = `the CRD ${crdNameOf(write.kind)}`;
    throw new Error(
      `the API server did not store ${fieldText(lacks)}: ${crd} is not this version's, so apply it again`,
    );
  }
  // A pass keeps every result, and may write thousands of objects.
  const object = write.op === "patch" && write.kind.metadataOnly ? withoutFields(typed(write.kind, answer)) : answer;
  return { write, outcome: "done", object, ...(lacks && { lacks }) };
}

/** For the runtime's own objects, where a refusal is a broken install. False means stale. */
export async function writeOwn(rest: Rest, write: Write, signal?: AbortSignal): Promise<boolean> {
  const result = await sendWrite(rest, write, { signal });
  if (result.outcome === "refused") throw new ApiError(result.code, result.message);
  return result.outcome === "done";
}
