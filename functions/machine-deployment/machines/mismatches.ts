import { type StatusOf, util } from "lull";
import { isOwnedBy, isTerminating, matches, uidOf } from "lull/kinds";
import type { Machine, MachineSet, Owner } from "../api.ts";
import type { Observed } from "../observe.ts";
import { originalOfMachine, otherNameOf } from "./copies.ts";
import type { OwnerState, SetState } from "./state.ts";

/*
 * A Machine that leaves its set's selector is released and replaced. If a webhook or a controller relabels every
 * Machine, that would create Machines without end. So two kinds of Machine are held instead: one that does not match
 * when it is first seen, and one that was created after a recent release. A held Machine is neither released nor
 * deleted, and its set creates no other. The root's status records it, so that this outlasts the pass.
 */

/** For this long after a first release, a Machine created since then is held instead of released. */
const RELEASE_WINDOW_MS = 24 * 60 * 60 * 1000;

export function heldMachinesOf(set: MachineSet, { root, machines }: Observed, now: Date): Machine[] {
  const ofSet = ({ setUid }: { setUid: string }): boolean => setUid === set.metadata.uid;
  const claimed = new Set(root.status?.claim?.create.filter(ofSet).map(({ name }) => name));
  const recorded = new Map(root.status?.heldMachines?.filter(ofSet).map((entry) => [entry.uid, entry]));
  const since = Date.parse(firstReleaseOf(root, now) ?? "");
  const exists = (name: string): boolean => machines.some(({ metadata }) => metadata.name === name);

  return machines.filter((machine) => {
    const { name, labels, creationTimestamp = "" } = machine.metadata;
    const entry = recorded.get(uidOf(machine));
    if (isTerminating(machine) || !(isOwnedBy(machine, set) || entry?.unowned || claimed.has(name))) return false;
    const otherName = otherNameOf(machine);
    const isNew = claimed.has(name) || entry !== undefined;
    // A Machine that a webhook renamed looks like a copy, but its original is a claimed name that does not exist.
    if (otherName) return isNew || (claimed.has(otherName) && !exists(otherName));
    if (matches(set.spec.selector, labels)) return false;
    return isNew || (Date.parse(creationTimestamp) > since && !originalOfMachine(machine, set, machines));
  });
}

export function mismatchStatusOf({ root, states }: OwnerState, now: Date): Partial<StatusOf<Owner>> {
  const held = states.flatMap(({ set, held }) =>
    held.map((machine) => ({
      uid: uidOf(machine),
      setUid: uidOf(set),
      unowned: isOwnedBy(machine, set) ? undefined : true,
    })),
  );
  return {
    heldMachines: held.length > 0 ? held : undefined,
    firstReleaseTime: firstReleaseOf(root, now) ?? (states.some(hasRelabelled) ? util.timestamp(now) : undefined),
  };
}

/** Says whether `firstReleaseTime` must be stored before a Machine is released, so that no crash can lose it. */
export function mustRecordRelease({ root, states }: OwnerState, now: Date): boolean {
  return !firstReleaseOf(root, now) && states.some(hasRelabelled);
}

function hasRelabelled({ set, live }: SetState): boolean {
  return live.some(({ machine }) => !otherNameOf(machine) && !matches(set.spec.selector, machine.metadata.labels));
}

function firstReleaseOf({ status }: Owner, now: Date): string | undefined {
  const age = now.getTime() - Date.parse(status?.firstReleaseTime ?? "");
  return Math.abs(age) < RELEASE_WINDOW_MS ? status?.firstReleaseTime : undefined;
}
