import {
  condition,
  conditionOf,
  isTerminating,
  notReady,
  type PlannedCondition,
  ready,
  type StatusOf,
  sumOf,
  timestamp,
} from "../../../shared/index.ts";
import { deadlineSecondsOf, type MachineDeployment, replicasOf } from "../api.ts";
import { countsOf } from "../machines/status.ts";
import { boundsOf, strategyOf } from "./bounds.ts";
import { type DeploymentState, oldCountOf } from "./state.ts";

const PROGRESSING = "Progressing";
const ROLLED_OUT = "NewMachineSetAvailable";

type RolloutCounts = Record<"replicas" | "updatedReplicas" | "availableReplicas", number>;

interface RolloutProgress {
  progressing: PlannedCondition;
  lastProgressTime: string;
  /** This is set while a rollout is under way and not yet late. */
  deadline?: Date;
}

export function isComplete(deployment: DeploymentState): boolean {
  const { live = [], held = [], available = 0 } = deployment.current ?? {};
  const others = held.length + oldCountOf(deployment);
  return live.length === replicasOf(deployment.root) && available === live.length && others === 0;
}

export function statusOf(
  deployment: DeploymentState,
  now: Date,
): { status: StatusOf<MachineDeployment>; deadline?: Date } {
  const { root, states, current, strays } = deployment;
  const counts = countsOf(root, states, now);
  const leaving = strays.filter(isTerminating).length;
  const tally: RolloutCounts = {
    replicas: counts.replicas + strays.length - leaving,
    updatedReplicas: current?.live.length ?? 0,
    availableReplicas: counts.availableReplicas,
  };
  const complete = isComplete(deployment);
  const { progressing, lastProgressTime, deadline } = progressOf(root, tally, complete, now);
  const message = `${tally.updatedReplicas} of ${replicasOf(root)} Machines are updated, ${tally.availableReplicas} are available and ${oldCountOf(deployment)} old ones exist`;
  const status = {
    ...counts,
    ...tally,
    terminatingReplicas: counts.terminatingReplicas + leaving,
    unavailableReplicas: Math.max(0, sumOf(states, ({ size }) => size) - tally.availableReplicas),
    awaitingNodes: counts.awaitingNodes || deadline !== undefined,
    lastProgressTime,
    conditions: [complete ? ready(message) : notReady("NotComplete", message), availability(root, tally), progressing],
  };
  return { status, deadline };
}

function availability(root: MachineDeployment, { availableReplicas }: RolloutCounts): PlannedCondition {
  const { replicas, floor } = boundsOf(root);
  const needed = strategyOf(root).type === "Recreate" ? replicas : floor;
  return availableReplicas >= needed
    ? condition("Available", true, "MinimumReplicasAvailable", `At least ${needed} Machines are available`)
    : condition("Available", false, "MinimumReplicasUnavailable", `Fewer than ${needed} Machines are available`);
}

function progressOf(root: MachineDeployment, tally: RolloutCounts, complete: boolean, now: Date): RolloutProgress {
  const stored = conditionOf(root, PROGRESSING);
  const sameSpec = stored !== undefined && stored.observedGeneration === root.metadata.generation;
  const since = (sameSpec && !hasAdvanced(root, tally) && root.status?.lastProgressTime) || timestamp(now);
  const state = (
    status: boolean | "Unknown",
    reason: string,
    message: string,
    lastProgressTime = since,
  ): RolloutProgress => ({
    progressing: condition(PROGRESSING, status, reason, message),
    lastProgressTime,
  });

  if (root.spec.paused) return state("Unknown", "DeploymentPaused", "Set spec.paused to false to go on");
  if (complete || (sameSpec && stored.reason === ROLLED_OUT)) return state(true, ROLLED_OUT, "The rollout is complete");
  const awaitsUser = tally.replicas > tally.updatedReplicas && tally.availableReplicas >= replicasOf(root);
  if (strategyOf(root).type === "OnDelete" && awaitsUser)
    return state("Unknown", "WaitingForDelete", "Delete an old Machine to have it replaced");

  const start = stored?.status === "Unknown" ? timestamp(now) : since;
  const seconds = deadlineSecondsOf(root);
  const deadline = new Date(Date.parse(start) + seconds * 1000);
  return now < deadline
    ? { ...state(true, "MachineSetUpdated", "The rollout is under way", start), deadline }
    : state(false, "ProgressDeadlineExceeded", `No progress for ${seconds} s; look at the newest Machines`, start);
}

function hasAdvanced({ status }: MachineDeployment, tally: RolloutCounts): boolean {
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status ?? {};
  return (
    tally.updatedReplicas > updatedReplicas ||
    tally.availableReplicas > availableReplicas ||
    tally.replicas - tally.updatedReplicas < replicas - updatedReplicas
  );
}
