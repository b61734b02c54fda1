import { compareText } from "../../../shared/index.ts";
import { DELETE_MARK, type DeletePolicy, type Machine, type MachineSet } from "../api.ts";
import type { LiveMachine, Pool } from "./pool.ts";

/** What would bring each pool to its size. Nothing is done until a claim holds it. */
export interface Moves {
  create: { set: MachineSet; count: number }[];
  remove: Machine[];
}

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
export function movesFor(pools: Pool[], limits: Limits): Moves {
  return { create: creations(pools, limits), remove: deletions(pools, limits) };
}

function creations(pools: Pool[], { room }: Limits): Moves["create"] {
  return pools.flatMap(({ set, size, live }) => {
    const count = Math.min(size - live.length, room);
    if (count <= 0) return [];
    room -= count;
    return [{ set, count }];
  });
}

function deletions(pools: Pool[], { slack, deletePolicy }: Limits): Machine[] {
  const crowded = pools
    .filter(({ size, live }) => live.length > size)
    .map(({ set, size, live }) => ({
      surplus: live.length - size,
      queue: live.toSorted(deleteOrder(deletePolicy ?? set.spec.deletePolicy)),
    }));
  // Marked Machines go whatever the slack, so they are the first to use it up, in whichever set they are.
  slack -= crowded
    .flatMap(({ surplus, queue }) => queue.slice(0, surplus))
    .filter((each) => each.available && isMarked(each)).length;

  return crowded.flatMap(({ surplus, queue }) => {
    const chosen: Machine[] = [];
    for (const each of queue) {
      if (chosen.length === surplus) break;
      const needsSlack = each.available && !isMarked(each);
      if (needsSlack && slack <= 0) continue;
      if (needsSlack) slack--;
      chosen.push(each.machine);
    }
    return chosen;
  });
}

function isMarked({ machine }: LiveMachine): boolean {
  return Boolean(machine.metadata.annotations?.[DELETE_MARK]);
}

function rankOf(each: LiveMachine): number {
  const { errorReason, errorMessage } = each.machine.status ?? {};
  return [isMarked(each), errorReason || errorMessage, !each.ready, !each.available, true].findIndex(Boolean);
}

/** `Random` goes by uid, so that every pass chooses alike. */
function deleteOrder(policy: DeletePolicy = "Random"): (a: LiveMachine, b: LiveMachine) => number {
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
