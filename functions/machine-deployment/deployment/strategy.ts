import { DEFAULTS, type DeletePolicy, type MachineDeployment } from "../api.ts";
import { optionsOf } from "./annotations.ts";

/** The fields that steer a rollout, with their defaults, and the bounds that follow from them. */
export interface Strategy {
  type: "RollingUpdate" | "Recreate" | "OnDelete";
  maxSurge: number | string;
  maxUnavailable: number | string;
  deletePolicy?: DeletePolicy;
  paused?: boolean;
  deadlineSeconds: number;
  replicas: number;
  /** Creates stop when this many Machines exist, terminating ones included. */
  ceiling: number;
  /** Deletes of available Machines stop when this many are left. Marked Machines are deleted anyway. */
  floor: number;
}

export function strategyOf(root: MachineDeployment): Strategy {
  const { spec, status } = root;
  const type = spec.strategy?.type || "RollingUpdate";
  const { rollingUpdate = {} } = spec.strategy ?? {};
  const { maxSurge = 1, maxUnavailable = 0, deletePolicy = optionsOf(root).deletePolicy } = rollingUpdate;
  const deadlineSeconds = spec.progressDeadlineSeconds ?? DEFAULTS.progressDeadlineSeconds;
  // Only the status uses these fallbacks, since a pass fills spec.replicas in before it sizes a set.
  const replicas = spec.replicas ?? status?.desiredReplicas ?? DEFAULTS.replicas;
  const given = { type, maxSurge, maxUnavailable, deletePolicy, paused: spec.paused, deadlineSeconds, replicas };
  if (type !== "RollingUpdate") return { ...given, ceiling: replicas, floor: type === "Recreate" ? 0 : replicas };

  const machines = (value: number | string): number =>
    typeof value === "number" ? value : (amountOf(value) * replicas) / 100;
  const surge = Math.ceil(machines(maxSurge));
  // Percents can both round to 0, and then no rollout could ever take a step.
  const unavailable = Math.floor(machines(maxUnavailable)) || (surge === 0 ? 1 : 0);
  return { ...given, ceiling: replicas + surge, floor: Math.max(0, replicas - unavailable) };
}

/** Gives a number as it is, the number in a percent, or NaN for any other text. As in Kubermatic, `"5"` is 5%. */
export function amountOf(value: number | string): number {
  return typeof value === "number" ? value : Number(/^(\d{1,9})%?$/.exec(value)?.[1]);
}
