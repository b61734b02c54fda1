import { Trigger } from "../../../shared/knative/kinds.ts";
import { Event } from "../../../shared/kube/kinds.ts";
import { groupBy } from "../../../shared/util/values.ts";
import type { ApiCall, Interceptor } from "../../proxy.ts";
import { callCounter, type Fault, isAmong, isBookkeeping, kindOfCall } from "../fault.ts";
import type { Run } from "../run.ts";
import type { FullScenario, FullStep } from "../scenario.ts";

/** Makes the step's chosen call go through this interceptor. */
export type Aim = (interceptor: Interceptor) => void;

export type Start = (run: Run) => (step: FullStep, aim: Aim) => Promise<unknown>;
/** The call is the `number`th, from 1, of the step's `total` of its kind. */
type Targets = (
  call: ApiCall,
  where: { step: FullStep; scenario: FullScenario; number: number; total: number },
) => boolean | undefined;

/**
 * A fault for each recorded call that it targets. Replay n hits the nth of every step, so that a scenario needs only as
 * many as its longest step has. A call is known by its kind and number, which outlasts a change of order.
 */
function atEach(name: string, start: Start, targets: Targets): Fault {
  return {
    name,
    replays(scenario, recording) {
      const callsOf = (step: FullStep): string[] => {
        const [calls, count] = [recording.get(step)?.calls ?? [], callCounter()];
        const alike = groupBy(calls, kindOfCall);
        return calls.flatMap((call) => {
          const [number, total] = [count(call), alike.get(kindOfCall(call))?.length ?? 0];
          return targets(call, { step, scenario, number, total }) ? [`${kindOfCall(call)} ${number}`] : [];
        });
      };
      const length = Math.max(...scenario.steps.map((step) => callsOf(step).length));
      return Array.from({ length }, (_, n) => ({
        name: `${name} ${n + 1} (${scenario.steps.map((step) => callsOf(step)[n] ?? "-").join(", ")})`,
        start(run) {
          const play = start(run);
          return (step) =>
            play(step, (interceptor) => {
              const [count, chosen] = [callCounter(), callsOf(step)[n]];
              run.interceptor = (call, forward) => {
                const isCurrent = call.replica === run.stage.replicas.current;
                if (!isCurrent || `${kindOfCall(call)} ${count(call)}` !== chosen) return forward();
                run.hits++;
                return interceptor(call, forward);
              };
            });
        },
      }));
    },
  };
}

export function atEachWrite(name: string, start: Start, applies: Targets = () => true): Fault {
  return atEach(name, start, (call, where) => {
    const { aimAt } = where.scenario;
    // The filter is written in the recording only, and an Event follows a write that is aimed at already.
    const isAimedAt = aimAt ? isAmong(aimAt, call) : !isAmong([Event, Trigger], call);
    return call.isWrite && isAimedAt && applies(call, where);
  });
}

/** The first of each kind, and one that is late enough to be made by a pass of a settled root. */
export function atEachKindOfRead(name: string, start: Start): Fault {
  return atEach(
    name,
    start,
    (call, { number, total }) => !call.isWrite && !isBookkeeping(call) && [1, Math.ceil(total * 0.7)].includes(number),
  );
}
