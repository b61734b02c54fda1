import type { Result, Write } from "../api/writes.ts";
import { ApiError, isRefusal } from "../kube/errors.ts";
import { Secret } from "../kube/kinds.ts";
import { type Obj, sameKind, typed, withoutFields } from "../kube/objects.ts";
import { acceptFor, collectionPath, objectPath } from "../kube/paths.ts";
import type { Call, Rest } from "../kube/rest.ts";

const MERGE_PATCH = "application/merge-patch+json";
const JSON_PATCH = "application/json-patch+json";
const APPLY_PATCH = "application/apply-patch+yaml";

/** Sends one write with its precondition. Only a failure that a retry could mend is thrown. */
export async function sendWrite(
  rest: Rest,
  write: Write,
  { signal, dryRun }: { signal?: AbortSignal; dryRun?: boolean } = {},
): Promise<Result> {
  try {
    const call = callFor(write);
    const query = { ...call.query, fieldManager: rest.manager, dryRun: dryRun ? "All" : undefined };
    // A delete ignores the query when it has a body.
    const body = dryRun && write.op === "delete" ? { ...call.body, dryRun: ["All"] } : call.body;
    const answer = await rest.call<Obj>({ ...call, query, body, as: write.as, signal });
    // A pass keeps every result, and may write thousands of objects.
    if (call.accept) return { write, outcome: "done", object: withoutFields(typed(write.kind, answer)) };
    return answer.kind === "Status" ? { write, outcome: "done" } : { write, outcome: "done", object: answer };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (isRefusal(error, write.as !== undefined)) {
      return { write, outcome: "refused", code: error.code, message: error.message };
    }
    if (error.code === 404 || error.code === 409) return { write, outcome: "stale" };
    if (!sameKind(write.kind, Secret) || error.code !== 500) throw error;
    // An internal error may quote the object, and this one will be logged.
    throw new ApiError(500, `the API server failed to ${write.op} Secret ${write.at.name}`, error.call);
  }
}

/** For the runtime's own objects, where a refusal is a broken install. False means stale. */
export async function writeOwn(rest: Rest, write: Write, signal?: AbortSignal): Promise<boolean> {
  const result = await sendWrite(rest, write, { signal });
  if (result.outcome === "refused") throw new ApiError(result.code, result.message);
  return result.outcome === "done";
}

function callFor(write: Write): Call & { body: object } {
  const path = objectPath(write.kind, write.at);
  switch (write.op) {
    case "create":
      return { method: "POST", path: collectionPath(write.kind, write.at.namespace), body: write.body };
    case "apply": {
      const body = withMetadata(write.body, { resourceVersion: write.resourceVersion, uid: write.uid });
      return { method: "PATCH", path, query: { force: "true" }, contentType: APPLY_PATCH, body };
    }
    case "patch": {
      const { body, resourceVersion } = write;
      const accept = acceptFor(write.kind);
      return Array.isArray(body)
        ? { method: "PATCH", path, accept, contentType: JSON_PATCH, body: [...body, onlyAt(resourceVersion)] }
        : { method: "PATCH", path, accept, contentType: MERGE_PATCH, body: withMetadata(body, { resourceVersion }) };
    }
    case "status": {
      const body = [{ op: "add", path: "/status", value: write.body }, onlyAt(write.resourceVersion)];
      return { method: "PATCH", path: `${path}/status`, contentType: JSON_PATCH, body };
    }
    case "delete": {
      const preconditions = { uid: write.uid, resourceVersion: write.resourceVersion };
      return { method: "DELETE", path, body: { preconditions, propagationPolicy: "Background" } };
    }
  }
}

function withMetadata(body: { metadata?: object }, metadata: object): object {
  return { ...body, metadata: { ...body.metadata, ...metadata } };
}

/** Setting the version makes a lost race a 409. A failed `test` would be a 422, like a bad patch. */
function onlyAt(resourceVersion: string): object {
  return { op: "replace", path: "/metadata/resourceVersion", value: resourceVersion };
}
