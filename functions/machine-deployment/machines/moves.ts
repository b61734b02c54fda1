import { util } from "lull";
import { uidOf } from "lull/kinds";
import { DELETE_ANNOTATION, type DeletePolicy, type Machine, type MachineSet } from "../api.ts";
import { isMarked, type LiveMachine, type SetState } from "./state.ts";

/** The creates and deletes that would bring each set to its size. None is sent until it is claimed. */
export interface Moves {
  create: { set: MachineSet; count: number }[];
  remove: Removal[];
}

export interface Removal {
  machine: Machine;
  reason: string;
}

/** Says what in the spec makes a set shrink. This is the first part of a delete's reason. */
type CauseOf = (state: SetState) => string;

interface MoveLimits {
  /** How many more Machines may exist. */
  room: number;
  /** How many available Machines may be deleted. */
  slack: number;
  /** Overrides each set's own policy. */
  deletePolicy?: DeletePolicy;
}

export const NO_LIMITS: MoveLimits = { room: Number.POSITIVE_INFINITY, slack: Number.POSITIVE_INFINITY };

/** Chooses the moves that the limits allow. Earlier sets are served first. */
export function movesFor(states: SetState[], limits: MoveLimits, causeOf: CauseOf): Moves {
  let { room } = limits;
  const create = states.flatMap(({ set, size, live, held }) => {
    const count = Math.min(size - live.length, room);
    if (count <= 0 || held.length > 0) return [];
    room -= count;
    return [{ set, count }];
  });
  return { create, remove: deletions(states, limits, causeOf) };
}

function deletions(states: SetState[], { slack, deletePolicy }: MoveLimits, causeOf: CauseOf): Removal[] {
  const crowded = states
    .filter(({ size, live }) => live.length > size)
    .map((state) => {
      const policy = deletePolicy ?? (state.set.spec.deletePolicy || "Random");
      const surplus = state.live.length - state.size;
      return { state, policy, surplus, queue: state.live.toSorted(deleteOrder(policy)) };
    });
  // Marked Machines are deleted even without slack, so those of every set use it up first.
  slack -= crowded
    .flatMap(({ surplus, queue }) => queue.slice(0, surplus))
    .filter((each) => each.available && isMarked(each)).length;

  return crowded.flatMap(({ state, policy, surplus, queue }) => {
    const chosen: Removal[] = [];
    for (const each of queue) {
      if (chosen.length === surplus) break;
      const needsSlack = each.available && !isMarked(each);
      if (needsSlack && slack <= 0) continue;
      if (needsSlack) slack--;
      const choice = CHOICES[rankOf(each)] ?? `is next by the delete policy ${policy}`;
      chosen.push({ machine: each.machine, reason: `${causeOf(state)}; this Machine ${choice}` });
    }
    return chosen;
  });
}

/** Says, for each rank, why a Machine is deleted before others. */
const CHOICES = [`is marked with ${DELETE_ANNOTATION}`, "reports an error", "is not ready", "is not available yet"];

function rankOf(each: LiveMachine): number {
  const { errorReason, errorMessage } = each.machine.status ?? {};
  return [isMarked(each), errorReason || errorMessage, !each.ready, !each.available, true].findIndex(Boolean);
}

/** Sorts by rank and then by policy. `Random` sorts by uid, so that every pass chooses the same Machines. */
function deleteOrder(policy: DeletePolicy): (a: LiveMachine, b: LiveMachine) => number {
  const direction = { Random: 0, Oldest: 1, Newest: -1 }[policy];
  return (a, b) =>
    rankOf(a) - rankOf(b) ||
    direction *
      util.compareText(a.machine.metadata.creationTimestamp ?? "", b.machine.metadata.creationTimestamp ?? "") ||
    util.compareText(uidOf(a.machine), uidOf(b.machine));
}
