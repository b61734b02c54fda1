import {
  apply,
  batchOf,
  clip,
  condition,
  Deployment,
  getOwn,
  groupBy,
  isOwnedBy,
  isTerminating,
  keptStatus,
  matches,
  messageOf,
  nameOf,
  notReady,
  type Plan,
  type PlanContext,
  type PlannedCondition,
  progressOf,
  type Result,
  ready,
  refusalsIn,
  stableMessage,
  summarize,
  sumOf,
  type Write,
} from "../../../shared/index.ts";
import { type EDeployment, modeOf, RESOLVED_REFS, type TargetStatus } from "./api.ts";
import { childFor, childNameOf, HASH_ANNOTATION, specFor } from "./child.ts";
import { type Family, familyOf } from "./former.ts";
import { excessOf } from "./limits.ts";
import type { Observed } from "./observe.ts";
import { sizeOf } from "./replicas.ts";
import { countsOf, type DeploymentView } from "./view.ts";

export const AVAILABLE = "Available";
const REFUSED = "the API server refused the Deployment: ";
const MAX_ERROR_BYTES = 400;

interface TargetPlan {
  status: TargetStatus;
  child?: DeploymentView;
  write?: Write;
  /** Whether the child keeps a size above the spec's. */
  held?: boolean;
}

export function plan(observed: Observed, { results }: PlanContext): Plan<EDeployment> {
  const { root, targets, deployments } = observed;
  const mode = modeOf(root);
  const stored = keptStatus(root);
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
  const sent = groupBy(results, ({ write }) => write.at.name);
  const plans = targets.map((target) => {
    const name = childNameOf(nameOf(root), target);
    return planTarget(observed, target, byName.get(name), before.get(target), sent.get(name) ?? []);
  });
  const progress = progressOf(results, Deployment);
  const resolved = resolvedCondition(observed, family, plans);
  const { writes, resume } = batchOf([...plans.flatMap(({ write }) => write ?? []), ...family.writes], progress);

  return {
    writes,
    resume,
    // Even an apply that changes nothing returns the child's generation, and only another round can store that.
    more: writes.length > 0,
    status: {
      ...counts,
      mode,
      targets: plans.map(({ status }) => status),
      ...(former.length > 0 && { formerDeployments: former.map(nameOf).sort() }),
      conditions: [
        readyCondition(observed, plans, family, resolved, progress.refused),
        availableCondition([...plans.map(({ child }) => child), ...(family.kept ? former : [])]),
        resolved,
      ],
    },
  };
}

/** Plans one target's child. `sent` has the results of this pass's writes to it. */
function planTarget(
  observed: Observed,
  target: string,
  seen: DeploymentView | undefined,
  before: TargetStatus | undefined,
  sent: Result[],
): TargetPlan {
  const { root } = observed;
  const deployment = childNameOf(nameOf(root), target);
  const child = seen && isOwnedBy(seen, root) ? seen : undefined;
  const applied = sent.flatMap((each) => (each.outcome === "done" && each.write.op === "apply" ? [each.object] : []));
  const generation = child && (applied.at(-1)?.metadata.generation ?? before?.generation);
  const { replicas = 0, readyReplicas = 0 } = child?.counts ?? {};
  const status = { name: target, deployment, generation, replicas, readyReplicas };
  const failed = (error: string): TargetPlan => ({ status: { ...status, error: clip(error, MAX_ERROR_BYTES) }, child });
  if (seen && !child)
    return failed(`Deployment ${deployment} belongs to someone else; delete it or rename this EDeployment`);

  let spec: ReturnType<typeof specFor>;
  try {
    spec = specFor(root, target);
  } catch (error) {
    return failed(messageOf(error));
  }
  const size = sizeOf(observed, spec.replicas, child?.appliedReplicas);
  const held = spec.replicas !== undefined && size !== spec.replicas;
  const wanted = childFor(root, target, { ...spec, replicas: size });
  // Any edit of the child's spec moves its generation.
  const upToDate =
    child?.hash === getOwn(wanted.metadata.annotations, HASH_ANNOTATION) &&
    child?.metadata.generation === generation &&
    matches({ matchLabels: wanted.metadata.labels }, child?.metadata.labels);
  if (upToDate || (child && isTerminating(child))) return { status, child, held };

  const refusal = refusalsIn(sent).at(-1)?.message;
  if (refusal === undefined) return { status, child, held, write: apply(Deployment, wanted, child) };
  // The stored error is kept. The server's wording can vary between tries, and each change would cause an event.
  const known = root.status?.observedGeneration === root.metadata.generation && before?.error?.startsWith(REFUSED);
  return failed((known && before?.error) || `${REFUSED}${refusal}`);
}

function resolvedCondition(
  { targets, missing, doubts, pendingGroups, unknownTargets }: Observed,
  { kept }: Family,
  plans: TargetPlan[],
): PlannedCondition {
  const held = plans.filter((each) => each.held).map(({ status }) => status.deployment);
  const stray = `spec.overrides names what does not exist (${summarize(unknownTargets, ", ")})`;
  // A group may be empty on purpose, and an override may precede its target. Each counts only if it blocks a change.
  const unresolved = [
    ...missing,
    ...(kept || targets.length === 0 ? doubts : []),
    ...(held.length > 0 ? [`${stray}, so lull does not scale down ${summarize(held, ", ")}`] : []),
  ];
  if (unresolved.length > 0) return condition(RESOLVED_REFS, false, "NotFound", summarize(unresolved));
  const pending = summarize(pendingGroups, ", ");
  if (pending) return condition(RESOLVED_REFS, "Unknown", "Progressing", `Waiting for NodeGroup ${pending}`);
  return condition(RESOLVED_REFS, true, "ResolvedRefs", "The placement names nothing that is missing");
}

function readyCondition(
  { root, targets, pendingGroups }: Observed,
  plans: TargetPlan[],
  { former, kept, placementDropped }: Family,
  resolved: PlannedCondition,
  refused: ReadonlyMap<string, string>,
): PlannedCondition {
  const keeping = kept
    ? `. Kept until that is mended, or deleted by hand: ${summarize(former.map(nameOf).sort(), ", ")}`
    : "";
  const unresolved = resolved.status === "False" ? resolved.message : undefined;
  if (!modeOf(root)) return notReady("NoPlacement", `Set spec.placement, or a nodeSelector in the template${keeping}`);
  if (placementDropped) return notReady("NoPlacement", `spec.placement was removed${keeping}`);
  if (targets.length === 0) return notReady("NoTargets", `${unresolved ?? "spec.placement gives no unit"}${keeping}`);
  const errors = plans.flatMap(({ status: { name, error } }) => (error ? [`${name}: ${error}`] : []));
  if (errors.length > 0) return notReady("TargetError", summarize(errors));
  if (unresolved) return notReady("UnresolvedRefs", `${unresolved}${keeping}`);
  const stuck = former.map(nameOf).flatMap((name) => (refused.has(name) ? [`${name}: ${refused.get(name)}`] : []));
  if (stuck.length > 0)
    return stableMessage(notReady("TargetError", `The API server refused to delete ${summarize(stuck)}`));
  const waiting = [
    ...pendingGroups.map((name) => `NodeGroup ${name}`),
    ...plans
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
