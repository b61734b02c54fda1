import {
  Deployment,
  getAll,
  isDnsSubdomain,
  metadataOf,
  Node,
  nameOf,
  type ObserveContext,
  type Reader,
  sortedUnique,
} from "../../../shared/index.ts";
import { NodeGroup } from "../group/api.ts";
import { AMONG_MANY, bare, changedNames, missingFrom, PAGE_SIZE } from "../read.ts";
import { NodeUnit } from "../unit/api.ts";
import { type EDeployment, modeOf } from "./api.ts";
import { childNameOf, OWNER_LABEL } from "./child.ts";
import { recordedIn } from "./former.ts";
import { excessOf } from "./limits.ts";
import { resizedTargets } from "./replicas.ts";
import { NO_TARGETS, type Resolution, resolveNodes, resolveSites } from "./targets.ts";
import { type DeploymentView, viewOf } from "./view.ts";

export interface Observed extends Resolution {
  root: EDeployment;
  /** The targets of overrides with `replicas` that match no unit or Node. */
  unknownTargets: string[];
  /** The children, their copies, and any other Deployment that has a child's name. */
  deployments: DeploymentView[];
}

export async function observe(
  root: EDeployment,
  { read, causes }: ObserveContext<Observed, unknown>,
): Promise<Observed> {
  const { namespace, name } = root.metadata;
  const withNamed = async (found: DeploymentView[], names: string[]): Promise<DeploymentView[]> => [
    ...found,
    ...(await getAll(read, Deployment, { namespace, names: missingFrom(found, names), ...AMONG_MANY }, viewOf)),
  ];

  // The children are read before the targets. Otherwise a stalled pass would delete the child of a newer target.
  const labels = { matchLabels: { [OWNER_LABEL]: name } };
  const labelled = await read.list(Deployment, { namespace, labels, pageSize: PAGE_SIZE }, viewOf);
  // A copy that has a child's owner reference but not its labels can be found only by its event.
  const known = new Set([...recordedIn(root), ...changedNames(causes, Deployment)]);
  const children = await withNamed(labelled, [...known]);

  const resolution = await resolve(root, read);
  const { targets } = resolution;
  const wanted = excessOf(root, targets) ? [] : targets.map((target) => childNameOf(name, target));
  const unknown = wanted.filter((child) => !known.has(child));
  const deployments = await withNamed(children, unknown);
  return { root, ...resolution, unknownTargets: await findUnknownTargets(root, targets, read), deployments };
}

async function findUnknownTargets(root: EDeployment, targets: string[], read: Reader): Promise<string[]> {
  const current = new Set(targets);
  const others = sortedUnique(resizedTargets(root)).filter((name) => !current.has(name));
  const kind = modeOf(root) === "Site" ? metadataOf(NodeUnit) : metadataOf(Node);
  const existing = new Set(await getAll(read, kind, { names: others.filter(isDnsSubdomain) }, nameOf));
  return others.filter((name) => !existing.has(name));
}

async function resolve(root: EDeployment, read: Reader): Promise<Resolution> {
  const { placement, template } = root.spec;
  if (placement) {
    const groups = await getAll(read, NodeGroup, { names: placement.nodeGroups ?? [] }, (group) => group);
    return resolveSites(placement, groups, await read.list(metadataOf(NodeUnit), {}, bare));
  }
  const labels = { matchLabels: template.spec?.nodeSelector };
  return modeOf(root) === "Node" ? resolveNodes(await read.list(metadataOf(Node), { labels }, nameOf)) : NO_TARGETS;
}
