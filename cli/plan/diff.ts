import jsonPatch, { type Operation } from "fast-json-patch";
import type { Kind, Obj } from "../../shared/kube/objects.ts";
import type { Reader } from "../../shared/kube/reader.ts";
import { type Difference, differences } from "../../shared/model/differences.ts";
import { isRecord } from "../../shared/model/values.ts";
import type { Write } from "../../shared/model/writes.ts";
import { type ShownWrite, showWrite } from "../../shared/pass/describe.ts";
import { merged } from "./json.ts";

/** A new object has its `body`, and a changed one its `changes`. */
export interface PlannedWrite extends ShownWrite {
  changes?: Difference[];
  /** Its content may be secret. */
  withheld?: boolean;
  /** A round after the first makes it. */
  later?: boolean;
}

/** What the server keeps for itself, and the times and generations that every change of a condition brings along. */
const BOOKKEEPING =
  /^\/metadata\/(resourceVersion|generation|managedFields)|^\/status\/conditions\/\d+\/(lastTransitionTime|observedGeneration)$/;

export async function diffOf(write: Write, read: Reader): Promise<PlannedWrite> {
  const { body, ...shown } = showWrite(write);
  if (write.op === "delete") return shown;
  if (!body) return { ...shown, withheld: true };
  const whole = { ...write.kind, metadataOnly: false } as Kind;
  const before = write.op === "create" ? undefined : await read.find(whole, write.at);
  if (!before) return { ...shown, body };
  const changes = differences(before, await outcomeOf(write, body, before, read));
  return { ...shown, changes: changes.filter(({ path }) => !BOOKKEEPING.test(path)) };
}

async function outcomeOf(write: Write, body: object, before: Obj, read: Reader): Promise<unknown> {
  if (write.op === "status") return { ...before, status: withoutTimes(body) };
  if (Array.isArray(body)) return jsonPatch.applyPatch(before, body as Operation[], false, false).newDocument;
  if (write.op !== "apply") return merged(before, body);
  // Only the server knows which fields an apply takes away. A user who may only read gets the nearest guess.
  const rehearsed = await read.rehearse(write).catch(() => undefined);
  return rehearsed?.outcome === "done" ? rehearsed.object : merged(before, body);
}

/** A new condition's time is that of the real pass. */
function withoutTimes(status: object): object {
  if (!isRecord(status) || !Array.isArray(status.conditions)) return status;
  return { ...status, conditions: status.conditions.map((each) => merged(each, { lastTransitionTime: null })) };
}
