import { controllerOf, isTerminating, matches, sumOf } from "../../../shared/index.ts";
import { DESIRED_REPLICAS, HASH_LABEL } from "../api.ts";
import { countOf } from "../machines/pool.ts";
import type { ObservedDeployment } from "../observe.ts";
import type { Fleet } from "./fleet.ts";
import { numberAt } from "./revisions.ts";
import { freeHash } from "./sets.ts";

/** The replicas that a MachineDeployment's children were sized for. Undefined if it has no children. */
export function presentSizeOf(observed: ObservedDeployment, { pools }: Fleet): number | undefined {
  if (pools.length === 0) return orphanCountOf(observed) || undefined;
  const active = pools.filter((pool) => pool.size > 0 || countOf(pool) > 0);
  const total = sumOf(active, ({ size }) => size);
  if (active.length === 1 && total > 0) return total;
  // During a rollout the sizes add up to more than replicas, or under Recreate to none.
  const recorded = active.flatMap(({ set }) => numberAt(set, DESIRED_REPLICAS) ?? []);
  return recorded.length > 0 ? Math.max(...recorded) : total;
}

/** How many Machines the set that is about to be created will adopt. */
function orphanCountOf(observed: ObservedDeployment): number {
  const hash = freeHash(observed);
  return observed.machines
    .filter((machine) => !controllerOf(machine) && !isTerminating(machine))
    .filter(({ metadata: { labels } }) => labels?.[HASH_LABEL] === hash && matches(observed.root.spec.selector, labels))
    .length;
}
