import type { Cause, FunctionDef } from "../define.ts";
import { BadRequest } from "../http/problem.ts";
import { FUNCTION_EXTENSION, PING_EVENT, RECONCILE_EVENT, SOURCE_POD_PREFIX, SYSTEM_NAMESPACE } from "../install.ts";
import type { Key } from "../kube/objects.ts";
import { quote } from "../model/names.ts";
import { isRecord } from "../model/values.ts";
import type { Job } from "../pass/pass.ts";
import type { Event } from "./decode.ts";
import { declaredKinds, NotMine, parseKey, rootKinds } from "./keys.ts";

/** All that is taken from an event: where to look. */
export type Hint =
  | { type: "changed"; key: Key }
  | { type: "reconcile" | "alarm"; jobs: Job[] }
  | { type: "sweep" }
  | { type: "source-restart" };

export const MAX_KEYS = 1000;
const OBJECT_EVENT = /^dev\.knative\.apiserver\.(ref|resource)\.(add|update|delete)$/;

export function hintOf({ type, attributes, data }: Event, fn: FunctionDef): Hint {
  const addressee = attributes[FUNCTION_EXTENSION] ?? fn.name;
  if (addressee !== fn.name) throw new NotMine(`the event is for ${quote(String(addressee))}, and this is ${fn.name}`);
  if (OBJECT_EVENT.test(type)) return objectHint(attributes, data, fn);
  if (type === RECONCILE_EVENT) return { type: "reconcile", jobs: parseJobs(data, fn) };
  if (type !== PING_EVENT) throw new NotMine(`unknown event type ${quote(type)}`);
  if (!isRecord(data) || data.kind === undefined) return { type: "sweep" };
  return { type: "alarm", jobs: [{ key: parseKey(data, rootKinds(fn)), causes: ["all"], alarm: true }] };
}

/** Knative names the object in extensions. A person with curl may give just the body. */
function objectHint(attributes: Record<string, unknown>, data: unknown, fn: FunctionDef): Hint {
  const body = isRecord(data) ? { ...data, ...(isRecord(data.metadata) && data.metadata) } : {};
  const object: Record<string, unknown> = attributes.kind ? { ...attributes, apiVersion: attributes.apiversion } : body;
  const isSourcePod =
    object.kind === "Pod" && object.namespace === SYSTEM_NAMESPACE && String(object.name).startsWith(SOURCE_POD_PREFIX);
  return isSourcePod ? { type: "source-restart" } : { type: "changed", key: parseKey(object, declaredKinds(fn)) };
}

function parseJobs(data: unknown, fn: FunctionDef): Job[] {
  if (!isRecord(data) || !Array.isArray(data.keys))
    throw new BadRequest(`the data of ${RECONCILE_EVENT} needs a list "keys"`);
  if (data.keys.length > MAX_KEYS) throw new BadRequest(`${RECONCILE_EVENT} carries at most ${MAX_KEYS} keys`, 413);
  const [roots, declared] = [rootKinds(fn), declaredKinds(fn)];
  const parseCause = (cause: unknown): Cause =>
    cause === "all" || cause === "resume" ? cause : parseKey(cause, declared);
  return data.keys.map((entry): Job => {
    const key = parseKey(entry, roots);
    return {
      key,
      causes: Array.isArray(entry.causes) ? entry.causes.map(parseCause) : ["all"],
      alarm: entry.alarm === true,
    };
  });
}
