import { isOwnedBy, isTerminating } from "lull/kinds";
import { DELETE_ANNOTATION, type Machine, type MachineSet, minReadySecondsOf } from "../api.ts";
import type { Observed } from "../observe.ts";
import { heldMachinesOf } from "./mismatches.ts";

/** A Machine that is not being deleted. */
export interface LiveMachine {
  machine: Machine;
  ready: boolean;
  available: boolean;
  /** The time at which a ready Machine will become available. */
  availableAt?: Date;
}

/** A set with its Machines, counted afresh. The set's stored status is never trusted. */
export interface SetState {
  set: MachineSet;
  size: number;
  live: LiveMachine[];
  available: number;
  terminating: number;
  /** New Machines outside the selector. They count against the ceiling and stop creates, and are never deleted. */
  held: Machine[];
}

/** What a root observed, with the sets whose Machines it manages. A MachineSet on its own has only itself. */
export interface OwnerState extends Observed {
  states: SetState[];
}

export function setStateOf(set: MachineSet, observed: Observed, now: Date): SetState {
  const { root, machines, readySince } = observed;
  const held = heldMachinesOf(set, observed, now);
  const owned = machines.filter((machine) => isOwnedBy(machine, set) && !held.includes(machine));
  const waitMs = minReadySecondsOf(root) * 1000;
  const live = owned
    .filter((machine) => !isTerminating(machine))
    .map((machine): LiveMachine => {
      const since = readySince.get(machine.status?.nodeRef?.name ?? "");
      if (!since) return { machine, ready: false, available: false };
      const availableAt = new Date(Date.parse(since) + waitMs);
      // Without minReadySeconds the time is not compared, since the Node's clock may be ahead.
      if (waitMs === 0 || availableAt <= now) return { machine, ready: true, available: true };
      return { machine, ready: true, available: false, availableAt };
    });
  const available = live.filter((each) => each.available).length;
  const size = set.spec.replicas ?? live.length;
  return { set, size, live, available, terminating: owned.length - live.length, held };
}

/** Counts live, terminating and held Machines alike, since each is a paid VM. */
export function countOf({ live, terminating, held }: SetState): number {
  return live.length + terminating + held.length;
}

export function isMarked({ machine }: LiveMachine): boolean {
  return Boolean(machine.metadata.annotations?.[DELETE_ANNOTATION]);
}
