import {
  controllerOf,
  controllerReference,
  isOwnedBy,
  isTerminating,
  matches,
  type Obj,
  type OwnerReference,
  patch,
  type Write,
} from "../../../shared/index.ts";
import { CHILD_NAME, FOREGROUND, Machine, type MachineSet, type Owner } from "../api.ts";
import { originalOfMachine } from "./copies.ts";
import type { Pool } from "./pool.ts";

interface OwnershipChange {
  ownerReferences: OwnerReference[];
  annotations?: Record<string, string>;
}

export function mayAdopt(owner: Owner, child: Obj): boolean {
  return !isTerminating(child) && !controllerOf(child) && matches(owner.spec.selector, child.metadata.labels);
}

/**
 * The change to a child's metadata by which `owner` adopts or releases it, if either is due. `original` names the
 * object that the child is a copy of. A copy is never adopted, and loses its owner reference, so that the garbage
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

/** A root that is being deleted with its children orphaned must not take them back, so each write looks at it first. */
export function whileAlive(root: Owner, write: Write): Write {
  return { ...write, sequence: write.at.name, guard: { path: "/metadata/uid", equals: root.metadata.uid ?? "" } };
}

export function machineOwnershipWrites(root: Owner, pools: Pool[], machines: Machine[]): Write[] {
  const held = new Set(pools.flatMap((pool) => pool.held));
  return machines.flatMap((machine) => {
    const set = pools.find(({ set }) => isOwnedBy(machine, set) || mayAdopt(set, machine))?.set;
    if (!set || held.has(machine)) return [];
    const metadata = ownershipChange(machine, set, originalOfMachine(machine, set, machines));
    return metadata ? [whileAlive(root, patch(Machine, machine, { metadata }))] : [];
  });
}

/**
 * A set's finalizers without upstream's, or undefined if it has none. Upstream's set controller adds it before all
 * else, so once it is gone, that controller stops at the write that it is no longer allowed.
 */
export function finalizersWithoutUpstream({ metadata: { finalizers } }: MachineSet): string[] | undefined {
  return finalizers?.includes(FOREGROUND) ? finalizers.filter((name) => name !== FOREGROUND) : undefined;
}
