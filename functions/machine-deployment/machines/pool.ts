import { isOwnedBy, isTerminating } from "../../../shared/index.ts";
import { DELETE_MARK, type Machine, type MachineSet, minReadySecondsOf, type Owner } from "../api.ts";
import type { Observed } from "../observe.ts";
import { heldMachinesOf } from "./mismatches.ts";

/** A Machine that is not being deleted. */
export interface LiveMachine {
  machine: Machine;
  ready: boolean;
  available: boolean;
  /** When it turns available, if it is ready and not available yet. */
  availableAt?: Date;
}

/** A set with its Machines, as they are counted. A set's stored status is never trusted. */
export interface Pool {
  set: MachineSet;
  size: number;
  live: LiveMachine[];
  available: number;
  terminating: number;
  /** New Machines outside the selector. They take up room and stop creates, but are not live and are never deleted. */
  held: Machine[];
}

export function poolOf(set: MachineSet, observed: Observed<Owner>, now: Date): Pool {
  const { root, machines, nodes } = observed;
  const held = heldMachinesOf(set, observed, now);
  const owned = machines.filter((machine) => isOwnedBy(machine, set) && !held.includes(machine));
  const waitMs = minReadySecondsOf(root) * 1000;
  const live = owned
    .filter((machine) => !isTerminating(machine))
    .map((machine): LiveMachine => {
      const since = nodes.get(machine.status?.nodeRef?.name ?? "")?.readySince;
      if (!since) return { machine, ready: false, available: false };
      const availableAt = new Date(Date.parse(since) + waitMs);
      // With no wait, a Node whose clock is ahead is available all the same.
      if (waitMs === 0 || availableAt <= now) return { machine, ready: true, available: true };
      return { machine, ready: true, available: false, availableAt };
    });
  const available = live.filter((each) => each.available).length;
  const size = set.spec.replicas ?? live.length;
  return { set, size, live, available, terminating: owned.length - live.length, held };
}

/** Live, terminating and held alike: each is a paid VM. */
export function countOf({ live, terminating, held }: Pool): number {
  return live.length + terminating + held.length;
}

export function isMarked({ machine }: LiveMachine): boolean {
  return Boolean(machine.metadata.annotations?.[DELETE_MARK]);
}
