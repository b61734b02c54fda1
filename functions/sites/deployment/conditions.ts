import {
  condition,
  notReady,
  type PlannedCondition,
  type Rollout,
  ready,
  resolvedRefs,
  stableMessage,
  type staged,
  stalled,
  util,
} from "lull";
import { isTerminating, nameOf } from "lull/kinds";
import { RESOLVED_REFS } from "../references.ts";
import { modeOf } from "./api.ts";
import type { Family } from "./former.ts";
import type { Observed } from "./observe.ts";
import { unresolvedOverrides } from "./references.ts";
import { heldCondition } from "./static-pods.ts";
import type { TargetPlan } from "./target-plan.ts";
import type { DeploymentView } from "./view.ts";

export const AVAILABLE = "Available";
export const SITES_OFFLINE = "SitesOffline";
const MAX_CAUSE_BYTES = 300;

export function resolvedCondition(observed: Observed, family: Family, plans: TargetPlan[]): PlannedCondition {
  const { root, unknownTargets, pendingGroups } = observed;
  const unresolved = new Set([...obstacles(observed, family, plans), ...unresolvedOverrides(root, unknownTargets)]);
  if (unresolved.size > 0 || pendingGroups.length === 0) return resolvedRefs([...unresolved]);
  return condition(
    RESOLVED_REFS,
    "Unknown",
    "Progressing",
    `Waiting for NodeGroup ${util.summarize(pendingGroups, ", ")}`,
  );
}

/** Lists what is unresolved and keeps the root from being Ready. */
function obstacles(
  { root, targets, missing, doubts, unknownTargets }: Observed,
  { kept }: Family,
  plans: TargetPlan[],
): string[] {
  const held = plans.filter((each) => each.held).map(({ status }) => status.deployment);
  // A group may be empty on purpose, and an override may precede its target. Each counts only if it blocks a change.
  return [
    ...missing,
    ...(kept || targets.length === 0 ? doubts : []),
    ...(held.length > 0
      ? [...unresolvedOverrides(root, unknownTargets), `so lull does not scale down ${util.summarize(held, ", ")}`]
      : []),
  ];
}

export function readyCondition(
  observed: Observed,
  plans: TargetPlan[],
  family: Family,
  refused: ReadonlyMap<string, string>,
  halt: staged.Staging["halt"],
): PlannedCondition {
  const { root, targets, pendingGroups, offline, staticPods } = observed;
  const { former, kept, placementDropped } = family;
  const keeping = kept
    ? `. Kept until that is mended, or deleted by hand: ${util.summarize(former.map(nameOf).sort(), ", ")}`
    : "";
  const unresolved = util.summarize(obstacles(observed, family, plans));
  if (!modeOf(root)) return stalled("NoPlacement", `Set spec.placement, or a nodeSelector in the template${keeping}`);
  if (placementDropped) return notReady("NoPlacement", `spec.placement was removed${keeping}`);
  const { nodeUnits = [], nodeGroups = [] } = root.spec.placement ?? {};
  const namesNothing = modeOf(root) === "Site" && nodeUnits.length + nodeGroups.length === 0;
  if (targets.length === 0)
    return (namesNothing ? stalled : notReady)(
      "NoTargets",
      `${unresolved || "spec.placement gives no unit"}${keeping}`,
    );
  const away = offline.length > 0 ? `. Offline: ${util.summarize(offline, ", ")}` : "";
  if (halt) return (halt.isFinal ? stalled : notReady)("RolloutHalted", `${halt.message}${away}`);
  const errors = util.summarize(errorsIn(plans));
  if (errors) return (plans.some((each) => each.stalled) ? stalled : notReady)("TargetError", errors);
  if (staticPods.length > 0) return heldCondition(root, staticPods);
  if (unresolved) return notReady("UnresolvedRefs", `${unresolved}${keeping}`);
  const stuck = former.map(nameOf).flatMap((name) => (refused.has(name) ? [`${name}: ${refused.get(name)}`] : []));
  if (stuck.length > 0)
    return stableMessage(notReady("TargetError", `The API server refused to delete ${util.summarize(stuck)}`));
  const unready = online(observed, plans).filter(isUnready);
  const waiting = [
    ...pendingGroups.map((name) => `NodeGroup ${name}`),
    ...unready.toSorted((a, b) => urgencyOf(b) - urgencyOf(a)).map(describeWait),
    ...former.map(nameOf),
  ];
  if (waiting.length > 0) return notReady("Progressing", `Waiting for ${util.summarize(waiting, ", ")}${away}`);
  const done = `Deployments rolled out: ${plans.filter((each) => !isUnready(each)).length}${away}`;
  return plans.some(isUnready) ? notReady(SITES_OFFLINE, done) : ready(done);
}

export function online({ offline }: Observed, plans: TargetPlan[]): TargetPlan[] {
  return plans.filter(({ status }) => !offline.includes(status.name));
}

function isUnready({ child, write, status }: TargetPlan): boolean {
  return Boolean(write || status.outdated || !child || child.unready || isTerminating(child));
}

/** A message names only a few children: those that have failed, and then those that do not just wait for their turn. */
function urgencyOf(plan: TargetPlan): number {
  return hasFailed(plan) ? 2 : Number(!plan.status.outdated || plan.child?.templates.lastReady !== undefined);
}

export function availableCondition(children: (DeploymentView | undefined)[]): PlannedCondition {
  const count = children.filter((child) => child?.available).length;
  const all = count > 0 && count === children.length;
  const reason = all ? "MinimumReplicasAvailable" : "MinimumReplicasUnavailable";
  return condition(AVAILABLE, all, reason, `${count} of ${children.length} Deployments are available`);
}

/** Describes the rollout of the sites that are online. */
export function rolloutOf(plans: TargetPlan[], ready: PlannedCondition, halt: staged.Staging["halt"]): Rollout {
  const failures = [...errorsIn(plans), ...plans.filter(hasFailed).map(describeWait)];
  return {
    isUpdating: plans.some(({ isUpdating }) => isUpdating),
    ...(ready.reason === SITES_OFFLINE && plans.length > 0 && { isComplete: true }),
    failure: halt?.message ?? (util.summarize(failures) || undefined),
  };
}

function errorsIn(plans: TargetPlan[]): string[] {
  return plans.flatMap(({ status: { name, error } }) => (error ? [`${name}: ${error}`] : []));
}

function hasFailed({ child, write }: TargetPlan): boolean {
  return !write && child?.unready?.failed === true;
}

/** Names a child, with its own reason if it has one. */
function describeWait({ status: { deployment }, child, write }: TargetPlan): string {
  const why = write ? undefined : child?.unready;
  return why ? `${deployment} (${why.reason}: ${util.clip(why.message, MAX_CAUSE_BYTES)})` : deployment;
}
