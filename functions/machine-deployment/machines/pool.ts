import { isOwnedBy, isTerminating } from "../../../shared/index.ts";
import { type Machine, type MachineSet, minReadySecondsOf, type Owner, replicasOf } from "../api.ts";
import type { Observed } from "../observe.ts";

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
}

export function poolOf(set: MachineSet, { root, machines, nodes }: Observed<Owner>, now: Date): Pool {
  const owned = machines.filter((machine) => isOwnedBy(machine, set));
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
  return { set, size: replicasOf(set), live, available, terminating: owned.length - live.length };
}

/** Live and terminating alike: each is a paid VM. */
export function countOf({ live, terminating }: Pool): number {
  return live.length + terminating;
}
