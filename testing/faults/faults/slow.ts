import { setTimeout as sleep } from "node:timers/promises";
import { START_WRITES_MS } from "../../../shared/reconcile/timing.ts";
import { type ApiCall, hasLanded } from "../../proxy.ts";
import { type Fault, isBookkeeping, isToChild } from "../fault.ts";
import type { Run } from "../run.ts";
import type { FullStep } from "../scenario.ts";

/** The server is slowest for this long: past a pass's deadline, but not until the pass is aborted. */
const SPELL_MS = START_WRITES_MS + 1000;
/** A write times out after 10 s. */
const IN_SPELL_MS = { write: 8000, read: 500 };
const OTHERWISE_MS = { write: 40, read: 10 };

/** Every call is delayed. In the step with the most writes, the delays are long enough to cut a pass. */
export const slow: Fault = {
  name: "slow",
  unsampled: true,
  replays(scenario, recording) {
    const callsOf = (step: FullStep): ApiCall[] => recording.get(step)?.calls ?? [];
    const writesOf = (step: FullStep): number =>
      callsOf(step).filter((call) => hasLanded(call) && !isBookkeeping(call)).length;
    const [longest] = scenario.steps.toSorted((a, b) => writesOf(b) - writesOf(a));
    const toChildren = (calls: ApiCall[]): number =>
      calls.filter((call) => hasLanded(call) && isToChild(call, scenario)).length;
    const start = (run: Run) => async (step: FullStep) => {
      const from = run.cluster.proxy.calls.length;
      await playSlowly(run, step, step === longest ? SPELL_MS : 0);
      const [sent, needed] = [toChildren(run.cluster.proxy.calls.slice(from)), toChildren(callsOf(step))];
      if (sent > needed * 1.2 + 3) throw new Error(`it repeated its work: ${sent} writes to children, not ${needed}`);
    };
    return [{ name: "slow", start }];
  },
};

/** Each pass that is cut counts as a hit. */
async function playSlowly(run: Run, step: FullStep, spellMs: number): Promise<void> {
  const { cluster, scenario } = run;
  const inSpell = { ...IN_SPELL_MS, ...scenario.delaysMs };
  const from = cluster.passes().length;
  let endsAt: number | undefined;
  run.interceptor = async ({ isWrite }, forward) => {
    endsAt ??= Date.now() + spellMs;
    const which = isWrite ? "write" : "read";
    await sleep(Math.max(OTHERWISE_MS[which], Math.min(inSpell[which], endsAt - Date.now())));
    return forward();
  };
  await run.act(step);
  await run.settle(step, () => endsAt !== undefined && Date.now() > endsAt);
  await run.finish(step);
  const passes = cluster.passes().slice(from);
  run.hits += passes.filter(({ outcome, ms }) => outcome !== "done" && Number(ms) >= START_WRITES_MS).length;
}
