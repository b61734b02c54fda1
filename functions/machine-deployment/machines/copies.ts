import { util } from "lull";
import { controllerOf, isOwnedBy, isTerminating, type Obj } from "lull/kinds";
import {
  CHILD_NAME,
  HASH_LABEL,
  type Machine,
  type MachineDeployment,
  type MachineSet,
  machinePrefixOf,
} from "../api.ts";
import { GENERATED, suffixesOf } from "./names.ts";

/*
 * A copy of a child has the child's labels and owner reference, so neither tells the two apart. Each child that lull
 * creates or adopts is annotated with its own name, which a copy then contradicts. A child without the annotation is
 * a copy only while its original can be found.
 */

/** If a Machine is a copy, gives its original's name. A copy's status names the original's Node. */
export function originalOfMachine(machine: Machine, set: MachineSet, machines: Machine[]): string | undefined {
  const prefix = machinePrefixOf(set);
  const node = machine.status?.nodeRef?.name;
  return originalOf(
    machine,
    ({ metadata: { name } }) => name.startsWith(prefix) && GENERATED.test(name.slice(prefix.length)),
    () => (node ? machines.filter(({ status }) => status?.nodeRef?.name === node) : []),
  );
}

/** If a MachineSet is a copy, gives its original's name. A copy has the original's hash and selector. */
export function originalOfSet(set: MachineSet, root: MachineDeployment, sets: MachineSet[]): string | undefined {
  const hash = set.metadata.labels?.[HASH_LABEL] ?? "";
  const isAlike = (other: MachineSet): boolean =>
    other.metadata.labels?.[HASH_LABEL] === hash &&
    util.sameJson(other.spec?.selector, set.spec?.selector) &&
    (isOwnedBy(other, root) || !controllerOf(other));
  return originalOf(
    set,
    ({ metadata }) => suffixesOf(hash).some((suffix) => metadata.name.endsWith(`-${suffix}`)),
    () => (hash ? sets.filter(isAlike) : []),
  );
}

/** Gives the name in a child's annotation, if that differs from the child's own. */
export function otherNameOf({ metadata }: Obj): string | undefined {
  const name = metadata.annotations?.[CHILD_NAME];
  return name && name !== metadata.name ? name : undefined;
}

function originalOf(child: Obj, hasGeneratedName: (each: Obj) => boolean, findAlike: () => Obj[]): string | undefined {
  if (child.metadata.annotations?.[CHILD_NAME]) return otherNameOf(child);
  if (hasGeneratedName(child)) return undefined;
  const isOlder = ({ metadata }: Obj): boolean =>
    (metadata.creationTimestamp ?? "") < (child.metadata.creationTimestamp ?? "");
  return findAlike().find((other) => !isTerminating(other) && (hasGeneratedName(other) || isOlder(other)))?.metadata
    .name;
}
