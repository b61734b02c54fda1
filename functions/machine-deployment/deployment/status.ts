import {
  condition,
  conditionOf,
  isTerminating,
  notReady,
  type PlannedCondition,
  ready,
  sumOf,
  timestamp,
} from "../../../shared/index.ts";
import { deadlineSecondsOf, type MachineDeployment, replicasOf } from "../api.ts";
import { countsOf, type StatusOf } from "../machines/status.ts";
import { boundsOf, strategyOf } from "./bounds.ts";
import { type Fleet, oldCountOf } from "./fleet.ts";

const PROGRESSING = "Progressing";
const ROLLED_OUT = "NewMachineSetAvailable";

interface Tally {
  replicas: number;
  updatedReplicas: number;
  availableReplicas: number;
}

interface Progress {
  progressing: PlannedCondition;
  lastProgressTime: string;
  /** Set while a rollout is under way and in time. */
  deadline?: Date;
}

export function isComplete(root: MachineDeployment, fleet: Fleet): boolean {
  const { live = [], held = [], available = 0 } = fleet.current ?? {};
  return live.length === replicasOf(root) && available === live.length && held.length + oldCountOf(fleet) === 0;
}

export function statusOf(
  root: MachineDeployment,
  fleet: Fleet,
  now: Date,
): { status: StatusOf<MachineDeployment>; deadline?: Date } {
  const counts = countsOf(root, fleet.pools, now);
  const leaving = fleet.strays.filter(isTerminating).length;
  const tally: Tally = {
    replicas: counts.replicas + fleet.strays.length - leaving,
    updatedReplicas: fleet.current?.live.length ?? 0,
    availableReplicas: counts.availableReplicas,
  };
  const complete = isComplete(root, fleet);
  const { progressing, lastProgressTime, deadline } = progressOf(root, tally, complete, now);
  const message = `${tally.updatedReplicas} of ${replicasOf(root)} Machines are updated, ${tally.availableReplicas} are available and ${oldCountOf(fleet)} old ones exist`;
  const status = {
    ...counts,
    ...tally,
    terminatingReplicas: counts.terminatingReplicas + leaving,
    unavailableReplicas: Math.max(0, sumOf(fleet.pools, ({ size }) => size) - tally.availableReplicas),
    awaitingNodes: counts.awaitingNodes || deadline !== undefined,
    lastProgressTime,
    conditions: [complete ? ready(message) : notReady("NotComplete", message), availability(root, tally), progressing],
  };
  return { status, deadline };
}

function availability(root: MachineDeployment, { availableReplicas }: Tally): PlannedCondition {
  const { replicas, floor } = boundsOf(root);
  const needed = strategyOf(root).type === "Recreate" ? replicas : floor;
  return availableReplicas >= needed
    ? condition("Available", true, "MinimumReplicasAvailable", `At least ${needed} Machines are available`)
    : condition("Available", false, "MinimumReplicasUnavailable", `Fewer than ${needed} Machines are available`);
}

function progressOf(root: MachineDeployment, tally: Tally, complete: boolean, now: Date): Progress {
  const stored = conditionOf(root, PROGRESSING);
  const sameSpec = stored !== undefined && stored.observedGeneration === root.metadata.generation;
  const since = (sameSpec && !hasAdvanced(root, tally) && root.status?.lastProgressTime) || timestamp(now);
  const state = (status: boolean | "Unknown", reason: string, message: string, lastProgressTime = since): Progress => ({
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

function hasAdvanced({ status }: MachineDeployment, tally: Tally): boolean {
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status ?? {};
  return (
    tally.updatedReplicas > updatedReplicas ||
    tally.availableReplicas > availableReplicas ||
    tally.replicas - tally.updatedReplicas < replicas - updatedReplicas
  );
}
