import { isSingleton } from "../api/crd.ts";
import { rootFor, rootKinds } from "../api/define.ts";
import { watchGroupsOf } from "../api/watches.ts";
import { includesKind, type Key, keyText, uniqueKeys } from "../kube/objects.ts";
import { contextOf, type FunctionClient } from "../reconcile/client.ts";
import { recordEvent } from "../reconcile/events.ts";
import { byMetadata, getRoot } from "../reconcile/stage.ts";
import { messageOf } from "../util/errors.ts";
import type { ReceivedEvent } from "./decode.ts";
import { type EventRequest, requestOf } from "./requests.ts";

const MAX_ROOTS = 10;
const MESSAGE =
  "The broker gave up on an event for this object. The next sweep tries again; see the Reconciled condition.";

/** Takes note of an event that the broker gave up on. It never fails, since nothing comes after a dead letter. */
export async function noteDeadLetter(client: FunctionClient, event: ReceivedEvent): Promise<void> {
  const { fn, log, read } = client;
  const fields = { event: event.id, code: Number(event.attributes.knativeerrorcode) || undefined };
  try {
    const keys = (await rootsOf(client, requestOf(event, fn))).slice(0, MAX_ROOTS);
    for (const key of keys) {
      const def = rootFor(fn, key);
      const root = isSingleton(def.kind) ? undefined : await getRoot(byMetadata(def), key, read);
      if (root) await recordEvent(client, root, { type: "Warning", reason: "DeadLetter", message: MESSAGE });
    }
    log.error({ ...fields, roots: keys.map(keyText) }, "dead letter");
  } catch (error) {
    log.error({ ...fields, error: messageOf(error) }, "dead letter");
  }
}

async function rootsOf(client: FunctionClient, request: EventRequest): Promise<Key[]> {
  if (request.type !== "changed") return "items" in request ? request.items.map(({ key }) => key) : [];
  const { key } = request;
  if (includesKind(rootKinds(client.fn), key)) return [key];
  const groups = watchGroupsOf(client.fn.roots).filter(({ kinds }) => includesKind(kinds, key));
  return uniqueKeys((await Promise.all(groups.map((group) => group.toRoots([key], contextOf(client))))).flat());
}
