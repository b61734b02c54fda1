import {
  apply,
  clip,
  condition,
  Deployment,
  getOwn,
  invalidSpec,
  isOwnedBy,
  isTerminating,
  keptStatus,
  matches,
  messageOf,
  nameOf,
  notReady,
  type Plan,
  type PlannedCondition,
  ready,
  stableMessage,
  summarize,
  sumOf,
  type Write,
} from "../../../shared/index.ts";
import { batchOf } from "../batch.ts";
import { type EDeployment, modeOf, RESOLVED_REFS, type TargetStatus } from "./api.ts";
import { childFor, childNameOf, HASH_ANNOTATION, withReplicas } from "./child.ts";
import { faultsOf } from "./faults.ts";
import { type Family, familyOf } from "./former.ts";
import type { Observed } from "./observe.ts";
import { sizeOf } from "./replicas.ts";
import { excessOf } from "./size.ts";
import { countsOf, type DeploymentView } from "./view.ts";

export const AVAILABLE = "Available";
const REFUSED = "the API server refused the Deployment: ";
const MAX_ERROR_BYTES = 400;

interface Outcome {
  status: TargetStatus;
  child?: DeploymentView;
  write?: Write;
  /** Whether the child keeps a size above the spec's. */
  held?: boolean;
}

export function plan(observed: Observed): Plan<EDeployment> {
  const { root, targets, deployments, progress } = observed;
  const mode = modeOf(root);
  const stored = keptStatus(root);
  const faults = faultsOf(root);
  if (faults.length > 0) return { writes: [], status: { ...stored, conditions: [invalidSpec(faults)] } };

  const family = familyOf(observed);
  const { children, former } = family;
  const counts = countsOf((field) => sumOf(children, (child) => child.counts[field]));
  const excess = excessOf(root, targets);
  if (excess) {
    const tooMany = notReady("TooManyTargets", `${excess}, so no Deployment is changed`);
    const conditions = [tooMany, availableCondition(children), resolvedCondition(observed, family, [])];
    return { writes: [], status: { ...stored, ...counts, mode, conditions } };
  }

  const byName = new Map(deployments.map((each) => [nameOf(each), each]));
  const before = new Map(stored.targets?.map((each) => [each.name, each]));
  const outcomes = targets.map((target) =>
    planTarget(observed, target, byName.get(childNameOf(nameOf(root), target)), before.get(target)),
  );
  const resolved = resolvedCondition(observed, family, outcomes);
  const { writes, resume } = batchOf([...outcomes.flatMap(({ write }) => write ?? []), ...family.writes], progress);

  return {
    writes,
    resume,
    // A write that changes nothing still tells the generation, which only a further round can store.
    more: writes.length > 0,
    status: {
      ...counts,
      mode,
      targets: outcomes.map(({ status }) => status),
      ...(former.length > 0 && { formerDeployments: former.map(nameOf).sort() }),
      conditions: [
        readyCondition(observed, outcomes, family, resolved),
        availableCondition([...outcomes.map(({ child }) => child), ...(family.kept ? former : [])]),
        resolved,
      ],
    },
  };
}

function planTarget(
  observed: Observed,
  target: string,
  seen: DeploymentView | undefined,
  before: TargetStatus | undefined,
): Outcome {
  const { root, written, progress } = observed;
  const deployment = childNameOf(nameOf(root), target);
  const child = seen && isOwnedBy(seen, root) ? seen : undefined;
  const generation = child && (written.get(deployment) ?? before?.generation);
  const { replicas = 0, readyReplicas = 0 } = child?.counts ?? {};
  const status = { name: target, deployment, generation, replicas, readyReplicas };
  const failed = (error: string): Outcome => ({ status: { ...status, error: clip(error, MAX_ERROR_BYTES) }, child });
  if (seen && !child)
    return failed(`Deployment ${deployment} belongs to someone else; delete it or rename this EDeployment`);

  let specified: Deployment;
  try {
    specified = childFor(root, target);
  } catch (error) {
    return failed(messageOf(error));
  }
  const { replicas: size, held } = sizeOf(observed, specified.spec?.replicas, child);
  const wanted = withReplicas(specified, size);
  // Any edit of the child's spec moves its generation.
  const upToDate =
    child?.hash === getOwn(wanted.metadata.annotations, HASH_ANNOTATION) &&
    child?.metadata.generation === generation &&
    matches({ matchLabels: wanted.metadata.labels }, child?.metadata.labels);
  if (upToDate || (child && isTerminating(child))) return { status, child, held };

  const refusal = progress.refused.get(deployment);
  if (refusal === undefined) return { status, child, held, write: apply(Deployment, wanted, child) };
  // The server's wording can vary from try to try, and each change would be a write and an echo.
  const known = root.status?.observedGeneration === root.metadata.generation && before?.error?.startsWith(REFUSED);
  return failed((known && before?.error) || `${REFUSED}${refusal}`);
}

