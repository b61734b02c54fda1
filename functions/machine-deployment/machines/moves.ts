import { compareText } from "../../../shared/index.ts";
import { DELETE_MARK, type DeletePolicy, type Machine, type MachineSet } from "../api.ts";
import { isMarked, type LiveMachine, type Pool } from "./pool.ts";

/** What would bring each pool to its size. Nothing is done until a claim holds it. */
export interface Moves {
  create: { set: MachineSet; count: number }[];
  remove: Removal[];
}

export interface Removal {
  machine: Machine;
  reason: string;
}

/** Says what in the spec makes a pool smaller than its Machines, as the first part of a delete's reason. */
export type CauseOf = (pool: Pool) => string;

export interface Limits {
  /** How many more Machines may exist. */
  room: number;
  /** How many available Machines may be deleted. */
  slack: number;
  /** In place of each set's own. */
  deletePolicy?: DeletePolicy;
}

export const NO_LIMITS: Limits = { room: Number.POSITIVE_INFINITY, slack: Number.POSITIVE_INFINITY };

/** Earlier pools are served first. */
export function movesFor(pools: Pool[], limits: Limits, causeOf: CauseOf): Moves {
  return { create: creations(pools, limits), remove: deletions(pools, limits, causeOf) };
}

function creations(pools: Pool[], { room }: Limits): Moves["create"] {
  return pools.flatMap(({ set, size, live, held }) => {
    const count = Math.min(size - live.length, room);
    if (count <= 0 || held.length > 0) return [];
    room -= count;
    return [{ set, count }];
  });
}

function deletions(pools: Pool[], { slack, deletePolicy }: Limits, causeOf: CauseOf): Removal[] {
  const crowded = pools
    .filter(({ size, live }) => live.length > size)
    .map((pool) => {
      const policy = deletePolicy ?? pool.set.spec.deletePolicy ?? "Random";
      return { pool, policy, surplus: pool.live.length - pool.size, queue: pool.live.toSorted(deleteOrder(policy)) };
    });
  // Marked Machines go whatever the slack, so they are the first to use it up, in whichever set they are.
  slack -= crowded
    .flatMap(({ surplus, queue }) => queue.slice(0, surplus))
    .filter((each) => each.available && isMarked(each)).length;

  return crowded.flatMap(({ pool, policy, surplus, queue }) => {
    const chosen: Removal[] = [];
    for (const each of queue) {
      if (chosen.length === surplus) break;
      const needsSlack = each.available && !isMarked(each);
      if (needsSlack && slack <= 0) continue;
      if (needsSlack) slack--;
      const choice = CHOICES[rankOf(each)] ?? `is next by the delete policy ${policy}`;
      chosen.push({ machine: each.machine, reason: `${causeOf(pool)}; this Machine ${choice}` });
    }
    return chosen;
  });
}

/** Why a Machine goes before others, by its rank. */
const CHOICES = [`is marked with ${DELETE_MARK}`, "reports an error", "is not ready", "is not available yet"];

function rankOf(each: LiveMachine): number {
  const { errorReason, errorMessage } = each.machine.status ?? {};
  return [isMarked(each), errorReason || errorMessage, !each.ready, !each.available, true].findIndex(Boolean);
}

/** `Random` goes by uid, so that every pass chooses alike. */
function deleteOrder(policy: DeletePolicy): (a: LiveMachine, b: LiveMachine) => number {
  const direction = { Random: 0, Oldest: 1, Newest: -1 }[policy];
  return (a, b) => {
    const [first, second] = [a.machine.metadata, b.machine.metadata];
    return (
      rankOf(a) - rankOf(b) ||
      direction * compareText(first.creationTimestamp ?? "", second.creationTimestamp ?? "") ||
      compareText(first.uid ?? "", second.uid ?? "")
    );
  };
}
