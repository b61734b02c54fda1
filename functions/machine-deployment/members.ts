import {
  controllerOf,
  groupOf,
  type Key,
  keyOf,
  metadataOf,
  type Obj,
  type Reader,
  withoutFields,
} from "../../shared/index.ts";
import { Machine, MachineDeployment, MachineSet, type Owner } from "./api.ts";
import { machinePrefixOf } from "./machines/build.ts";
import { findByName, listSets, shrinkMachine } from "./reads.ts";

/** The MachineDeployment in whose pass a set is reconciled. A set with none is its own root. */
export function deploymentOf(set: Obj): Key | undefined {
  const owner = controllerOf(set);
  return owner?.kind === MachineDeployment.kind && groupOf(owner) === groupOf(MachineDeployment)
    ? { kind: owner.kind, namespace: set.metadata.namespace, name: owner.name }
    : undefined;
}

/** A controlled set reaches its MachineDeployment by delegation. A lone or gone one may concern any. */
export async function rootsOfSets(changed: Key[], read: Reader): Promise<Key[]> {
  const { namespace, names } = placesOf(changed);
  const sets = await findByName(read, MachineSet, { namespace, names }, withoutFields);
  const controlled = names.map((name) => sets.get(name)).every((set) => set && deploymentOf(set));
  return controlled ? [] : deploymentsIn(namespace, read);
}

export async function rootsOfMachines(changed: Key[], read: Reader): Promise<Key[]> {
  const { namespace, names } = placesOf(changed);
  const [sets, machines] = await Promise.all([
    listSets(read, namespace),
    findByName(read, Machine, { namespace, names }, shrinkMachine),
  ]);
  const owners = names.map((name) => {
    const machine = machines.get(name);
    if (!machine) return sets.filter((set) => name.startsWith(machinePrefixOf(set)));
    const uid = controllerOf(machine)?.uid;
    return sets.filter(({ metadata }) => metadata.uid === uid);
  });
  const rootOf = (set: MachineSet): Key => deploymentOf(set) ?? keyOf(set);
  if (owners.every((found) => found.length > 0)) return owners.flat().map(rootOf);
  // Any root may adopt an orphan, or be waiting for the Machine of a set that is gone.
  return [...sets.map(rootOf), ...(await deploymentsIn(namespace, read))];
}

export async function rootsAwaitingNodes(_changed: Key[], read: Reader): Promise<Key[]> {
  const awaiting = (root: Owner): Key | undefined =>
    root.status?.awaitingNodes && !deploymentOf(root) ? keyOf(root) : undefined;
  const lists = await Promise.all([read.list(MachineDeployment, {}, awaiting), read.list(MachineSet, {}, awaiting)]);
  return lists.flat();
}

function placesOf(changed: Key[]): { namespace?: string; names: string[] } {
  return { namespace: changed[0]?.namespace, names: changed.map(({ name }) => name) };
}

function deploymentsIn(namespace: string | undefined, read: Reader): Promise<Key[]> {
  return read.list(metadataOf(MachineDeployment), { namespace }, keyOf);
}
