import { type DeletePolicy, type MachineDeployment, replicasOf } from "../api.ts";

export interface Strategy {
  type: "RollingUpdate" | "Recreate" | "OnDelete";
  maxSurge: number | string;
  maxUnavailable: number | string;
  deletePolicy?: DeletePolicy;
}

export interface Bounds {
  replicas: number;
  /** Creates stop when this many Machines exist, terminating ones included. */
  ceiling: number;
  /** Deletes of available Machines stop when this many are left. Marked Machines are deleted anyway. */
  floor: number;
}

export function strategyOf({ spec: { strategy } }: MachineDeployment): Strategy {
  const { maxSurge = 1, maxUnavailable = 0, deletePolicy } = strategy?.rollingUpdate ?? {};
  return { type: strategy?.type ?? "RollingUpdate", maxSurge, maxUnavailable, deletePolicy };
}

/** Gives a number as it is, the number in a percent, or NaN for any other text. */
export function amountOf(value: number | string): number {
  return typeof value === "number" ? value : Number(/^(\d{1,9})%$/.exec(value)?.[1]);
}

export function boundsOf(root: MachineDeployment): Bounds {
  const replicas = replicasOf(root);
  const { type, maxSurge, maxUnavailable } = strategyOf(root);
  if (type !== "RollingUpdate") return { replicas, ceiling: replicas, floor: type === "Recreate" ? 0 : replicas };

  const machines = (value: number | string): number =>
    typeof value === "number" ? value : (amountOf(value) * replicas) / 100;
  const surge = Math.ceil(machines(maxSurge));
  // Percents can both round to 0, and then no rollout could ever take a step.
  const unavailable = Math.floor(machines(maxUnavailable)) || (surge === 0 ? 1 : 0);
  return { replicas, ceiling: replicas + surge, floor: Math.max(0, replicas - unavailable) };
}
