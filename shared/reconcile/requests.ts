import type { Write } from "../api/writes.ts";
import { acceptFor, collectionPath, objectPath } from "../kube/paths.ts";
import type { Call } from "../kube/rest.ts";

/* The HTTP request for each kind of write. Each but a create carries a precondition. */

export function callFor(write: Exclude<Write, { op: "apply" }>, dryRun: boolean): Call {
  const path = objectPath(write.kind, write.at);
  switch (write.op) {
    case "create":
      return { method: "POST", path: collectionPath(write.kind, write.at.namespace), body: write.body };
    case "patch": {
      const { body, resourceVersion } = write;
      const call = Array.isArray(body)
        ? jsonPatchCall(path, body, resourceVersion)
        : mergePatchCall(path, body, resourceVersion);
      return { ...call, accept: acceptFor(write.kind) };
    }
    case "status":
      return jsonPatchCall(
        `${path}/status`,
        [{ op: "add", path: "/status", value: write.body }],
        write.resourceVersion,
      );
    case "delete": {
      const preconditions = { uid: write.uid, resourceVersion: write.resourceVersion };
      // A delete ignores the query when it has a body.
      const body = { preconditions, propagationPolicy: "Background", dryRun: dryRun ? ["All"] : undefined };
      return { method: "DELETE", path, body };
    }
  }
}

export function applyCall(
  { kind, at, body, resourceVersion, uid }: Extract<Write, { op: "apply" }>,
  query?: Call["query"],
): Call {
  return {
    method: "PATCH",
    path: objectPath(kind, at),
    query: { force: "true", ...query },
    contentType: "application/apply-patch+yaml",
    body: withMetadata(body, { resourceVersion, uid }),
  };
}

export function mergePatchCall(path: string, patch: object, resourceVersion: string | undefined): Call {
  const body = withMetadata(patch, { resourceVersion });
  return { method: "PATCH", path, contentType: "application/merge-patch+json", body };
}

export function jsonPatchCall(path: string, steps: object[], resourceVersion: string): Call {
  // Setting the version makes a lost race a 409. A failed `test` would be a 422, like a bad patch.
  const onlyAt = { op: "replace", path: "/metadata/resourceVersion", value: resourceVersion };
  return { method: "PATCH", path, contentType: "application/json-patch+json", body: [...steps, onlyAt] };
}

function withMetadata(body: { metadata?: object }, metadata: object): object {
  return { ...body, metadata: { ...body.metadata, ...metadata } };
}
