import type { Changed, Reader, Watch } from "lull";
import {
  controllerOf,
  getAll,
  type Key,
  type Kind,
  keyFor,
  keyOf,
  metadataOf,
  Node,
  nameOf,
  sameKind,
  uniqueKeys,
  withoutFields,
} from "lull/kinds";
import { FUNCTION_NAME, Machine, MachineDeployment, MachineSet, machinePrefixOf, type Owner } from "./api.ts";
import { listSets, shrinkMachine } from "./reads.ts";

/** To trace this many changed Machines to their roots costs about as much as a pass that finds nothing to do. */
const MACHINES_PER_PASS = 10;

/** Gives the MachineDeployment through which a set is reconciled. A set that has none is its own root. */
export function deploymentOf(set: Owner): Key | undefined {
  const owner = controllerOf(set);
  if (!owner || !sameKind(owner, MachineDeployment)) return undefined;
  return keyFor(MachineDeployment, { namespace: set.metadata.namespace, name: owner.name });
}

/** A controlled set already delegates to its MachineDeployment. A set that is alone or gone may concern any of them. */
export const setWatch: Watch<Owner> = {
  kind: MachineSet,
  async toRoots({ namespace, names }, { read }) {
    const sets = await getAll(read, MachineSet, { namespace, names, shared: FUNCTION_NAME }, withoutFields);
    const controlled = new Set(sets.filter(deploymentOf).map(nameOf));
    return names.every((name) => controlled.has(name)) ? [] : listDeployments(read, namespace);
  },
};

/** Gives the watches of Machines and Nodes for one root kind. The two kinds share their reads of Machines. */
export function watchesOf(kind: Kind<Owner>): Watch<Owner>[] {
  const awaiting = (root: Owner): Key | undefined =>
    root.status?.awaitingNodes && !deploymentOf(root) ? keyOf(root) : undefined;
  return [
    {
      kind: Machine,
      toRoots: async (changed, { read, once }) =>
        (await once("roots", () => rootsOfMachines(changed, read))).filter((key) => sameKind(key, kind)),
    },
    {
      kind: Node,
      when: ({ status }) => status?.awaitingNodes === true,
      toRoots: (_changed, { read }) => read.list(kind, {}, awaiting),
      minGapMs: 500,
    },
  ];
}

async function rootsOfMachines({ namespace, names }: Changed, read: Reader): Promise<Key[]> {
  const sets = await listSets(read, namespace);
  const rootOf = (set: MachineSet): Key => deploymentOf(set) ?? keyOf(set);
  const withSets = uniqueKeys(sets.map(rootOf));
  const allRoots = async (): Promise<Key[]> => [...withSets, ...(await listDeployments(read, namespace))];
  if (withSets.length <= Math.ceil(names.length / MACHINES_PER_PASS)) return allRoots();

  const machines = await getAll(read, Machine, { namespace, names, shared: FUNCTION_NAME }, shrinkMachine);
  const controllers = new Map(machines.map((machine) => [nameOf(machine), controllerOf(machine)?.uid]));
  // A Machine that is gone can be traced to its set only by its name.
  const owners = names.map((name) =>
    sets.filter((set) =>
      controllers.has(name) ? set.metadata.uid === controllers.get(name) : name.startsWith(machinePrefixOf(set)),
    ),
  );
  if (owners.every((found) => found.length > 0)) return owners.flat().map(rootOf);
  // Any root may adopt an orphan, or may be waiting for the Machine of a set that is gone.
  return allRoots();
}

function listDeployments(read: Reader, namespace: string | undefined): Promise<Key[]> {
  return read.list(metadataOf(MachineDeployment), { namespace }, keyOf);
}
