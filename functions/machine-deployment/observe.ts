import {
  controllerOf,
  isOwnedBy,
  Node,
  type Pass,
  type Reader,
  type Result,
  sortedUnique,
  validateSchema,
} from "../../shared/index.ts";
import { type Machine, type MachineDeployment, MachineSet, type Owner, REVISION } from "./api.ts";
import { findByName, listMachines, listSets, type NodeState, shrinkNode } from "./reads.ts";

/** All of it is read after the root. So a claim, which is written under the root's version, misses no earlier claim's work. */
export interface Observed<T extends Owner> {
  root: T;
  /** All of the namespace. */
  machines: Machine[];
  /** Those of the root's Machines, by name. */
  nodes: ReadonlyMap<string, NodeState>;
  results: Result[];
}

export interface ObservedDeployment extends Observed<MachineDeployment> {
  /** All of the namespace. */
  sets: MachineSet[];
  /** Where the root's sets break their schema, by name. One that was stored under upstream's CRD can. */
  malformed: ReadonlyMap<string, string[]>;
}

export async function observeSet(root: MachineSet, read: Reader, pass: Pass<unknown>): Promise<Observed<MachineSet>> {
  const machines = await listMachines(read, root.metadata.namespace);
  return { root, machines, nodes: await nodesOf([root], machines, read), results: pass.results };
}

export async function observeDeployment(
  root: MachineDeployment,
  read: Reader,
  pass: Pass<unknown>,
): Promise<ObservedDeployment> {
  const [sets, machines] = await listBoth(root, read);
  const ownSets = sets.filter((set) => isOwnedBy(set, root));
  const malformed = new Map<string, string[]>();
  for (const set of ownSets) {
    const faults = await validateSchema(MachineSet, set);
    if (faults.length > 0) malformed.set(set.metadata.name, faults);
  }
  return { root, sets, malformed, machines, nodes: await nodesOf(ownSets, machines, read), results: pass.results };
}

async function listBoth(root: MachineDeployment, read: Reader): Promise<[MachineSet[], Machine[]]> {
  const { namespace, annotations } = root.metadata;
  const listing = listSets(read, namespace);
  // Until a new MachineDeployment has a set, there is nothing to decide about Machines, unless they give its size.
  const isNew = !annotations?.[REVISION] && root.spec.replicas !== undefined;
  if (isNew && !(await listing).some((set) => isOwnedBy(set, root))) return [await listing, []];
  const [sets, machines] = await Promise.all([listing, listMachines(read, namespace)]);
  // A Machine may be an orphan because its set has just gone. Adopted by that set, it would be collected as garbage.
  return [machines.every(controllerOf) ? sets : await listSets(read, namespace), machines];
}

function nodesOf(sets: MachineSet[], machines: Machine[], read: Reader): Promise<Map<string, NodeState>> {
  const uids = new Set(sets.map(({ metadata }) => metadata.uid));
  const names = machines
    .filter((machine) => uids.has(controllerOf(machine)?.uid))
    .flatMap(({ status }) => status?.nodeRef?.name || []);
  return findByName(read, Node, { names: sortedUnique(names) }, shrinkNode);
}
