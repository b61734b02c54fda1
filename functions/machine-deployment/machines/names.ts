import {
  HASH_LABEL,
  type Machine,
  type MachineDeployment,
  type MachineSet,
  machinePrefixOf,
  setPrefixOf,
} from "../api.ts";

/** Kubernetes generates names from these characters. */
const ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
/** Matches the end of a Machine's name, as lull or the API server generates it. */
export const GENERATED = new RegExp(`^([0-9a-f]{5}|[${ALPHABET}]{5})$`);

/** Gives the suffixes that lull and upstream's controller put on the name of a set with this hash. */
export function suffixesOf(hash: string): string[] {
  return [hash, [...hash].map((character) => ALPHABET[character.charCodeAt(0) % ALPHABET.length]).join("")];
}

/** Says whether a set has the name that upstream's controller gives it. */
export function isNamedByUpstream({ metadata: { name, labels } }: MachineSet): boolean {
  const [hash, encoded] = suffixesOf(labels?.[HASH_LABEL] ?? "");
  return encoded !== hash && name.endsWith(`-${encoded}`);
}

export function isNamedAfterOtherSet({ metadata: { name } }: Machine, set: MachineSet): boolean {
  const prefix = name.slice(0, -5);
  return prefix.endsWith("-") && GENERATED.test(name.slice(-5)) && prefix !== machinePrefixOf(set);
}

export function isNamedAfterOtherDeployment({ metadata }: MachineSet, root: MachineDeployment): boolean {
  const { name, labels } = metadata;
  const suffix = suffixesOf(labels?.[HASH_LABEL] ?? "").find((each) => name.endsWith(`-${each}`));
  return suffix !== undefined && name !== setPrefixOf(root) + suffix;
}
