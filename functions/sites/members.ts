import {
  controllerOf,
  Deployment,
  getAll,
  type Key,
  keyOf,
  type Members,
  metadataOf,
  Node,
  nameOf,
  Pod,
  type Reader,
  Service,
} from "../../shared/index.ts";
import * as edeployment from "./deployment/affected.ts";
import { EDeployment } from "./deployment/api.ts";
import { recordedIn } from "./deployment/former.ts";
import * as group from "./group/affected.ts";
import { NodeGroup } from "./group/api.ts";
import { HOSTS_KEY } from "./hosts/api.ts";
import { LEFTOVERS_KEY } from "./leftovers/index.ts";
import { namesGoneUnit } from "./leftovers/observe.ts";
import { readChanges } from "./node/changes.ts";
import { AMONG_MANY, bare } from "./read.ts";
import * as unit from "./unit/affected.ts";
import { NodeUnit } from "./unit/api.ts";

export const members: Members[] = [
  // Kubelets never fall quiet, so their events share one round of lists a second.
  { kinds: [Node], toRoots: fromNodes, minGapMs: 1000 },
  { kinds: [NodeUnit], toRoots: fromUnits },
  { kinds: [NodeGroup], toRoots: fromGroups },
  { kinds: [Deployment], toRoots: fromDeployments },
  { kinds: [Service, Pod], toRoots: async () => [HOSTS_KEY] },
];

/** Takes only the roots for which a Node means a write, so that a heartbeat costs four reads and no pass. */
async function fromNodes(changed: Key[], read: Reader): Promise<Key[]> {
  const changes = await readChanges(changed, read);
  const [units, groups, edeployments] = await Promise.all([
    read.list(NodeUnit),
    read.list(NodeGroup),
    edeployment.edeploymentsWhere(read, "Node", (root) => edeployment.isAffectedByNodes(root, changes)),
  ]);
  const byName = new Map(units.map((each) => [nameOf(each), each]));
  return [
    ...units.filter((each) => unit.isAffectedByNodes(each, changes, byName)).map(keyOf),
    ...groups.filter((each) => group.isAffectedByNodes(each, changes, byName)).map(keyOf),
    ...edeployments,
    ...(changes.nodes.some((node) => namesGoneUnit(node, byName)) ? [LEFTOVERS_KEY] : []),
  ];
}

async function fromUnits(changed: Key[], read: Reader): Promise<Key[]> {
  const names = changed.map(({ name }) => name);
  const [units, groups] = await Promise.all([
    getAll(read, metadataOf(NodeUnit), { names }, bare),
    read.list(NodeGroup),
  ]);
  const present = units.map(nameOf);
  const gone = names.filter((name) => !present.includes(name));
  return [
    ...groups.filter((each) => group.isAffectedByUnits(each, units, gone)).map(keyOf),
    ...(await edeployment.edeploymentsWhere(read, "Site", (root) =>
      edeployment.isAffectedByUnits(root, units, gone, groups),
    )),
    HOSTS_KEY,
    ...(gone.length > 0 ? [LEFTOVERS_KEY] : []),
  ];
}

function fromGroups(changed: Key[], read: Reader): Promise<Key[]> {
  return edeployment.edeploymentsWhere(read, "Site", ({ spec }) =>
    changed.some(({ name }) => spec.placement?.nodeGroups?.includes(name)),
  );
}

/** A Deployment matters to its owner, and to any EDeployment that wants its name. */
async function fromDeployments(changed: Key[], read: Reader): Promise<Key[]> {
  const namespace = changed[0]?.namespace;
  const names = new Set(changed.map(({ name }) => name));
  const controllers = await getAll(read, metadataOf(Deployment), { namespace, names, ...AMONG_MANY }, controllerOf);
  const owners = new Set(controllers.map(({ uid }) => uid));
  return read.list(EDeployment, { namespace }, (root) =>
    owners.has(root.metadata.uid ?? "") || recordedIn(root).some((name) => names.has(name)) ? keyOf(root) : undefined,
  );
}
