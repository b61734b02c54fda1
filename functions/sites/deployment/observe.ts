import { type ObserveContext, type Reader, util } from "lull";
import { byName, Deployment, explainRollout, getAll, nameOf } from "lull/kinds";
import { AMONG_MANY, changedNames, missingFrom, PAGE_SIZE } from "../read.ts";
import type { EDeployment } from "./api.ts";
import { childNameOf, labelValueOf, OWNER_LABEL } from "./child.ts";
import { recordedIn } from "./former.ts";
import { excessOf } from "./limits.ts";
import { readOffline } from "./offline.ts";
import { type References, readTargets } from "./references.ts";
import { readStaticPods, type StaticPod } from "./static-pods.ts";
import { type DeploymentView, viewOf } from "./view.ts";

/** Each explanation costs a list of Pods, and a message names only a few children. */
const MAX_EXPLAINED = 5;

export interface Observed extends References {
  root: EDeployment;
  /** The children, their copies, and any other Deployment that has a child's name. */
  deployments: DeploymentView[];
  offline: string[];
  /** SuperEdge's static Pods on the targets that have no Deployment. */
  staticPods: StaticPod[];
}

export async function observe(
  root: EDeployment,
  { read, causes }: ObserveContext<Observed, unknown>,
): Promise<Observed> {
  const { namespace, name } = root.metadata;
  const pick = (each: Deployment): DeploymentView => viewOf(each, root.spec.rollout !== undefined);
  const withNamed = async (found: DeploymentView[], names: string[]): Promise<DeploymentView[]> => [
    ...found,
    ...(await getAll(read, Deployment, { namespace, names: missingFrom(found, names), ...AMONG_MANY }, pick)),
  ];

  // The children are read before the targets. Otherwise a stalled pass would delete the child of a newer target.
  const labels = { matchLabels: { [OWNER_LABEL]: labelValueOf(name) } };
  const labelled = await read.list(Deployment, { namespace, labels, pageSize: PAGE_SIZE }, pick);
  // A copy that has a child's owner reference but not its labels can be found only by its event.
  const known = new Set([...recordedIn(root), ...changedNames(causes, Deployment)]);
  const children = await withNamed(labelled, [...known]);

  const references = await readTargets(root, read);
  const { targets } = references;
  const wanted = excessOf(root, targets) ? [] : targets.map((target) => childNameOf(name, target));
  const unknown = wanted.filter((child) => !known.has(child));
  const offline = await readOffline(root, wanted.length > 0 ? targets : [], read);
  const away = new Set(offline.map((target) => childNameOf(name, target)));
  const online = wanted.filter((child) => !away.has(child));
  const deployments = await withNamed(children, unknown);
  const existing = new Set(deployments.map(nameOf));
  const childless = wanted.length > 0 ? targets.filter((target) => !existing.has(childNameOf(name, target))) : [];
  return {
    root,
    ...references,
    offline,
    staticPods: await readStaticPods(root, childless, read),
    deployments: await explained(deployments, online, read),
  };
}

/** Gives the first few children that have not rolled out the reasons of their Pods. */
async function explained(all: DeploymentView[], children: string[], read: Reader): Promise<DeploymentView[]> {
  const names = new Set(children);
  const chosen = all
    .filter((each) => names.has(nameOf(each)) && each.unready && each.unready.reason !== "NotObserved")
    .sort(byName)
    .slice(0, MAX_EXPLAINED);
  const causes = await util.mapLimit(
    chosen,
    MAX_EXPLAINED,
    async ({ workload }) => workload && explainRollout(read, workload),
  );
  return all.map((each) => (chosen.includes(each) ? { ...each, unready: causes[chosen.indexOf(each)] } : each));
}
