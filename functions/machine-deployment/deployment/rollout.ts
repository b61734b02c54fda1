import { type PlannedCondition, type Result, type Rollout, refusalsIn } from "lull";
import { conditionOf, isRestored, sameKind } from "lull/kinds";
import { MachineSet } from "../api.ts";
import { REPLICA_FAILURE, refused } from "../machines/status.ts";
import type { DeploymentState } from "./state.ts";
import { isComplete, PROGRESSING, ROLLED_OUT } from "./status.ts";

/** Describes the rollout for the runtime, given the planned conditions. Scaling alone is no rollout. */
export function rolloutOf(
  deployment: DeploymentState,
  planned: PlannedCondition[],
  results: Result[],
): Rollout | undefined {
  const { root, strategy, current, oldCount } = deployment;
  // A pass that stalled may have made its set for a rollout that another pass has since reported.
  const isReported = conditionOf(root, "RolledOut")?.observedGeneration === root.metadata.generation;
  const madeSet = !isReported && results.some(({ write }) => write.op === "create" && sameKind(write.kind, MachineSet));
  const isUpdating = !strategy.paused && (!current || oldCount > 0 || madeSet);
  // The runtime takes a root that lacks the condition for a new one. After an upgrade or a restore it is not.
  const hasRun = isRestored(root) || conditionOf(root, PROGRESSING)?.reason === ROLLED_OUT;
  const isUnreported = hasRun && !conditionOf(root, "RolledOut");
  if (isUnreported && !isUpdating && !isComplete(deployment)) return undefined;
  return { isUpdating, failure: whyFailed(deployment, planned, results) };
}

function whyFailed({ root }: DeploymentState, planned: PlannedCondition[], results: Result[]): string | undefined {
  const [refusal] = refusalsIn(results).filter(({ fight }) => !fight);
  if (refusal) {
    const [failure, stored] = [refused([refusal]), conditionOf(root, REPLICA_FAILURE)];
    // The API server's words differ at each try, and each change would be a status write.
    return `${failure.reason}: ${stored && stored.reason === failure.reason ? stored.message : failure.message}`;
  }
  const failure =
    planned.find(({ type }) => type === REPLICA_FAILURE) ??
    planned.find(({ type, status }) => type === PROGRESSING && status === "False");
  return failure && `${failure.reason}: ${failure.message}`;
}
