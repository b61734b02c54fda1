import {
  condition,
  notReady,
  type PlannedCondition,
  type Refusal,
  type Result,
  ready,
  type StatusOf,
  util,
} from "lull";
import { conditionOf, isTerminating, matches, sameKind, selectorText } from "lull/kinds";
import { labelsOf, Machine, type MachineSet, type Owner } from "../api.ts";
import type { LiveMachine, OwnerState, SetState } from "./state.ts";

export const REPLICA_FAILURE = "ReplicaFailure";
export const NAMES_TAKEN = condition(
  REPLICA_FAILURE,
  true,
  "SetNamesTaken",
  "Each name for the new MachineSet is taken by one with another template; see whether a webhook alters MachineSets",
);

/** Changes to Nodes wake the function for an unready Machine only until it is this old. */
const BOOTING_MS = 600_000;
const MAX_ERROR_BYTES = 300;

type MachineCounts = Required<Pick<StatusOf<Owner>, "replicas" | "availableReplicas">> & Partial<StatusOf<Owner>>;

/** Gives the status fields that both kinds have. `strays` are further Machines, which never count as ready. */
export function countsOf(owner: Owner, states: SetState[], now: Date, strays: Machine[] = []): MachineCounts {
  const leaving = strays.filter(isTerminating).length;
  const live = states.flatMap((state) => state.live);
  const unready = live.filter((each) => !each.ready).map(({ machine }) => machine.metadata);
  return {
    replicas: live.length + strays.length - leaving,
    readyReplicas: live.length - unready.length,
    availableReplicas: util.sumOf(states, (state) => state.available),
    terminatingReplicas: util.sumOf(states, (state) => state.terminating) + leaving,
    desiredReplicas: owner.spec.replicas ?? owner.status?.desiredReplicas,
    labelSelector: selectorText(owner.spec.selector),
    awaitingNodes: unready.some(
      ({ creationTimestamp = "" }) => now.getTime() - Date.parse(creationTimestamp) < BOOTING_MS,
    ),
  };
}

export function statusOfSet(state: SetState, now: Date): StatusOf<MachineSet> {
  const { set, size, live, available, held } = state;
  const matchLabels = labelsOf(set.spec.template);
  const message = `${available} of ${live.length} Machines are available, and ${size} are wanted`;
  const isReady = live.length === size && available === size && held.length === 0;
  return {
    ...countsOf(set, [state], now),
    fullyLabeledReplicas: live.filter(({ machine }) => matches({ matchLabels }, machine.metadata.labels)).length,
    conditions: [isReady ? ready(message) : notComplete(message, [state])],
  };
}

/** Gives `Ready=False`, and names the unready Machines after the counts. Those that report an error come first. */
export function notComplete(counts: string, states: SetState[]): PlannedCondition {
  const unready = states
    .flatMap(({ live }) => live.filter((each) => !each.ready))
    .map((each) => ({ name: each.machine.metadata.name, error: errorOf(each) }))
    .sort((a, b) => Number(!a.error) - Number(!b.error) || util.compareText(a.name, b.name))
    .map(({ name, error }) => (error ? `${name} (${error})` : name));
  return notReady(
    "NotComplete",
    unready.length > 0 ? `${counts}. Not ready: ${util.summarize(unready, ", ")}` : counts,
  );
}

function errorOf({ machine: { status } }: LiveMachine): string {
  return util.clip([status?.errorReason, status?.errorMessage].filter(Boolean).join(": "), MAX_ERROR_BYTES);
}

/** Gives the status fields of an invalid set. All others stay, since another pass may still be working on the claim. */
export function invalidSetFields(errors: string[]): Partial<StatusOf<MachineSet>> {
  return { awaitingNodes: false, errorReason: "InvalidConfiguration", errorMessage: errors.join("; ") };
}

export function refused([{ write, message }]: [Refusal, ...Refusal[]]): PlannedCondition {
  const reason = write.op === "create" ? "FailedCreate" : write.op === "delete" ? "FailedDelete" : "FailedUpdate";
  return condition(REPLICA_FAILURE, true, reason, message);
}

/** Reports held Machines. It also keeps a stored `FailedCreate` between tries, until a create works or none is needed. */
export function failureOf({ root, states }: OwnerState, results: Result[]): PlannedCondition | undefined {
  const holding = states.find(({ held }) => held.length > 0);
  if (holding) return mismatchFailure(holding);
  const stored = conditionOf(root, REPLICA_FAILURE);
  const created = results.some(
    ({ write, outcome }) => sameKind(write.kind, Machine) && write.op === "create" && outcome === "done",
  );
  const needed = states.some(({ size, live }) => live.length < size);
  return stored?.reason === "FailedCreate" && needed && !created ? stored : undefined;
}

function mismatchFailure({ set, held }: SetState): PlannedCondition {
  const names = util.summarize(held.map(({ metadata }) => metadata.name).sort(), ", ");
  const message =
    `MachineSet ${set.metadata.name} creates no Machines, because new ones were altered and no longer belong to it: ` +
    `${names}. Its selector is ${selectorText(set.spec.selector)}. See whether a webhook or a controller relabels ` +
    "Machines, then restore their labels or delete them";
  return condition(REPLICA_FAILURE, true, "SelectorMismatch", message);
}
