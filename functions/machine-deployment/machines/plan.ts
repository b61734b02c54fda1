import { type Plan, type PlanContext, type StatusOf, util, type Write } from "lull";
import type { Owner } from "../api.ts";
import type { Work } from "./claim.ts";
import { mismatchStatusOf, mustRecordRelease } from "./mismatches.ts";
import { disownReplicas } from "./replicas.ts";
import type { OwnerState } from "./state.ts";
import { failureOf } from "./status.ts";

/** Gives the first of these steps that has writes. Each changes what is counted, so it takes a round of its own. */
export function prepare(owner: OwnerState, now: Date, steps: Write[][]): Work | undefined {
  const claim = owner.root.status?.claim;
  if (mustRecordRelease(owner, now)) return { claim, statusFirst: true, writes: [] };
  const writes = steps.find((step) => step.length > 0);
  return writes && { claim, writes };
}

/** Adds to a round's work and status the parts that a MachineDeployment and a MachineSet have in common. */
export function completePlan<T extends Owner>(
  owner: OwnerState,
  work: Work,
  status: StatusOf<T>,
  ctx: PlanContext,
): Plan<T> {
  const failure = work.failure ?? failureOf(owner, ctx.results);
  const conditions = failure ? [...status.conditions, failure] : status.conditions;
  // No event tells that minReadySeconds have passed.
  const availableAt = owner.states.flatMap(({ live }) => live.map((each) => each.availableAt));
  return {
    writes: isIdle(work) ? disownReplicas(owner.root) : work.writes,
    status: { ...status, ...mismatchStatusOf(owner, ctx.now), claim: work.claim, conditions },
    statusFirst: work.statusFirst,
    wakeAt: util.earliest([work.wakeAt, ...availableAt]),
  };
}

export function isIdle({ writes, statusFirst }: Work): boolean {
  return writes.length === 0 && !statusFirst;
}
