import jsonPatch, { type Operation } from "fast-json-patch";
import type { ObserveContext } from "../../../shared/api/context.ts";
import type { Write } from "../../../shared/api/writes.ts";
import type { Kind, Obj } from "../../../shared/kube/objects.ts";
import { type ShownWrite, showWrite } from "../../../shared/reconcile/describe.ts";
import { type Difference, differences, mergePatch } from "../../../shared/util/json.ts";
import { isRecord } from "../../../shared/util/values.ts";

/** A new object has its `body`, and a changed one its `changes`. */
export interface PlannedWrite extends ShownWrite {
  changes?: Difference[];
  /** Is set if the content is withheld, since it may be secret. */
  withheld?: boolean;
  /** Is set if a round after the first makes the write. */
  later?: boolean;
}

/** What the server keeps for itself, and the times and generations that every change of a condition brings along. */
const BOOKKEEPING =
  /^\/metadata\/(resourceVersion|generation|managedFields)|^\/status\/conditions\/\d+\/(lastTransitionTime|observedGeneration)$/;

export async function diffOf(write: Write, ctx: ObserveContext): Promise<PlannedWrite> {
  const { body, ...shown } = showWrite(write);
  if (write.op === "delete") return shown;
  if (!body) return { ...shown, withheld: true };
  const whole = { ...write.kind, metadataOnly: false } as Kind;
  const before = write.op === "create" ? undefined : await ctx.read.get(whole, write.at);
  if (!before) return { ...shown, body };
  const changes = differences(before, await outcomeOf(write, body, before, ctx));
  return { ...shown, changes: changes.filter(({ path }) => !BOOKKEEPING.test(path)) };
}

async function outcomeOf(write: Write, body: object, before: Obj, ctx: ObserveContext): Promise<unknown> {
  if (write.op === "status") return { ...before, status: withoutTimes(body) };
  if (Array.isArray(body)) return jsonPatch.applyPatch(before, body as Operation[], false, false).newDocument;
  if (write.op !== "apply") return mergePatch(before, body);
  // Only the server knows which fields an apply takes away. A user who may only read gets the nearest guess.
  const tried = await ctx.dryRun(write).catch(() => undefined);
  return tried?.outcome === "done" ? tried.object : mergePatch(before, body);
}

/** A new condition's time is that of the real pass. */
function withoutTimes(status: object): object {
  if (!isRecord(status) || !Array.isArray(status.conditions)) return status;
  return { ...status, conditions: status.conditions.map((each) => mergePatch(each, { lastTransitionTime: null })) };
}
