import type { Cause } from "../api/context.ts";
import { declaredKinds, type FunctionDef, rootKinds } from "../api/define.ts";
import {
  FUNCTION_EXTENSION,
  PING_EVENT,
  RECONCILE_EVENT,
  SOURCE_POD_PREFIX,
  SYSTEM_NAMESPACE,
} from "../api/install.ts";
import type { Key } from "../kube/objects.ts";
import type { WorkItem } from "../reconcile/loop.ts";
import { BadRequest } from "../util/errors.ts";
import { quote } from "../util/text.ts";
import { isRecord } from "../util/values.ts";
import type { ReceivedEvent } from "./decode.ts";
import { NotMine, parseKey } from "./keys.ts";

/** What an event asks for. It says only where to look, so no code can rely on an event's content. */
export type EventRequest =
  | { type: "changed"; key: Key }
  | { type: "reconcile" | "alarm"; items: WorkItem[] }
  | { type: "sweep" }
  | { type: "source-restart" };

export const MAX_KEYS = 1000;
const OBJECT_EVENT = /^dev\.knative\.apiserver\.(ref|resource)\.(add|update|delete)$/;

export function requestOf({ type, attributes, data }: ReceivedEvent, fn: FunctionDef): EventRequest {
  const addressee = attributes[FUNCTION_EXTENSION] ?? fn.name;
  if (addressee !== fn.name) throw new NotMine(`the event is for ${quote(String(addressee))}, and this is ${fn.name}`);
  if (OBJECT_EVENT.test(type)) return objectRequest(attributes, data, fn);
  if (type === RECONCILE_EVENT) return { type: "reconcile", items: parseItems(data, fn) };
  if (type !== PING_EVENT) throw new NotMine(`unknown event type ${quote(type)}`);
  if (!isRecord(data) || data.kind === undefined) return { type: "sweep" };
  return { type: "alarm", items: [{ key: parseKey(data, rootKinds(fn)), causes: ["all"], alarm: true }] };
}

/** Knative names the object in extensions. A person with curl may give just the body. */
function objectRequest(attributes: Record<string, unknown>, data: unknown, fn: FunctionDef): EventRequest {
  const body = isRecord(data) ? { ...data, ...(isRecord(data.metadata) && data.metadata) } : {};
  const object: Record<string, unknown> = attributes.kind ? { ...attributes, apiVersion: attributes.apiversion } : body;
  const isSourcePod =
    object.kind === "Pod" && object.namespace === SYSTEM_NAMESPACE && String(object.name).startsWith(SOURCE_POD_PREFIX);
  return isSourcePod ? { type: "source-restart" } : { type: "changed", key: parseKey(object, declaredKinds(fn)) };
}

function parseItems(data: unknown, fn: FunctionDef): WorkItem[] {
  if (!isRecord(data) || !Array.isArray(data.keys))
    throw new BadRequest(`the data of ${RECONCILE_EVENT} needs a list "keys"`);
  if (data.keys.length > MAX_KEYS) throw new BadRequest(`${RECONCILE_EVENT} carries at most ${MAX_KEYS} keys`, 413);
  const [roots, declared] = [rootKinds(fn), declaredKinds(fn)];
  const parseCause = (cause: unknown): Cause =>
    cause === "all" || cause === "resume" ? cause : parseKey(cause, declared);
  return data.keys.map((entry): WorkItem => {
    const key = parseKey(entry, roots);
    return {
      key,
      causes: Array.isArray(entry.causes) ? entry.causes.map(parseCause) : ["all"],
      alarm: entry.alarm === true,
    };
  });
}
