import type { Context, ObserveContext, Reader, Write } from "lull";
import {
  conditionOf,
  controllerOf,
  getAll,
  isOwnedBy,
  type Kind,
  Node,
  type Obj,
  sameKind,
  withoutFields,
} from "lull/kinds";
import { RESTORE_WAIT, validateSchema } from "lull/schema";
import { FUNCTION_NAME, type Machine, MachineDeployment, MachineSet, type Owner } from "./api.ts";
import { listMachines, listSets } from "./reads.ts";

/** Everything here is read after the root. So a claim, stored under the root's version, counts all earlier claims' work. */
export interface Observed<T extends Owner = Owner> {
  root: T;
  /** Every Machine in the namespace. */
  machines: Machine[];
  /** Maps the name of each Ready Node of the root's Machines to the time at which it became Ready. */
  readySince: ReadonlyMap<string, string>;
  /** The same for the Nodes that are not Ready. A Node that is in neither map does not exist. */
  unreadySince: ReadonlyMap<string, string>;
  /** How long a restore may take. */
  restoreWaitMs: number;
}

export interface ObservedDeployment extends Observed<MachineDeployment> {
  /** Every MachineSet in the namespace. */
  sets: MachineSet[];
  /** The schema errors of the root's sets, by name. A set that was stored under upstream's CRD can have some. */
  malformed: ReadonlyMap<string, string[]>;
}

export async function observeSet(root: MachineSet, { read, settings }: Context): Promise<Observed<MachineSet>> {
  const machines = await listMachines(read, root.metadata.namespace);
  return {
    root,
    machines,
    ...(await readNodes([root], machines, read)),
    restoreWaitMs: settings.get(RESTORE_WAIT),
  };
}

export async function observeDeployment(
  root: MachineDeployment,
  ctx: ObserveContext<ObservedDeployment>,
): Promise<ObservedDeployment> {
  const { read, settings } = ctx;
  const [sets, machines] = afterFirstSet(root, ctx) ?? (await listSetsAndMachines(root, read));
  const ownSets = sets.filter((set) => isOwnedBy(set, root));
  const malformed = new Map<string, string[]>();
  for (const set of ownSets) {
    const errors = await validateSchema(MachineSet, set);
    if (errors.length > 0) malformed.set(set.metadata.name, errors);
  }
  const nodes = await readNodes(ownSets, machines, read);
  return { root, sets, malformed, machines, ...nodes, restoreWaitMs: settings.get(RESTORE_WAIT) };
}

/**
 * Gives the last round's lists with the new set, if that round only made the root's first set and stamped the root.
 * The stamp carried the version from before the lists, so no pass has stored a claim since, and they still count all.
 */
function afterFirstSet(
  root: MachineDeployment,
  { previous, results }: ObserveContext<ObservedDeployment>,
): [MachineSet[], Machine[]] | undefined {
  if (!previous || results.length !== 2 || previous.observed.sets.some((set) => isOwnedBy(set, root))) return undefined;
  const answerTo = (op: Write["op"], kind: Kind<unknown>): Obj | undefined => {
    const result = results.find(({ write }) => write.op === op && sameKind(write.kind, kind));
    const isOfLastRound = result !== undefined && previous.plan.writes.includes(result.write);
    return isOfLastRound && result.outcome === "done" && !result.fight ? result.object : undefined;
  };
  const [set, stamped] = [answerTo("create", MachineSet), answerTo("patch", MachineDeployment)];
  if (!set || stamped?.metadata.resourceVersion !== root.metadata.resourceVersion) return undefined;
  return [[...previous.observed.sets, withoutFields(set as MachineSet)], previous.observed.machines];
}

async function listSetsAndMachines(root: MachineDeployment, read: Reader): Promise<[MachineSet[], Machine[]]> {
  const { namespace } = root.metadata;
  const [sets, machines] = await Promise.all([listSets(read, namespace), listMachines(read, namespace)]);
  // An orphan's set may have just gone, so the sets are read again. A Machine adopted by that set would be collected.
  return [machines.every(controllerOf) ? sets : await listSets(read, namespace), machines];
}

async function readNodes(
  sets: MachineSet[],
  machines: Machine[],
  read: Reader,
): Promise<Pick<Observed, "readySince" | "unreadySince">> {
  const uids = new Set(sets.map(({ metadata }) => metadata.uid));
  const names = machines
    .filter((machine) => uids.has(controllerOf(machine)?.uid))
    .flatMap(({ status }) => status?.nodeRef?.name || []);
  const nodes = await getAll(read, Node, { names, shared: FUNCTION_NAME }, readinessOf);
  const since = (isReady: boolean): Map<string, string> =>
    new Map(nodes.filter((node) => node.isReady === isReady).map((node) => [node.name, node.since]));
  return { readySince: since(true), unreadySince: since(false) };
}

function readinessOf(node: Node): { name: string; isReady: boolean; since: string } {
  const { name, creationTimestamp = "" } = node.metadata;
  const { status, lastTransitionTime } = conditionOf(node, "Ready") ?? {};
  return { name, isReady: status === "True", since: lastTransitionTime ?? creationTimestamp };
}
