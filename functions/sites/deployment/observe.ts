import {
  Deployment,
  getAll,
  isDnsSubdomain,
  metadataOf,
  Node,
  nameOf,
  type Pass,
  type Reader,
  type Result,
  selectorText,
  sortedUnique,
} from "../../../shared/index.ts";
import { type Progress, progressOf } from "../batch.ts";
import { NodeGroup } from "../group/api.ts";
import { AMONG_MANY, bare, PAGE_SIZE } from "../read.ts";
import { NodeUnit } from "../unit/api.ts";
import { type EDeployment, modeOf } from "./api.ts";
import { childNameOf, OWNER_LABEL } from "./child.ts";
import { faultsOf } from "./faults.ts";
import { recordedIn } from "./former.ts";
import { resizedTargets } from "./replicas.ts";
import { excessOf } from "./size.ts";
import { NO_TARGETS, type Resolution, resolveNodes, resolveSites } from "./targets.ts";
import { type DeploymentView, viewOf } from "./view.ts";

export interface Observed extends Resolution {
  root: EDeployment;
  /** Names in overrides with `replicas` that no unit or Node has. */
  unknownTargets: string[];
  /** The children, their copies, and whatever has the name of a child. */
  deployments: DeploymentView[];
  /** The generation that this pass's write left each child with. */
  written: ReadonlyMap<string, number | undefined>;
  progress: Progress;
}

export async function observe(root: EDeployment, read: Reader, { results, causes }: Pass<Observed>): Promise<Observed> {
  const sofar = { root, written: generationsIn(results), progress: progressOf(results, Deployment) };
  if (faultsOf(root).length > 0) return { ...sofar, ...NO_TARGETS, unknownTargets: [], deployments: [] };

  // Only its event leads to a copy that has a child's owner reference without its labels.
  const changed = causes.flatMap((cause) =>
    typeof cause === "object" && cause.kind === Deployment.kind ? [cause.name] : [],
  );
  const known = new Set([...recordedIn(root), ...changed]);
  // Before the targets, or a stalled pass would delete the child that a later one made for a new target.
  const children = await withNamed(await listLabelled(root, read), root, [...known], read);
  const resolution = await resolve(root, read);
  const { targets } = resolution;
  const wanted = excessOf(root, targets) ? [] : targets.map((target) => childNameOf(nameOf(root), target));
  const unknown = wanted.filter((name) => !known.has(name));
  const deployments = await withNamed(children, root, unknown, read);
  return { ...sofar, ...resolution, unknownTargets: await findUnknownTargets(root, targets, read), deployments };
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
  switch (modeOf(root)) {
    case "Site": {
      const groups = await getAll(read, NodeGroup, { names: placement?.nodeGroups ?? [] }, (group) => group);
      return resolveSites(placement, groups, await read.list(metadataOf(NodeUnit), {}, bare));
    }
    case "Node": {
      const labels = selectorText({ matchLabels: template.spec?.nodeSelector });
      return resolveNodes(await read.list(metadataOf(Node), { labels }, nameOf));
    }
    case undefined:
      return NO_TARGETS;
  }
}

function listLabelled({ metadata: { namespace, name } }: EDeployment, read: Reader): Promise<DeploymentView[]> {
  return read.list(
    Deployment,
    { namespace, labels: { matchLabels: { [OWNER_LABEL]: name } }, pageSize: PAGE_SIZE },
    viewOf,
  );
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
  return [...found, ...(await getAll(read, Deployment, { namespace, names, ...AMONG_MANY }, viewOf))];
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
