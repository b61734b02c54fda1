import type { ObserveContext } from "../api/context.ts";
import { isApi, isSingleton } from "../api/crd.ts";
import { asStored } from "../api/labelled.ts";
import type { Plan } from "../api/plan.ts";
import type { Root } from "../api/root.ts";
import { PASS_MIB } from "../api/settings.ts";
import { setStatus, type Write } from "../api/writes.ts";
import {
  condition,
  conditionOf,
  keptStatus,
  notReady,
  PAUSED_KEY,
  stableMessage,
  stalled,
  withCondition,
} from "../kube/conditions.ts";
import type { Obj } from "../kube/objects.ts";
import { earliest } from "../util/values.ts";
import { type ReadBudget, TooLarge } from "./budget.ts";
import { addFinalizer, isCrdTerminating, removeFinalizer } from "./finalizer.ts";
import { heldForRestore, markWrite, restoreWaitOf } from "./restore.ts";
import { isWellFormed, type Stage, stageOf } from "./stage.ts";
import { completeStatus } from "./status.ts";
import { withinSelection } from "./unselected.ts";

/** What one round of a pass does. It is the root's plan, with all that the runtime adds to it. */
export interface Round extends Omit<Plan, "status" | "statusFirst" | "finalized" | "polls" | "rollout" | "openEnded"> {
  stage: Stage;
  /** Adds the root's finalizer. A round that has this does nothing else. */
  addFinalizer?: Write;
  /** Stores the status before the writes. */
  statusFirst?: Write;
  /** Removes the finalizers, once the writes are done. */
  removeFinalizer?: Write;
  /** Annotates the root with its identity, if this round is the last. */
  mark?: Write;
  /** The status to store if this round is the last. */
  status?: object;
  /** The next round's `previous`. */
  seen?: ObserveContext["previous"];
}

export interface RoundContext extends ObserveContext {
  now(): Date;
  /** Counts what `read` keeps. A command has none. */
  budget?: ReadBudget;
}

/** Observes and plans one round. It writes nothing, so a pass, a dry run and `lull plan` all call it. */
export async function planRound(def: Root, root: Obj, ctx: RoundContext): Promise<Round> {
  const stage = await stageOf(def, root, ctx.settings);
  const adding = isWellFormed(stage) && addFinalizer(def, root);
  if (adding) return { stage, writes: [], addFinalizer: adding };

  const finish = (planned: Plan, now: Date): Round => {
    const restoreWait = stage.is === "live" ? restoreWaitOf(root, ctx.settings, now) : undefined;
    const allowed = restoreWait ? heldForRestore(root, planned, restoreWait) : planned;
    const { status, retryAt } = completeStatus(def, root, allowed, { now, results: ctx.results });
    const { statusFirst, finalized, openEnded, polls: _polls, rollout: _rollout, ...plan } = allowed;
    const isRestoring = restoreWait && (openEnded || conditionOf({ status }, "Ready")?.status !== "True");
    return {
      ...plan,
      stage,
      mark: stage.is === "live" && !isRestoring ? markWrite(def, root) : undefined,
      status,
      statusFirst: statusFirst && status ? setStatus(def.kind, root, status) : undefined,
      removeFinalizer: finalized && stage.is === "terminating" ? removeFinalizer(def, root) : undefined,
      wakeAt: earliest([plan.wakeAt, retryAt, isRestoring ? restoreWait : undefined]),
    };
  };
  const observeAndPlan = async (planner: Root["plan"]): Promise<Round> => {
    const observe = (): Promise<unknown> => def.observe(asStored(root), ctx);
    let observed: unknown;
    try {
      observed = await (ctx.budget?.round(observe) ?? observe());
    } catch (error) {
      if (!(error instanceof TooLarge) || isSingleton(def.kind)) throw error;
      const cure = `Nothing is changed until there is less, or ${PASS_MIB.name} is raised`;
      const tooLarge = stableMessage(notReady("TooLarge", `${error.message}. ${cure}`));
      return { stage, writes: [], status: withCondition(root, tooLarge, ctx.now()) };
    }
    const now = ctx.now();
    const plan = await withinSelection(def, root, planner(observed, { now, results: ctx.results }), ctx);
    return { ...finish(plan, now), seen: { observed, plan } };
  };

  switch (stage.is) {
    case "delegated":
    case "unselected":
      return { stage, writes: [] };
    case "paused": {
      const paused = condition("Paused", true, "Paused", `Remove ${PAUSED_KEY} to resume`);
      return { stage, writes: [], status: withCondition(root, paused, ctx.now()) };
    }
    case "invalid": {
      const { reason = "InvalidSpec", status, plan } = (!stage.malformed && def.invalid) || {};
      const reported = (planned: Plan): Plan => {
        const { conditions = [], ...fields } = { ...status?.(asStored(root), stage.errors), ...planned.status };
        const all = [stalled(reason, stage.errors.join("; ")), ...conditions.filter(({ type }) => type !== "Ready")];
        return { ...planned, status: { ...keptStatus(root as { status?: object }), ...fields, conditions: all } };
      };
      return plan ? observeAndPlan((...args) => reported(plan(...args))) : finish(reported({ writes: [] }), ctx.now());
    }
    case "terminating": {
      const [removing, cleanUp] = [removeFinalizer(def, root), def.finalizer?.plan];
      const needsCleanUp = removing && cleanUp && !(isApi(def.kind) && (await isCrdTerminating(ctx.read, def.kind)));
      return needsCleanUp ? observeAndPlan(cleanUp) : { stage, writes: [], removeFinalizer: removing };
    }
    case "live":
      return observeAndPlan(def.plan);
  }
}

/** Plans the first round as `planRound` does. If that only adds the finalizer, the round after it is included. */
export async function planFirstRound(def: Root, root: Obj, ctx: RoundContext): Promise<Round> {
  const round = await planRound(def, root, ctx);
  return round.addFinalizer ? { ...round, ...(await planRound({ ...def, finalizer: undefined }, root, ctx)) } : round;
}
