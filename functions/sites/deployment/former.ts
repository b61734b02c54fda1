import { patch, type Result, removeUnchanged, type Write } from "lull";
import { Deployment, isOwnedBy, isTerminating, nameOf } from "lull/kinds";
import { type EDeployment, modeOf } from "./api.ts";
import { childNameOf } from "./child.ts";
import type { Observed } from "./observe.ts";
import { dropMaker, takeBackFormer } from "./restored.ts";
import type { DeploymentView } from "./view.ts";

/** The Deployments whose controller is an EDeployment: its present and former children, and copies of them. */
export interface Family {
  children: DeploymentView[];
  /** The children whose unit or Node is no longer a target. */
  former: DeploymentView[];
  /** Whether the former children stay, because a slip could have cost them their targets. */
  kept: boolean;
  /** Whether the spec has no placement although some former children run at sites. */
  placementDropped: boolean;
  /** Deletes former children or takes them back, and takes the owner reference off copies. */
  writes: Write[];
}

/** Lists the Deployments that the status names. */
export function recordedIn({ status }: EDeployment): string[] {
  return [...(status?.targets ?? []).map(({ deployment }) => deployment), ...(status?.formerDeployments ?? [])];
}

export function familyOf(
  { root, targets, missing, doubts, pendingGroups, deployments }: Observed,
  results: Result[],
): Family {
  const current = new Set(targets.map((target) => childNameOf(nameOf(root), target)));
  const written = root.status?.targets?.filter(({ generation }) => generation !== undefined) ?? [];
  const recorded = new Set([...written.map(({ deployment }) => deployment), ...(root.status?.formerDeployments ?? [])]);
  // A copy has a child's owner reference and labels, so those prove nothing alone.
  const isChild = (each: DeploymentView): boolean =>
    each.applied || current.has(nameOf(each)) || recorded.has(nameOf(each));
  const owned = deployments.filter((each) => isOwnedBy(each, root));
  const children = owned.filter(isChild);
  const copies = owned.filter((each) => !isChild(each) && !isTerminating(each));
  const former = children.filter((child) => !current.has(nameOf(child)) && !isTerminating(child));

  const placementDropped = modeOf(root) !== "Site" && former.some(({ atSite }) => atSite);
  const unsure = targets.length === 0 || placementDropped || [...missing, ...doubts, ...pendingGroups].length > 0;
  const removals = former.map((child) => removeUnchanged(Deployment, child, reasonFor(root, child)));
  const takeBacks = [
    ...deployments.flatMap((each) => (current.has(nameOf(each)) ? [] : takeBackFormer(root, each))),
    ...former.flatMap((child) => dropMaker(child, results) ?? []),
  ];
  const writes = [...(unsure ? takeBacks : removals), ...copies.map((copy) => disown(root, copy))];
  return { children, former, kept: unsure && former.length > 0, placementDropped, writes };
}

function reasonFor(root: EDeployment, { target, atSite }: DeploymentView): string {
  if (modeOf(root) === "Node")
    return `spec.template.spec.nodeSelector no longer selects Node ${target}, or that Node was deleted`;
  return atSite
    ? `spec.placement no longer includes NodeUnit ${target}, by name or through a group`
    : `spec.placement now chooses units, and this Deployment was for Node ${target}`;
}

/** Takes the owner reference off a copy, so that the garbage collector does not delete it with the EDeployment. */
function disown(root: EDeployment, copy: DeploymentView): Write {
  const ownerReferences = copy.metadata.ownerReferences?.filter(({ uid }) => uid !== root.metadata.uid);
  return patch(Deployment, copy, { metadata: { ownerReferences } });
}
