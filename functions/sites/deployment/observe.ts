import {
  Deployment,
  findAll,
  isTrue,
  metadataOf,
  Node,
  nameOf,
  type Obj,
  own,
  type Pass,
  type Reader,
  type Result,
  selectorText,
} from "../../../shared/index.ts";
import { type Progress, progressOf } from "../batch.ts";
import { NodeGroup } from "../group/api.ts";
import { AMONG_MANY, bare, PAGE_SIZE } from "../read.ts";
import { NodeUnit } from "../unit/api.ts";
import { type EDeployment, modeOf } from "./api.ts";
import { childNameOf, HASH_ANNOTATION, OWNER_LABEL } from "./child.ts";
import { faultsOf } from "./faults.ts";
import { excessOf } from "./size.ts";

const COUNTS = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"] as const;
export type Counts = Record<(typeof COUNTS)[number], number>;

/** All that is kept of a Deployment. */
export interface DeploymentView extends Obj {
  hash?: string;
  counts: Counts;
  available: boolean;
  rolledOut: boolean;
}

export interface Observed {
  root: EDeployment;
  /** The names of units or Nodes, sorted. */
  targets: string[];
  /** Named groups that have not listed their units yet. */
  silentGroups: string[];
  /** The children, and whatever has the name of one. */
  deployments: DeploymentView[];
  /** The generation that this pass's write left each child with. */
  written: ReadonlyMap<string, number | undefined>;
  progress: Progress;
}

export async function observe(root: EDeployment, read: Reader, { results }: Pass<Observed>): Promise<Observed> {
  const sofar = { root, written: generationsIn(results), progress: progressOf(results, Deployment) };
  if (faultsOf(root).length > 0) return { ...sofar, targets: [], silentGroups: [], deployments: [] };

  const recorded = new Set(root.status?.targets?.map(({ deployment }) => deployment));
  // Before the targets, or a stalled pass would delete the child that a later one made for a new target.
  const children = await withNamed(await listLabelled(root, read), root, [...recorded], read);
  const groups = await findAll(read, NodeGroup, { names: root.spec.placement?.nodeGroups ?? [] }, (group) => group);
  const targets = (await readTargets(root, groups, read)).sort();
  const silentGroups = groups.filter(({ status }) => !status?.nodeUnits).map(nameOf);
  const wanted = excessOf(root, targets) ? [] : targets.map((target) => childNameOf(nameOf(root), target));
  const unrecorded = wanted.filter((name) => !recorded.has(name));
  const deployments = await withNamed(children, root, unrecorded, read);
  return { ...sofar, targets, silentGroups, deployments };
}

/** The units that a placement names, directly or through these groups. They need not exist. */
export function unitsNamed(placement: EDeployment["spec"]["placement"], groups: NodeGroup[]): string[] {
  const named = groups.filter((group) => placement?.nodeGroups?.includes(nameOf(group)));
  return [...(placement?.nodeUnits ?? []), ...named.flatMap(({ status }) => status?.nodeUnits ?? [])];
}

async function readTargets(root: EDeployment, groups: NodeGroup[], read: Reader): Promise<string[]> {
  const { placement, template } = root.spec;
  switch (modeOf(root)) {
    case "Site":
      return findAll(read, metadataOf(NodeUnit), { names: unitsNamed(placement, groups) }, nameOf);
    case "Node":
      return read.list(
        metadataOf(Node),
        { labels: selectorText({ matchLabels: template.spec?.nodeSelector }) },
        nameOf,
      );
    case undefined:
      return [];
  }
}

function listLabelled({ metadata: { namespace, name } }: EDeployment, read: Reader): Promise<DeploymentView[]> {
  return read.list(Deployment, { namespace, labels: `${OWNER_LABEL}=${name}`, pageSize: PAGE_SIZE }, viewOf);
}

/** Adds the named Deployments that are not among these yet. */
async function withNamed(
  found: DeploymentView[],
  { metadata: { namespace } }: EDeployment,
  wanted: string[],
  read: Reader,
): Promise<DeploymentView[]> {
  const known = new Set(found.map(nameOf));
  const names = wanted.filter((name) => !known.has(name));
  return [...found, ...(await findAll(read, Deployment, { namespace, names, ...AMONG_MANY }, viewOf))];
}

export function viewOf(deployment: Deployment): DeploymentView {
  const { metadata, spec, status = {} } = deployment;
  const counts = countsOf((field) => status[field] ?? 0);
  const wanted = spec?.replicas ?? 1;
  return {
    ...bare(deployment),
    hash: own(metadata.annotations, HASH_ANNOTATION),
    counts,
    available: isTrue(deployment, "Available"),
    rolledOut:
      status.observedGeneration === metadata.generation &&
      [counts.replicas, counts.updatedReplicas, counts.availableReplicas].every((count) => count === wanted),
  };
}

export function countsOf(count: (field: keyof Counts) => number): Counts {
  return Object.fromEntries(COUNTS.map((field) => [field, count(field)])) as Counts;
}

function generationsIn(results: Result[]): Map<string, number | undefined> {
  return new Map(
    results.flatMap((result) =>
      result.outcome === "done" && result.write.op === "apply"
        ? [[result.write.at.name, result.object?.metadata.generation] as const]
        : [],
    ),
  );
}
