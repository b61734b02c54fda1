import { type Plan, type PlanContext, refusalsIn, util, type Write } from "lull";
import { isPaused } from "lull/kinds";
import type { MachineDeployment, MachineSet } from "../api.ts";
import { claimFor, openUntil, type Work } from "../machines/claim.ts";
import { originalOfSet } from "../machines/copies.ts";
import { type Moves, movesFor } from "../machines/moves.ts";
import { machineOwnershipWrites } from "../machines/ownership.ts";
import { completePlan, isIdle, prepare } from "../machines/plan.ts";
import { fillReplicas } from "../machines/replicas.ts";
import { countOf, type SetState } from "../machines/state.ts";
import { NAMES_TAKEN } from "../machines/status.ts";
import type { ObservedDeployment } from "../observe.ts";
import { annotationConditions } from "./annotations.ts";
import { type Healing, healingOf, recordOf } from "./healing.ts";
import { historyWrites, rollbackWrites, stampWrites } from "./revisions.ts";
import { rolloutOf } from "./rollout.ts";
import { createSet, freeHash, isAdoptable, setOwnershipWrites, setStatusWrites, updateSet } from "./sets.ts";
import { NEW_SET, nextSizes, presentSizeOf, setCountsOf } from "./sizes.ts";
import { type DeploymentState, deploymentStateOf } from "./state.ts";
import { isComplete, statusOf } from "./status.ts";

export function planDeployment(observed: ObservedDeployment, ctx: PlanContext): Plan<MachineDeployment> {
  const { root } = observed;
  const deployment = deploymentStateOf(observed, ctx.now);
  const healing = healingOf(deployment, ctx.now);
  const work =
    waitForSets(deployment, ctx.now) ??
    prepare(deployment, ctx.now, [
      setOwnershipWrites(deployment, ctx.now),
      machineOwnershipWrites(deployment, ctx.now),
      root.spec.replicas === undefined ? [fillReplicas(root, presentSizeOf(deployment))] : [],
      rollbackWrites(deployment),
    ]) ??
    roll(deployment, healing, ctx);
  const [counted, deadline] = statusOf(deployment, ctx.now);
  const status = {
    ...counted,
    awaitingNodes: counted.awaitingNodes || healing.awaitsNodes,
    healing: recordOf(healing, work.claim, ctx.now),
    conditions: [...counted.conditions, ...healing.conditions, ...annotationConditions(root)],
  };
  const plan = completePlan<MachineDeployment>(deployment, work, status, ctx);
  // The sets' statuses wait until the work is done or stuck, since the next round would only overwrite them.
  const statuses = isIdle(work) || refusalsIn(ctx.results).length > 0 ? setStatusWrites(deployment, ctx.now) : [];
  const rollout = rolloutOf(deployment, plan.status?.conditions ?? [], ctx.results);
  return {
    ...plan,
    writes: [...plan.writes, ...statuses],
    rollout,
    wakeAt: util.earliest([plan.wakeAt, deadline, healing.wakeAt]),
  };
}

/** Waits for the sets that are too busy to adopt, or paused. Going on without one would build its Machines twice. */
function waitForSets(deployment: DeploymentState, now: Date): Work | undefined {
  const { root, sets } = deployment;
  const busyUntil = ({ status }: MachineSet): Date | undefined => openUntil(status?.claim, now);
  const awaited = sets.filter(
    (set) => isAdoptable(deployment, set, now) && !originalOfSet(set, root, sets) && (isPaused(set) || busyUntil(set)),
  );
  if (awaited.length === 0) return undefined;
  return { writes: [], claim: root.status?.claim, wakeAt: util.earliest(awaited.map(busyUntil)) };
}

/** Resizes the sets, and then creates and deletes Machines to match. */
function roll(deployment: DeploymentState, { removal }: Healing, ctx: PlanContext): Work {
  const { root, strategy, current, strays } = deployment;
  const claim = root.status?.claim;
  const needsSet = !current && !strategy.paused;
  const hash = needsSet ? freeHash(deployment) : undefined;
  if (needsSet && !hash) return { writes: [], claim, failure: NAMES_TAKEN };
  const counts = deployment.states.map((state) => setCountsOf(state, state === current));
  const sizes = nextSizes(needsSet ? [...counts, NEW_SET] : counts, { ...strategy, strays: strays.length });
  const states = deployment.states.map((state, i) => ({ ...state, size: sizes[i] ?? state.size }));

  // These writes share a sequence, so no old set shrinks if the new one is refused.
  const created = hash ? createSet(deployment, hash, sizes.at(-1) ?? 0) : [];
  const updates = withoutHeld(
    states.flatMap((state) => updateSet(deployment, state)),
    ctx,
  );
  const stamps = withoutHeld(stampWrites(deployment), ctx);
  // Machines wait for the next round, since each needs its set's uid, and a claim needs the root's next version.
  if (needsSet || stamps.length > 0) return { writes: [...created, ...updates, ...stamps], claim };

  const { create, remove } = movesWithinBounds(deployment, states);
  // A dead Machine goes only while no other does.
  const work = claimFor(deployment, { create, remove: removal && remove.length === 0 ? [removal] : remove }, ctx);
  const atRest = updates.length === 0 && !work.claim && isComplete(deployment);
  return { ...work, writes: [...(atRest ? historyWrites(deployment) : updates), ...work.writes] };
}

/** Leaves out the patches that this pass has already held back in a fight, so that no Machine waits behind them. */
function withoutHeld(writes: Write[], { results }: PlanContext): Write[] {
  const held = refusalsIn(results).filter(({ fight }) => fight);
  const contentOf = (write: Write): unknown => [write.at, write.op === "patch" && write.body];
  return writes.filter((write) => !held.some((each) => util.sameJson(contentOf(each.write), contentOf(write))));
}

/** Chooses the Machines to create and delete. It enforces the bounds, whatever the sizes of the `resized` sets say. */
function movesWithinBounds({ strategy, current, strays, oldCount }: DeploymentState, resized: SetState[]): Moves {
  const { type, paused, replicas, ceiling, floor, deletePolicy } = strategy;
  const isCurrent = ({ set }: { set: MachineSet }): boolean => set === current?.set;
  const limits = {
    room: ceiling - util.sumOf(resized, countOf) - strays.length,
    slack: util.sumOf(resized, ({ available }) => available) - floor,
    deletePolicy,
  };
  const isRolling = type !== "OnDelete" && !paused;
  const causeOf = ({ set, size }: SetState): string =>
    isRolling && !isCurrent({ set })
      ? `MachineSet ${set.metadata.name} has an old template, and the ${type} to ${replicas} replicas shrinks it to ${size}`
      : `spec.replicas is ${replicas}, which shrinks MachineSet ${set.metadata.name} to ${size}`;
  const currentFirst = [...resized.filter(isCurrent), ...resized.filter((state) => !isCurrent(state))];
  const { create, remove } = movesFor(currentFirst, limits, causeOf);
  const mustWait = type === "Recreate" && oldCount > 0;
  return { create: create.filter((each) => !(mustWait && isCurrent(each))), remove };
}
