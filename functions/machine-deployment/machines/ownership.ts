import { patch, type Write } from "lull";
import {
  controllerOf,
  controllerReference,
  isOwnedBy,
  isTerminating,
  type Metadata,
  matches,
  type Obj,
  uidOf,
} from "lull/kinds";
import { CHILD_NAME, FOREGROUND, Machine, type MachineSet, type Owner } from "../api.ts";
import { originalOfMachine } from "./copies.ts";
import { isNamedAfterOtherSet } from "./names.ts";
import { leavesToOther } from "./restore.ts";
import type { OwnerState, SetState } from "./state.ts";

type OwnershipChange = Pick<Metadata, "ownerReferences" | "annotations">;

export function mayAdopt(owner: Owner, child: Obj): boolean {
  return !isTerminating(child) && !controllerOf(child) && matches(owner.spec.selector, child.metadata.labels);
}

/**
 * Gives the change to a child's metadata that adopts or releases it, if either is due. `original` is set if the child
 * is a copy. A copy is never adopted, and loses its owner reference, so that the garbage
 * collector neither deletes it with the owner nor makes the owner wait for it.
 */
export function ownershipChange(child: Obj, owner: Owner, original: string | undefined): OwnershipChange | undefined {
  const { name, labels, ownerReferences = [] } = child.metadata;
  const others = ownerReferences.filter(({ uid }) => uid !== owner.metadata.uid);
  const owned = isOwnedBy(child, owner);
  if (original) return owned ? { ownerReferences: others, annotations: { [CHILD_NAME]: original } } : undefined;
  if (mayAdopt(owner, child))
    return { ownerReferences: [...others, controllerReference(owner)], annotations: { [CHILD_NAME]: name } };
  return owned && !isTerminating(child) && !matches(owner.spec.selector, labels)
    ? { ownerReferences: others }
    : undefined;
}

/** Guards a write with a fresh read of the root. A root that is deleted to orphan its children must not adopt them. */
export function whileAlive(root: Owner, write: Write): Write {
  return { ...write, sequence: write.at.name, guard: { path: "/metadata/uid", equals: uidOf(root) } };
}

export function machineOwnershipWrites(owner: OwnerState, now: Date): Write[] {
  const { root, states, machines } = owner;
  const adopts = ({ set, live }: SetState, machine: Machine): boolean => {
    const isFull = live.length >= (set.spec.replicas ?? Number.POSITIVE_INFINITY);
    return (
      mayAdopt(set, machine) && !(isNamedAfterOtherSet(machine, set) && leavesToOther(owner, machine, isFull, now))
    );
  };
  const held = new Set(states.flatMap((state) => state.held));
  return machines.flatMap((machine) => {
    const set = states.find((state) => isOwnedBy(machine, state.set) || adopts(state, machine))?.set;
    if (!set || held.has(machine)) return [];
    const metadata = ownershipChange(machine, set, originalOfMachine(machine, set, machines));
    return metadata ? [whileAlive(root, patch(Machine, machine, { metadata }))] : [];
  });
}

/**
 * Gives a set's finalizers without upstream's, or undefined if it lacks that one. Upstream's set controller restores
 * the finalizer before it does anything else. It may no longer write sets, so it never gets further.
 */
export function finalizersWithoutUpstream({ metadata: { finalizers } }: MachineSet): string[] | undefined {
  return finalizers?.includes(FOREGROUND) ? finalizers.filter((name) => name !== FOREGROUND) : undefined;
}
