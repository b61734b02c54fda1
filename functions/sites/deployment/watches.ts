import { type Changed, type Context, util, type Watch } from "lull";
import {
  controllerOf,
  Deployment,
  fieldSelector,
  getAll,
  isPaused,
  isTerminating,
  isTrue,
  type Key,
  keyOf,
  matches,
  metadataOf,
  nameOf,
  Pod,
  uidOf,
} from "lull/kinds";
import { type NodeChanges, type UnitChanges, watchNodes, watchUnits } from "../changes.ts";
import { NodeGroup } from "../group/api.ts";
import { AMONG_MANY, readyReason } from "../read.ts";
import { RESOLVED_REFS } from "../references.ts";
import { EDeployment, type Mode, modeOf } from "./api.ts";
import { labelValueOf, OWNER_LABEL } from "./child.ts";
import { recordedIn } from "./former.ts";
import { misjudges } from "./offline.ts";
import { overriddenTargets } from "./references.ts";
import { nodeOfStaticPod, STATIC_POD_NAMESPACE } from "./static-pods.ts";
import { unitsNamed } from "./targets.ts";

export const watches: Watch<EDeployment>[] = [
  { kind: Deployment, toRoots: fromDeployments },
  watchNodes(
    (changes, ctx) => findRoots(ctx, "Node", (root) => isAffectedByNodes(root, changes)),
    (root) => modeOf(root) === "Node",
  ),
  watchUnits((changes, ctx) => findRoots(ctx, "Site", (root) => isAffectedByUnits(root, changes))),
  { kind: NodeGroup, toRoots: ({ names }, ctx) => findRoots(ctx, "Site", (root) => namesGroup(root, names)) },
  {
    kind: Pod,
    on: ["delete"],
    when: ({ status }) => status?.heldNodes !== undefined && [STATIC_POD_NAMESPACE],
    toRoots: fromStaticPods,
  },
];

/** Finds the EDeployments that wait for one of these Pods to go. Most Pods are ruled out by name, with no read. */
async function fromStaticPods({ namespace, names }: Changed, ctx: Context): Promise<Key[]> {
  if (namespace !== STATIC_POD_NAMESPACE || !names.some((name) => /-\d+-/.test(name))) return [];
  return findRoots(ctx, "Node", (root) => names.some((name) => nodeOfStaticPod(root, name) !== undefined));
}

/** Finds each Deployment's owner, the one that an orphan's label names, and any EDeployment that wants its name. */
async function fromDeployments({ namespace, names }: Changed, { read }: Context): Promise<Key[]> {
  const lookup = { namespace, names, ...AMONG_MANY };
  const owners = new Set(
    await getAll(
      read,
      metadataOf(Deployment),
      lookup,
      (each) => controllerOf(each)?.uid ?? util.getOwn(each.metadata.labels, OWNER_LABEL),
    ),
  );
  const changed = new Set(names);
  return read.list(EDeployment, { namespace }, (root) =>
    owners.has(uidOf(root)) ||
    owners.has(labelValueOf(nameOf(root))) ||
    recordedIn(root).some((name) => changed.has(name))
      ? keyOf(root)
      : undefined,
  );
}

/** Finds the affected EDeployments of one mode. One with no mode yet is reconciled after its first status write. */
function findRoots({ read }: Context, mode: Mode, isAffected: (root: EDeployment) => boolean): Promise<Key[]> {
  return read.list(EDeployment, { fields: fieldSelector("status.mode", mode) }, (root) =>
    !isPaused(root) && readyReason(root) !== "InvalidSpec" && isAffected(root) ? keyOf(root) : undefined,
  );
}

function namesGroup({ spec }: EDeployment, groups: string[]): boolean {
  return groups.some((name) => spec.placement?.nodeGroups?.includes(name));
}

function targetsOf({ status }: EDeployment): Set<string> {
  return new Set(status?.targets?.map(({ name }) => name));
}

function isAffectedByNodes(root: EDeployment, { nodes, gone }: NodeChanges): boolean {
  // With too many targets the status lists none, so every heartbeat would look like a new target.
  if (readyReason(root) === "TooManyTargets") return gone.length > 0;
  const targets = targetsOf(root);
  const selector = { matchLabels: root.spec.template.spec?.nodeSelector };
  const overridden = new Set(overriddenTargets(root).filter((name) => !targets.has(name)));
  return (
    gone.some((name) => targets.has(name) || overridden.has(name)) ||
    (!isTrue(root, RESOLVED_REFS) && nodes.some((node) => overridden.has(nameOf(node)))) ||
    nodes.some((node) => targets.has(nameOf(node)) && misjudges(root, nameOf(node), !node.ready)) ||
    nodes.some((node) => matches(selector, node.metadata.labels) !== targets.has(nameOf(node)))
  );
}

function isAffectedByUnits(root: EDeployment, { units, gone, groups }: UnitChanges): boolean {
  // A root with an unresolved name may be waiting for any unit.
  if (!isTrue(root, RESOLVED_REFS)) return true;
  const targets = targetsOf(root);
  const named = new Set(unitsNamed(root.spec.placement, groups));
  const overridden = new Set(overriddenTargets(root));
  return (
    gone.some((name) => targets.has(name) || named.has(name) || overridden.has(name)) ||
    units.some((unit) => targets.has(nameOf(unit)) && misjudges(root, nameOf(unit), unit.isOffline)) ||
    units.some((unit) => (named.has(nameOf(unit)) && !isTerminating(unit)) !== targets.has(nameOf(unit)))
  );
}
