import {
  apply,
  clip,
  condition,
  Deployment,
  invalidSpec,
  isOwnedBy,
  isTerminating,
  keptStatus,
  messageOf,
  nameOf,
  notReady,
  own,
  type Plan,
  type PlannedCondition,
  quoted,
  ready,
  removeUnchanged,
  some,
  sumOf,
  type Write,
} from "../../../shared/index.ts";
import { batchOf } from "../batch.ts";
import { type EDeployment, modeOf, type TargetStatus } from "./api.ts";
import { childFor, childNameOf, HASH_ANNOTATION } from "./child.ts";
import { faultsOf } from "./faults.ts";
import { countsOf, type DeploymentView, type Observed } from "./observe.ts";
import { excessOf } from "./size.ts";

export const AVAILABLE = "Available";
const REFUSED = "the API server refused the Deployment: ";
const MAX_ERROR_BYTES = 400;

interface Outcome {
  status: TargetStatus;
  child?: DeploymentView;
  write?: Write;
}

export function plan(observed: Observed): Plan<EDeployment> {
  const { root, targets, deployments, silentGroups, progress } = observed;
  const mode = modeOf(root);
  const stored = keptStatus(root);
  const faults = faultsOf(root);
  if (faults.length > 0) return { writes: [], status: { ...stored, conditions: [invalidSpec(faults)] } };

  const children = deployments.filter((each) => isOwnedBy(each, root));
  const counts = countsOf((field) => sumOf(children, (child) => child.counts[field]));
  const excess = excessOf(root, targets);
  if (excess) {
    const tooMany = notReady("TooManyTargets", `${excess}, so no Deployment is changed`);
    return { writes: [], status: { ...stored, ...counts, mode, conditions: [tooMany, availableCondition(children)] } };
  }

  const byName = new Map(deployments.map((each) => [nameOf(each), each]));
  const before = new Map(stored.targets?.map((each) => [each.name, each]));
  const outcomes = targets.map((target) =>
    planTarget(observed, target, byName.get(childNameOf(nameOf(root), target)), before.get(target)),
  );
  const current = new Set(outcomes.map(({ status }) => status.deployment));
  const former = children.filter((child) => !current.has(nameOf(child)) && !isTerminating(child));
  // A group that has not spoken yet, as after a restore, may still hold the sites of these children.
  const removals =
    silentGroups.length > 0
      ? []
      : former.map((child) => removeUnchanged(Deployment, child, "the spec no longer has its target"));
  const { writes, resume } = batchOf([...outcomes.flatMap(({ write }) => write ?? []), ...removals], progress);

  return {
    writes,
    resume,
    // A write that changes nothing still tells the generation, which only a further round can store.
    more: writes.length > 0,
    status: {
      ...counts,
      mode,
      targets: outcomes.map(({ status }) => status),
      conditions: [readyCondition(observed, outcomes, former), availableCondition(outcomes.map(({ child }) => child))],
    },
  };
}

function planTarget(
  { root, written, progress }: Observed,
  target: string,
  seen: DeploymentView | undefined,
  before: TargetStatus | undefined,
): Outcome {
  const deployment = childNameOf(nameOf(root), target);
  const child = seen && isOwnedBy(seen, root) ? seen : undefined;
  const generation = child && (written.get(deployment) ?? before?.generation);
  const { replicas = 0, readyReplicas = 0 } = child?.counts ?? {};
  const status = { name: target, deployment, generation, replicas, readyReplicas };
  const failed = (error: string): Outcome => ({ status: { ...status, error: clip(error, MAX_ERROR_BYTES) }, child });
  if (seen && !child)
    return failed(`Deployment ${deployment} belongs to someone else; delete it or rename this EDeployment`);

  let wanted: Deployment;
  try {
    wanted = childFor(root, target);
  } catch (error) {
    return failed(messageOf(error));
  }
  // Any edit of the child's spec moves its generation.
  const upToDate =
    child?.hash === own(wanted.metadata.annotations, HASH_ANNOTATION) && child?.metadata.generation === generation;
  if (upToDate || (child && isTerminating(child))) return { status, child };

  const refusal = progress.refused.get(deployment);
  if (refusal === undefined) return { status, child, write: apply(Deployment, wanted, child) };
  // The server's wording can vary from try to try, and each change would be a write and an echo.
  const known = root.status?.observedGeneration === root.metadata.generation && before?.error?.startsWith(REFUSED);
  return failed((known && before?.error) || `${REFUSED}${refusal}`);
}

function readyCondition(
  { root, targets, silentGroups, progress }: Observed,
  outcomes: Outcome[],
  former: DeploymentView[],
): PlannedCondition {
  const mode = modeOf(root);
  if (!mode) return notReady("NoPlacement", "Set spec.placement, or a nodeSelector in the template");
  if (targets.length === 0) {
    const message =
      mode === "Site" ? "spec.placement names no unit that exists" : "The template's nodeSelector matches no Node";
    return notReady("NoTargets", message);
  }
  const errors = outcomes.flatMap(({ status: { name, error } }) => (error ? [`${name}: ${error}`] : []));
  if (errors.length > 0) return notReady("TargetError", some(errors));
  const stuck = former.map(nameOf).filter((name) => progress.refused.has(name));
  if (stuck.length > 0) {
    const refusals = stuck.map((name) => `${name}: ${progress.refused.get(name)}`);
    return quoted(notReady("TargetError", `The API server refused to delete ${some(refusals)}`));
  }
  const waiting = [
    ...silentGroups.map((name) => `NodeGroup ${name}`),
    ...outcomes
      .filter(({ child, write }) => write || !child?.rolledOut || isTerminating(child))
      .map(({ status }) => status.deployment),
    ...former.map(nameOf),
  ];
  if (waiting.length > 0) return notReady("Progressing", `Waiting for ${some(waiting, ", ")}`);
  return ready(`Deployments rolled out: ${targets.length}`);
}

function availableCondition(children: (DeploymentView | undefined)[]): PlannedCondition {
  const count = children.filter((child) => child?.available).length;
  const all = count > 0 && count === children.length;
  const reason = all ? "MinimumReplicasAvailable" : "MinimumReplicasUnavailable";
  return condition(AVAILABLE, all, reason, `${count} of ${children.length} Deployments are available`);
}
