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
import { FOREGROUND, Machine, type MachineSet, type Owner } from "../api.ts";

export function mayAdopt(owner: Owner, child: Obj): boolean {
  return !isTerminating(child) && !controllerOf(child) && matches(owner.spec.selector, child.metadata.labels);
}

/** A child's owner references once one of `owners` has adopted or released it. Undefined if they stay. */
export function newOwnersOf(child: Obj, owners: Owner[]): OwnerReference[] | undefined {
  const others = (owner: Owner): OwnerReference[] =>
    (child.metadata.ownerReferences ?? []).filter(({ uid }) => uid !== owner.metadata.uid);
  const adopter = owners.find((owner) => mayAdopt(owner, child));
  if (adopter) return [...others(adopter), controllerReference(adopter)];
  const owner = owners.find((each) => isOwnedBy(child, each));
  return owner && !isTerminating(child) && !matches(owner.spec.selector, child.metadata.labels)
    ? others(owner)
    : undefined;
}

/** A root that is being deleted with its children orphaned must not take them back, so each write looks at it first. */
export function whileAlive(root: Owner, write: Write): Write {
  return { ...write, lane: write.at.name, guard: { path: "/metadata/uid", equals: root.metadata.uid ?? "" } };
}

export function machineOwnershipWrites(root: Owner, sets: MachineSet[], machines: Machine[]): Write[] {
  return machines.flatMap((machine) => {
    const ownerReferences = newOwnersOf(machine, sets);
    return ownerReferences ? [whileAlive(root, patch(Machine, machine, { metadata: { ownerReferences } }))] : [];
  });
}

/**
 * A set's finalizers without upstream's, or undefined if it has none. Upstream's set controller adds it before all
 * else, so once it is gone, that controller stops at the write that it is no longer allowed.
 */
export function finalizersWithoutUpstream({ metadata: { finalizers } }: MachineSet): string[] | undefined {
  return finalizers?.includes(FOREGROUND) ? finalizers.filter((name) => name !== FOREGROUND) : undefined;
}
