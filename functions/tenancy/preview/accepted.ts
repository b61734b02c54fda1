import { type ObserveContext, patch, type Refusal, type Result, refusalsIn, util } from "lull";
import type { Obj } from "lull/kinds";
import type { Rendered } from "../release/render.ts";
import { mergeLive } from "../takeover/merge.ts";

/**
 * Tries an accepted change to an object of the operator's. The real apply removes the operator's fields, which the dry run
 * of one would not. So two merge patches stand in: one with the object as it runs, and one with the change.
 */
export async function tryAccepted(
  { kind, body }: Rendered,
  live: Obj,
  as: string,
  ctx: ObserveContext,
): Promise<{ before?: Obj; after?: Obj; refusal?: Refusal }> {
  const running = mergeLive(body, live, { varying: [], prefersChart: false }).body;
  // A workload's status changes all the time, and a dry run needs no precondition.
  const unconditional: object = { resourceVersion: undefined };
  const send = (each: object): Promise<Result> => ctx.dryRun({ ...patch(kind, live, each), ...unconditional, as });
  const results = await Promise.all([send(running), send(withRemovals(body, running))]);
  const [before, after] = results.map((result) => (result.outcome === "done" ? result.object : undefined));
  return { before, after, refusal: refusalsIn(results).at(-1) };
}

/** Adds a null for each field that only `old` has. */
function withRemovals(body: Record<string, unknown>, old: Record<string, unknown>): object {
  const entries = Object.entries(old).map(([key, was]) => {
    const value = util.getOwn(body, key);
    return [key, util.isRecord(value) && util.isRecord(was) ? withRemovals(value, was) : (value ?? null)];
  });
  return { ...body, ...Object.fromEntries(entries) };
}
