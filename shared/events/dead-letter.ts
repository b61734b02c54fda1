import { isFixed } from "../api.ts";
import { messageOf } from "../kube/errors.ts";
import { metadataOf } from "../kube/kinds.ts";
import { type Key, keyText, uniqueKeys } from "../kube/objects.ts";
import { recordEvent } from "../pass/record.ts";
import { type Runtime, rootNamed } from "../runtime.ts";
import type { Event } from "./decode.ts";
import { type Hint, hintOf } from "./hints.ts";

const MAX_ROOTS = 10;
const MESSAGE =
  "The broker gave up on an event for this object. The next sweep tries again; see the Reconciled condition.";

/** Takes note of an event that the broker gave up on. It never fails, since nothing comes after a dead letter. */
export async function noteDeadLetter(runtime: Runtime, event: Event): Promise<void> {
  const { fn, log, metrics, read } = runtime;
  metrics.deadLetters.inc();
  const fields = { event: event.id, code: Number(event.attributes.knativeerrorcode) || undefined };
  try {
    const keys = (await rootsOf(runtime, hintOf(event, fn))).slice(0, MAX_ROOTS);
    for (const key of keys) {
      const { kind } = rootNamed(fn, key.kind);
      const root = isFixed(kind) ? undefined : await read.find(metadataOf(kind), key);
      if (root) await recordEvent(runtime, root, { type: "Warning", reason: "DeadLetter", message: MESSAGE });
    }
    log.error({ ...fields, roots: keys.map(keyText) }, "dead letter");
  } catch (error) {
    log.error({ ...fields, error: messageOf(error) }, "dead letter");
  }
}

async function rootsOf({ fn, read }: Runtime, hint: Hint): Promise<Key[]> {
  if (hint.type !== "changed") return "jobs" in hint ? hint.jobs.map(({ key }) => key) : [];
  const { key } = hint;
  if (fn.roots.some(({ kind }) => kind.kind === key.kind)) return [key];
  const mappings = (fn.members ?? []).filter(({ kinds }) => kinds.some(({ kind }) => kind === key.kind));
  return uniqueKeys((await Promise.all(mappings.map((members) => members.toRoots([key], read)))).flat());
}
