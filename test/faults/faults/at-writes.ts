import { Event, isTerminating, type Kind, Node, type Obj, placeOf } from "../../../shared/index.ts";
import { Trigger } from "../../../shared/kube/knative.ts";
import { collectionPath } from "../../../shared/kube/paths.ts";
import type { ApiCall, Interceptor } from "../../support/proxy.ts";
import { callCounter, type Fault, kindOfCall } from "../fault.ts";
import type { Frozen } from "../replicas.ts";
import type { Run } from "../run.ts";
import type { Scenario, Step } from "../scenario.ts";
import { isRoot } from "../state.ts";

/** Makes the step's chosen write go through this interceptor. */
type Aim = (interceptor: Interceptor) => void;

const isAmong = (kinds: Kind<unknown>[], { resource }: ApiCall) => kinds.some(({ plural }) => plural === resource);

/**
 * A fault for each recorded write. Replay n hits the nth write of every step, so that a scenario needs only as many
 * as its longest step has writes. A write is known by its kind and number, which outlasts a change of order.
 */
function atEachWrite(
  name: string,
  start: (run: Run) => (step: Step, aim: Aim) => Promise<unknown>,
  applies: (call: ApiCall, step: Step, scenario: Scenario) => boolean | undefined = () => true,
): Fault {
  return {
    name,
    replays(scenario, recording) {
      // The filter is written in the recording only, and an Event follows a write that is aimed at already.
      const isTarget = (call: ApiCall) =>
        call.isWrite && (scenario.aimAt ? isAmong(scenario.aimAt, call) : !isAmong([Event, Trigger], call));
      const namer = () => {
        const count = callCounter();
        return (call: ApiCall) => `${kindOfCall(call)} ${count(call)}`;
      };
      const writesOf = (step: Step) =>
        (recording.get(step)?.calls ?? [])
          .filter((call) => isTarget(call) && applies(call, step, scenario))
          .map(namer());
      const length = Math.max(...scenario.steps.map((step) => writesOf(step).length));
      return Array.from({ length }, (_, n) => ({
        name: `${name} ${n + 1} (${scenario.steps.map((step) => writesOf(step)[n] ?? "-").join(", ")})`,
        start(run) {
          const play = start(run);
          return (step) =>
            play(step, (interceptor) => {
              const nameOf = namer();
              run.interceptor = (call, forward) => {
                const isCurrent = call.replica === run.stage.replicas.current;
                if (!isCurrent || !isTarget(call) || nameOf(call) !== writesOf(step)[n]) return forward();
                run.hits++;
                return interceptor(call, forward);
              };
            });
        },
      }));
    },
  };
}

export const killed = atEachWrite("killed", (run) => (step, aim) => {
  aim(async (call, forward) => {
    await forward();
    await run.cluster.kill(call.from, call.replica);
    return undefined;
  });
  return run.play(step);
});

export const answerLost = atEachWrite("answer lost", (run) => (step, aim) => {
  aim((_, forward) => forward().then(() => undefined));
  return run.play(step);
});

/** Plays a step until its write is reached and the process is frozen, or, if `toTheEnd`, until another has finished it. */
async function stallIn(run: Run, step: Step, aim: Aim, toTheEnd: boolean) {
  let frozen: Frozen | undefined;
  aim((call, forward) =>
    run.freezeAt(call, forward, (each) => {
      frozen = each;
    }),
  );
  await run.act(step);
  await run.settle(step, () => !toTheEnd && frozen !== undefined);
  run.endFaults();
  return frozen;
}

/** The frozen process goes on only after the next step has settled. */
function stalling(overtaken: boolean) {
  return (run: Run) => {
    let earlier: Frozen | undefined;
    return async (step: Step, aim: Aim) => {
      const frozen = await stallIn(run, step, aim, !overtaken);
      const isLast = step === run.scenario.steps.at(-1);
      for (const each of [earlier, isLast && frozen]) if (each) await run.thaw(each);
      earlier = frozen;
      if (!overtaken || !frozen) await run.finish(step);
    };
  };
}

export const stalled = atEachWrite("stalled", stalling(false));

/** As `stalled`, but the next step comes at once, so that the other process never makes the stalled write itself. */
export const overtaken = atEachWrite("overtaken", stalling(true), (_, step) => step.overtakable);

export const rootRecreated = atEachWrite(
  "root re-created",
  (run) => async (step, aim) => {
    const frozen = await stallIn(run, step, aim, false);
    if (frozen) {
      const roots = (step.apply as Obj[]).filter((object) => isRoot(object, run.scenario));
      for (const root of roots.toReversed()) await erase(run, root);
      await run.act(step);
      await run.thaw(frozen);
    }
    await run.finish(step);
  },
  (_, step) => step.repeatable,
);

export const childRecreated = atEachWrite(
  "child re-created",
  (run) => (step, aim) => {
    aim(async (call, forward) => {
      const child = await run.targetOf(call);
      if (child && !isTerminating(child)) await swapForCopy(run, child);
      return run.sendLate(call, child, forward);
    });
    return run.play(step);
  },
  (call, _, { children = [] }) => call.name !== undefined && isAmong(children, call),
);

/** Deletes an object, and waits until its finalizers have let go. */
async function erase({ cluster, stage }: Run, object: Obj, options?: object) {
  const [kind, at] = [stage.kindOf(object), placeOf(object)];
  const uid = (await cluster.find(kind, at))?.metadata.uid;
  await cluster.delete(kind, at, options);
  await cluster.until(`${at.name} to go`, async () => !uid || (await cluster.find(kind, at))?.metadata.uid !== uid);
}

async function swapForCopy(run: Run, child: Obj) {
  const { name, namespace, labels, annotations, ownerReferences } = child.metadata;
  const metadata = { name, namespace, labels, annotations, ownerReferences };
  const body = { ...child, metadata, status: child.kind === Node.kind ? child.status : undefined };
  await erase(run, child, { propagationPolicy: "Orphan" });
  await run.cluster.dev.plane.admin
    .call({ method: "POST", path: collectionPath(run.stage.kindOf(child), namespace), body })
    .catch((error) => {
      // Another pass has made it again first.
      if (error.code !== 409) throw error;
    });
}
