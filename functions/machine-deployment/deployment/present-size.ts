import { controllerOf, isTerminating, matches, sumOf } from "../../../shared/index.ts";
import { DESIRED_REPLICAS, HASH_LABEL } from "../api.ts";
import { countOf } from "../machines/state.ts";
import { numberAt } from "./revisions.ts";
import { freeHash } from "./sets.ts";
import type { DeploymentState } from "./state.ts";

/** Gives the replicas that a MachineDeployment's children were sized for, or undefined if it has no children. */
export function presentSizeOf(deployment: DeploymentState): number | undefined {
  if (deployment.states.length === 0) return orphanCountOf(deployment) || undefined;
  const active = deployment.states.filter((state) => state.size > 0 || countOf(state) > 0);
  const total = sumOf(active, ({ size }) => size);
  if (active.length === 1 && total > 0) return total;
  // During a rollout the sizes add up to more than replicas, or to 0 under Recreate.
  const recorded = active.flatMap(({ set }) => numberAt(set, DESIRED_REPLICAS) ?? []);
  return recorded.length > 0 ? Math.max(...recorded) : total;
}

/** Counts the Machines that the set that is about to be created will adopt. */
function orphanCountOf(deployment: DeploymentState): number {
  const hash = freeHash(deployment);
  return deployment.machines
    .filter((machine) => !controllerOf(machine) && !isTerminating(machine))
    .filter(
      ({ metadata: { labels } }) => labels?.[HASH_LABEL] === hash && matches(deployment.root.spec.selector, labels),
    ).length;
}
