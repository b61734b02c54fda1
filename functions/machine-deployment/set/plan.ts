import { type Plan, type PlanContext, patch } from "lull";
import { HASH_LABEL, MachineSet } from "../api.ts";
import { claimFor } from "../machines/claim.ts";
import { movesFor, NO_LIMITS } from "../machines/moves.ts";
import { finalizersWithoutUpstream, machineOwnershipWrites } from "../machines/ownership.ts";
import { completePlan, prepare } from "../machines/plan.ts";
import { fillReplicas } from "../machines/replicas.ts";
import { setStateOf } from "../machines/state.ts";
import { statusOfSet } from "../machines/status.ts";
import type { Observed } from "../observe.ts";

/** Plans a set that no MachineDeployment controls. */
export function planSet(observed: Observed<MachineSet>, ctx: PlanContext): Plan<MachineSet> {
  const { root } = observed;
  const state = setStateOf(root, observed, ctx.now);
  const owner = { ...observed, states: [state] };
  const finalizers = finalizersWithoutUpstream(root);
  const cause = `the MachineSet has more Machines than its spec.replicas of ${state.size}`;
  const moves = movesFor([state], NO_LIMITS, () => cause);
  const work =
    prepare(owner, ctx.now, [
      finalizers ? [patch(MachineSet, root, { metadata: { finalizers } })] : [],
      machineOwnershipWrites(owner, ctx.now),
      root.spec.replicas === undefined ? [fillReplicas(root, state.live.length || undefined)] : [],
    ]) ?? claimFor(owner, moves, ctx);
  // A restored set that a MachineDeployment made may have a surplus on its way, which only that one's floor can judge.
  const openEnded = root.metadata.labels?.[HASH_LABEL] !== undefined;
  return { ...completePlan<MachineSet>(owner, work, statusOfSet(state, ctx.now), ctx), openEnded };
}
