import type { Frozen } from "../replicas.ts";
import type { Run } from "../run.ts";
import type { FullStep } from "../scenario.ts";
import { type Aim, atEachKindOfRead, atEachWrite, type Start } from "./aim.ts";

/** Plays a step until its call is reached and the process is frozen, or, if `toTheEnd`, until another has finished it. */
export async function stallIn(run: Run, step: FullStep, aim: Aim, toTheEnd: boolean): Promise<Frozen | undefined> {
  let frozen: Frozen | undefined;
  aim((call, forward) =>
    run.freezeAt(call, forward, (each) => {
      each.mustRest = toTheEnd;
      frozen = each;
    }),
  );
  await run.act(step);
  await run.settle(step, () => !toTheEnd && frozen !== undefined);
  run.endFaults();
  return frozen;
}

/** The frozen process goes on only after the next step has settled. */
function stalling(overtaken: boolean): Start {
  return (run: Run) => {
    let earlier: Frozen | undefined;
    return async (step: FullStep, aim: Aim) => {
      const frozen = await stallIn(run, step, aim, !overtaken);
      const isLast = step === run.scenario.steps.at(-1);
      for (const each of [earlier, isLast && frozen]) if (each) await run.thaw(each);
      earlier = frozen;
      if (!overtaken || !frozen) await run.finish(step);
    };
  };
}

export const stalled = atEachWrite("stalled", stalling(false));

/** The pass goes on with a root from before the stall, and with children from after it. */
export const stalledReading = atEachKindOfRead("reading stalled", stalling(false));

/** As `stalled`, but the next step comes at once, so that the other process never makes the stalled write itself. */
export const overtaken = atEachWrite("overtaken", stalling(true), (_, { step }) => step.overtakable);