function resolvedCondition(
  { targets, missing, doubts, pendingGroups, unknownTargets }: Observed,
  { kept }: Family,
  outcomes: Outcome[],
): PlannedCondition {
  const held = outcomes.filter((each) => each.held).map(({ status }) => status.deployment);
  const stray = `spec.overrides names what does not exist (${summarize(unknownTargets, ", ")})`;
  // A group may be empty on purpose, and an override may come before its target. So those count only with an effect.
  const unresolved = [
    ...missing,
    ...(kept || targets.length === 0 ? doubts : []),
    ...(held.length > 0 ? [`${stray}, so lull does not scale down ${summarize(held, ", ")}`] : []),
  ];
  if (unresolved.length > 0) return condition(RESOLVED_REFS, false, "NotFound", summarize(unresolved));
  if (pendingGroups.length > 0)
    return condition(
      RESOLVED_REFS,
      "Unknown",
      "Progressing",
      `Waiting for NodeGroup ${summarize(pendingGroups, ", ")}`,
    );
  return condition(RESOLVED_REFS, true, "ResolvedRefs", "The placement names nothing that is missing");
}

function readyCondition(
  { root, targets, pendingGroups, progress }: Observed,
  outcomes: Outcome[],
  { former, kept, placementDropped }: Family,
  resolved: PlannedCondition,
): PlannedCondition {
  const keeping = kept
    ? `. Kept until that is mended, or deleted by hand: ${summarize(former.map(nameOf).sort(), ", ")}`
    : "";
  const unresolved = resolved.status === "False" ? resolved.message : undefined;
  if (!modeOf(root)) return notReady("NoPlacement", `Set spec.placement, or a nodeSelector in the template${keeping}`);
  if (placementDropped) return notReady("NoPlacement", `spec.placement was removed${keeping}`);
  if (targets.length === 0) return notReady("NoTargets", `${unresolved ?? "spec.placement gives no unit"}${keeping}`);
  const errors = outcomes.flatMap(({ status: { name, error } }) => (error ? [`${name}: ${error}`] : []));
  if (errors.length > 0) return notReady("TargetError", summarize(errors));
  if (unresolved) return notReady("UnresolvedRefs", `${unresolved}${keeping}`);
  const stuck = former.map(nameOf).filter((name) => progress.refused.has(name));
  if (stuck.length > 0) {
    const refusals = stuck.map((name) => `${name}: ${progress.refused.get(name)}`);
    return stableMessage(notReady("TargetError", `The API server refused to delete ${summarize(refusals)}`));
  }
  const waiting = [
    ...pendingGroups.map((name) => `NodeGroup ${name}`),
    ...outcomes
      .filter(({ child, write }) => write || !child?.rolledOut || isTerminating(child))
      .map(({ status }) => status.deployment),
    ...former.map(nameOf),
  ];
  if (waiting.length > 0) return notReady("Progressing", `Waiting for ${summarize(waiting, ", ")}`);
  return ready(`Deployments rolled out: ${targets.length}`);
}

function availableCondition(children: (DeploymentView | undefined)[]): PlannedCondition {
  const count = children.filter((child) => child?.available).length;
  const all = count > 0 && count === children.length;
  const reason = all ? "MinimumReplicasAvailable" : "MinimumReplicasUnavailable";
  return condition(AVAILABLE, all, reason, `${count} of ${children.length} Deployments are available`);
}
