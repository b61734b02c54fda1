import { condition, type PlannedCondition, ready, type StatusOf, util } from "lull";
import { conditionOf } from "lull/kinds";
import { type MachineDeployment, minReadySecondsOf } from "../api.ts";
import { countsOf, notComplete } from "../machines/status.ts";
import type { DeploymentState } from "./state.ts";

export const PROGRESSING = "Progressing";
export const ROLLED_OUT = "NewMachineSetAvailable";

type RolloutCounts = Record<"replicas" | "updatedReplicas" | "availableReplicas", number>;

interface RolloutProgress {
  progressing: PlannedCondition;
  /** The time of the last progress. */
  since: string;
  /** This is set while a rollout is under way and not yet late. */
  deadline?: Date;
}

export function isComplete({ strategy, current, oldCount }: DeploymentState): boolean {
  const { live = [], held = [], available = 0 } = current ?? {};
  return live.length === strategy.replicas && available === live.length && held.length + oldCount === 0;
}

/** Gives the status, and the time at which a rollout that is under way will be late. */
export function statusOf(deployment: DeploymentState, now: Date): [StatusOf<MachineDeployment>, Date | undefined] {
  const { root, strategy, states, current, strays, oldCount } = deployment;
  const counts = { ...countsOf(root, states, now, strays), updatedReplicas: current?.live.length ?? 0 };
  const { progressing, since, deadline } = progressOf(deployment, counts, now);
  const message = `${counts.updatedReplicas} of ${strategy.replicas} Machines are updated, ${counts.availableReplicas} are available and ${oldCount} old ones exist`;
  const readiness = isComplete(deployment) ? ready(message) : notComplete(message, states);
  const status = {
    ...counts,
    unavailableReplicas: Math.max(0, util.sumOf(states, ({ size }) => size) - counts.availableReplicas),
    awaitingNodes: counts.awaitingNodes || deadline !== undefined,
    lastProgressTime: since,
    conditions: [readiness, availability(deployment, counts), progressing],
  };
  return [status, deadline];
}

function availability({ strategy }: DeploymentState, { availableReplicas }: RolloutCounts): PlannedCondition {
  const needed = strategy.type === "Recreate" ? strategy.replicas : strategy.floor;
  return availableReplicas >= needed
    ? condition("Available", true, "MinimumReplicasAvailable", `At least ${needed} Machines are available`)
    : condition("Available", false, "MinimumReplicasUnavailable", `Fewer than ${needed} Machines are available`);
}

function progressOf(deployment: DeploymentState, counts: RolloutCounts, now: Date): RolloutProgress {
  const { root, strategy } = deployment;
  const stored = conditionOf(root, PROGRESSING);
  const sameSpec = stored !== undefined && stored.observedGeneration === root.metadata.generation;
  const last = (sameSpec && !hasAdvanced(root, counts) && root.status?.lastProgressTime) || util.timestamp(now);
  const progress = (status: boolean | "Unknown", reason: string, message: string, since = last): RolloutProgress => ({
    progressing: condition(PROGRESSING, status, reason, message),
    since,
  });

  if (strategy.paused) return progress("Unknown", "DeploymentPaused", "Set spec.paused to false to go on");
  if (isComplete(deployment) || (sameSpec && stored.reason === ROLLED_OUT))
    return progress(true, ROLLED_OUT, "The rollout is complete");
  const awaitsUser = counts.replicas > counts.updatedReplicas && counts.availableReplicas >= strategy.replicas;
  if (strategy.type === "OnDelete" && awaitsUser)
    return progress("Unknown", "WaitingForDelete", "Delete an old Machine to have it replaced");

  const start = stored?.status === "Unknown" ? util.timestamp(now) : last;
  const seconds = strategy.deadlineSeconds;
  // A Machine that is ready at once still shows no progress until minReadySeconds have passed.
  const deadline = new Date(Date.parse(start) + (minReadySecondsOf(root) + seconds) * 1000);
  return now < deadline
    ? { ...progress(true, "MachineSetUpdated", "The rollout is under way", start), deadline }
    : progress(false, "ProgressDeadlineExceeded", `No progress for ${seconds} s; look at the newest Machines`, start);
}

function hasAdvanced({ status }: MachineDeployment, counts: RolloutCounts): boolean {
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status ?? {};
  return (
    counts.updatedReplicas > updatedReplicas ||
    counts.availableReplicas > availableReplicas ||
    counts.replicas - counts.updatedReplicas < replicas - updatedReplicas
  );
}
