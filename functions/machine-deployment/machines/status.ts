import {
  condition,
  conditionOf,
  earliest,
  invalidSpec,
  matches,
  notReady,
  type Plan,
  type PlannedCondition,
  ready,
  refusalsIn,
  selectorText,
  stableMessage,
  summarize,
  sumOf,
} from "../../../shared/index.ts";
import { labelsOf, Machine, type MachineSet, type Owner } from "../api.ts";
import type { Observed } from "../observe.ts";
import type { Pool } from "./pool.ts";

export const REPLICA_FAILURE = "ReplicaFailure";
/** A Machine that is not ready by then is no longer worth waking for at every change to a Node. */
const BOOTING_MS = 600_000;
const RETRY_MS = 60_000;

export type StatusOf<T extends Owner> = NonNullable<Plan<T>["status"]>;

interface Counts {
  replicas: number;
  readyReplicas: number;
  availableReplicas: number;
  terminatingReplicas: number;
  labelSelector: string;
  awaitingNodes: boolean;
  desiredReplicas?: number;
}

export function countsOf(owner: Owner, pools: Pool[], now: Date): Counts {
  const live = pools.flatMap((pool) => pool.live);
  const unready = live.filter((each) => !each.ready).map(({ machine }) => machine.metadata);
  return {
    replicas: live.length,
    readyReplicas: live.length - unready.length,
    availableReplicas: sumOf(pools, (pool) => pool.available),
    terminatingReplicas: sumOf(pools, (pool) => pool.terminating),
    desiredReplicas: owner.spec.replicas ?? owner.status?.desiredReplicas,
    labelSelector: selectorText(owner.spec.selector),
    awaitingNodes: unready.some(
      ({ creationTimestamp = "" }) => now.getTime() - Date.parse(creationTimestamp) < BOOTING_MS,
    ),
  };
}

export function statusOfSet(pool: Pool, now: Date): StatusOf<MachineSet> {
  const { set, size, live, available, held } = pool;
  const matchLabels = labelsOf(set.spec.template);
  const message = `${available} of ${live.length} Machines are available, and ${size} are wanted`;
  return {
    ...countsOf(set, [pool], now),
    fullyLabeledReplicas: live.filter(({ machine }) => matches({ matchLabels }, machine.metadata.labels)).length,
    conditions: [
      live.length === size && available === size && held.length === 0
        ? ready(message)
        : notReady("NotComplete", message),
    ],
  };
}

/** All else stays as stored: above all the claim, which another pass may still be working on. */
export function invalidStatus<T extends Owner>(root: T, faults: string[]): T["status"] & StatusOf<Owner> {
  return {
    ...root.status,
    observedGeneration: root.metadata.generation,
    awaitingNodes: false,
    conditions: [invalidSpec(faults)],
  };
}

export function invalidSetStatus(set: MachineSet, faults: string[]): StatusOf<MachineSet> {
  return { ...invalidStatus(set, faults), errorReason: "InvalidConfiguration", errorMessage: faults.join("; ") };
}

/** A refused create stays in the status between two tries, until one succeeds or none is needed. */
export function failureOf({ root, results }: Observed<Owner>, pools: Pool[]): PlannedCondition[] {
  const [refusal] = refusalsIn(results);
  if (refusal) {
    const { op } = refusal.write;
    const reason = op === "create" ? "FailedCreate" : op === "delete" ? "FailedDelete" : "FailedUpdate";
    return [stableMessage(condition(REPLICA_FAILURE, true, reason, refusal.message))];
  }
  const holding = pools.find(({ held }) => held.length > 0);
  if (holding) return [mismatchFailure(holding)];
  const stored = conditionOf(root, REPLICA_FAILURE);
  const created = results.some(
    ({ write, outcome }) => write.kind === Machine && write.op === "create" && outcome === "done",
  );
  const needed = pools.some(({ size, live }) => live.length < size);
  return stored?.reason === "FailedCreate" && needed && !created ? [stored] : [];
}

function mismatchFailure({ set, held }: Pool): PlannedCondition {
  const names = summarize(held.map(({ metadata }) => metadata.name).sort(), ", ");
  const message =
    `MachineSet ${set.metadata.name} creates no Machines, because new ones were altered and no longer belong to it: ` +
    `${names}. Its selector is ${selectorText(set.spec.selector)}. See whether a webhook or a controller relabels ` +
    "Machines, then restore their labels or delete them";
  return condition(REPLICA_FAILURE, true, "SelectorMismatch", message);
}

/** When a Machine turns available, or a refused write is worth another try. No event tells of either. */
export function nextLook({ results }: Observed<Owner>, pools: Pool[], now: Date): Date | undefined {
  const retry = refusalsIn(results).length > 0 ? new Date(now.getTime() + RETRY_MS) : undefined;
  return earliest([retry, ...pools.flatMap(({ live }) => live.map(({ availableAt }) => availableAt))]);
}
