import { controllerOf, isOwnedBy, isTerminating, type Obj, sameJson } from "../../../shared/index.ts";
import { CHILD_NAME, HASH_LABEL, type Machine, type MachineDeployment, type MachineSet } from "../api.ts";
import { machinePrefixOf } from "./build.ts";

/*
 * A copy of a child has the child's labels and owner reference, so neither tells the two apart. Each child that lull
 * creates or adopts is annotated with its own name, which a copy then contradicts. A child without the annotation is
 * a copy only while its original can be found.
 */

/** The characters of which Kubernetes generates names. */
const ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
/** The end of a Machine's name, as lull or the API server generates it. */
const GENERATED = new RegExp(`^([0-9a-f]{5}|[${ALPHABET}]{5})$`);

/** The name of the Machine that this one is a copy of, if it is one. A copy's status names the original's Node. */
export function originalOfMachine(machine: Machine, set: MachineSet, machines: Machine[]): string | undefined {
  const prefix = machinePrefixOf(set);
  const node = machine.status?.nodeRef?.name;
  return originalOf(
    machine,
    ({ metadata: { name } }) => name.startsWith(prefix) && GENERATED.test(name.slice(prefix.length)),
    () => (node ? machines.filter(({ status }) => status?.nodeRef?.name === node) : []),
  );
}

/** The name of the MachineSet that this one is a copy of, if it is one. A copy has the original's hash and selector. */
export function originalOfSet(set: MachineSet, root: MachineDeployment, sets: MachineSet[]): string | undefined {
  const hash = set.metadata.labels?.[HASH_LABEL] ?? "";
  const isAlike = (other: MachineSet): boolean =>
    other.metadata.labels?.[HASH_LABEL] === hash &&
    sameJson(other.spec?.selector, set.spec?.selector) &&
    (isOwnedBy(other, root) || !controllerOf(other));
  return originalOf(
    set,
    ({ metadata }) => [hash, upstreamSuffixOf(hash)].some((suffix) => metadata.name.endsWith(`-${suffix}`)),
    () => (hash ? sets.filter(isAlike) : []),
  );
}

/** The name in a child's annotation, if that is not its own. */
export function otherNameOf({ metadata }: Obj): string | undefined {
  const name = metadata.annotations?.[CHILD_NAME];
  return name && name !== metadata.name ? name : undefined;
}

/** How upstream ends the name of the set with this hash. */
function upstreamSuffixOf(hash: string): string {
  return [...hash].map((character) => ALPHABET[character.charCodeAt(0) % ALPHABET.length]).join("");
}

function originalOf(child: Obj, hasGeneratedName: (each: Obj) => boolean, findAlike: () => Obj[]): string | undefined {
  if (child.metadata.annotations?.[CHILD_NAME]) return otherNameOf(child);
  if (hasGeneratedName(child)) return undefined;
  const isOlder = ({ metadata }: Obj): boolean =>
    (metadata.creationTimestamp ?? "") < (child.metadata.creationTimestamp ?? "");
  return findAlike().find((other) => !isTerminating(other) && (hasGeneratedName(other) || isOlder(other)))?.metadata
    .name;
}
