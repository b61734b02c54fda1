import type { Write } from "../api/writes.ts";
import { ApiError, hasCode } from "../kube/errors.ts";
import type { Obj } from "../kube/objects.ts";
import { collectionPath, objectPath } from "../kube/paths.ts";
import type { Call } from "../kube/rest.ts";
import { claiming, EXCLUSIVE_ERROR, leftoversIn, withNulls } from "./exclusive-fields.ts";
import { type ListKeys, listKeysIn, withoutRepeats, withRepeats } from "./repeated-keys.ts";
import { applyCall, jsonPatchCall, mergePatchCall } from "./requests.ts";

type Apply = Extract<Write, { op: "apply" }>;

export interface Sender {
  /** Sends one request of the write, as its user. In a dry run every request is one. */
  send(call: Call): Promise<Obj>;
  manager: string;
  dryRun: boolean;
}

/**
 * Sends a server-side apply. Where only that kind of request refuses a body, further requests bring about what
 * `kubectl apply` would have. Each carries the version that the one before it left.
 */
export async function sendApply(write: Apply, sender: Sender): Promise<Obj> {
  try {
    return await applySwitching(write, sender);
  } catch (error) {
    const lists = error instanceof ApiError && listKeysIn(error.message);
    if (!lists || lists.size === 0) throw error;
    return applyWithRepeats(write, lists, sender);
  }
}

/** If a field is in the way of one that excludes it, this takes it over, so that a second apply removes it. */
async function applySwitching(write: Apply, { send, manager, dryRun }: Sender, query?: Call["query"]): Promise<Obj> {
  const sendAt = (resourceVersion?: string): Promise<Obj> => send(applyCall({ ...write, resourceVersion }, query));
  try {
    return await sendAt(write.resourceVersion);
  } catch (error) {
    if (!write.uid || !hasCode(error, 422) || !EXCLUSIVE_ERROR.test(error.message)) throw error;
    const path = objectPath(write.kind, write.at);
    const live = await send({ method: "GET", path });
    const leftovers = leftoversIn(live, write.body);
    if (!leftovers) throw error;
    if (dryRun) return send(mergePatchCall(path, withNulls(write.body, leftovers) as object, write.resourceVersion));
    const metadata = { managedFields: claiming(live, leftovers, manager) };
    const claimed = await send(mergePatchCall(path, { metadata }, write.resourceVersion));
    return sendAt(claimed.metadata.resourceVersion);
  }
}

/** Asks what the apply would give without the repeats, stores that with them, and then sets the apply's ownership. */
async function applyWithRepeats(write: Apply, lists: ListKeys, sender: Sender): Promise<Obj> {
  const { send, manager, dryRun } = sender;
  const path = objectPath(write.kind, write.at);
  const body = withoutRepeats(write.body, lists) as Obj;
  const applied = await applySwitching({ ...write, body }, sender, { dryRun: "All" });
  const { managedFields, uid: _uid, resourceVersion = "", ...metadata } = applied.metadata;
  const { status: _status, ...wanted } = withRepeats(applied, write.body, lists) as Obj;
  const steps = Object.entries(wanted).map(([field, value]) => ({ op: "add", path: `/${field}`, value }));
  const stored = await send(
    write.uid
      ? jsonPatchCall(path, steps, resourceVersion)
      : { method: "POST", path: collectionPath(write.kind, metadata.namespace), body: write.body },
  );
  if (dryRun) return stored;
  const owners = managedFields?.filter((entry) => entry.manager !== manager || entry.operation === "Apply");
  return send(mergePatchCall(path, { metadata: { managedFields: owners } }, stored.metadata.resourceVersion));
}
