import {
  condition,
  earliest,
  finishStatus,
  isPaused,
  type Plan,
  type PlannedCondition,
  patch,
  refusalsIn,
  sameJson,
  setStatus,
  sumOf,
  type Write,
} from "../../../shared/index.ts";
import { DESIRED_REPLICAS, FOREGROUND, MAX_REPLICAS, MachineDeployment, MachineSet, REVISION } from "../api.ts";
import { type Claiming, claimFor, openUntil } from "../machines/claim.ts";
import { originalOfSet } from "../machines/copies.ts";
import { mismatchStatusOf, mustRecordRelease } from "../machines/mismatches.ts";
import { type Moves, movesFor } from "../machines/moves.ts";
import { machineOwnershipWrites, mayAdopt } from "../machines/ownership.ts";
import { countOf, isMarked, type Pool } from "../machines/pool.ts";
import { disownReplicas, fillReplicas } from "../machines/replicas.ts";
import {
  failureOf,
  invalidSetStatus,
  invalidStatus,
  nextLook,
  REPLICA_FAILURE,
  statusOfSet,
} from "../machines/status.ts";
import type { ObservedDeployment } from "../observe.ts";
import { deploymentFaults } from "../validate.ts";
import { boundsOf, strategyOf } from "./bounds.ts";
import { type Fleet, fleetOf, oldCountOf } from "./fleet.ts";
import { presentSizeOf } from "./present-size.ts";
import { historyWrites, numberAt, revisionAnnotations, rollbackWrites } from "./revisions.ts";
import { createSet, freeHash, setOwnershipWrites, updateSet } from "./sets.ts";
import { nextSizes, type Row } from "./sizes.ts";
import { isComplete, statusOf } from "./status.ts";

interface Step extends Partial<Claiming> {
  /** Sent before the claim. */
  first: Write[];
  /** Why it cannot go on, if no refusal tells. */
  failure?: PlannedCondition;
}

const NO_NAME = condition(
  REPLICA_FAILURE,
  true,
  "SetNamesTaken",
  "Each name for the new MachineSet is taken by one with another template; see whether a webhook alters MachineSets",
);
const EMPTY_NEW_SET: Row = { isNew: true, size: 0, live: 0, available: 0, terminating: 0, marked: 0 };

export function planDeployment(observed: ObservedDeployment, now: Date): Plan<MachineDeployment> {
  const { root, results } = observed;
  const faults = deploymentFaults(root);
  if (faults.length > 0) return { writes: [], status: invalidStatus(root, faults) };

  const fleet = fleetOf(observed, now);
  const step = prepare(observed, fleet, now) ?? roll(observed, fleet, now);
  const { first, failure, claim, isNew, writes = [], wakeAt } = step;
  const { status: counted, deadline } = statusOf(root, fleet, now);
  const failures = failure ? [failure] : failureOf(observed, fleet.pools);
  const status = {
    ...counted,
    ...mismatchStatusOf(root, fleet.pools, now),
    claim,
    conditions: [...counted.conditions, ...failures],
  };
  const claiming = isNew
    ? [setStatus(MachineDeployment, root, finishStatus(root, status, now, [REPLICA_FAILURE]))]
    : [];
  const work = [...first, ...claiming, ...writes];
  // The next round would overwrite a set's status, unless the work is stuck.
  const reports = work.length === 0 || refusalsIn(results).length > 0 ? setStatusWrites(fleet, now) : [];
  return {
    writes: [...(work.length > 0 ? work : disownReplicas(root)), ...reports],
    status,
    wakeAt: earliest([wakeAt, deadline, nextLook(observed, fleet.pools, now)]),
  };
}

/** What changes the meaning of the observation, and so must be done and observed before anything is counted. */
function prepare(observed: ObservedDeployment, fleet: Fleet, now: Date): Step | undefined {
  const { root, sets, machines } = observed;
  const claim = root.status?.claim;
  // A set that is busy or paused cannot be adopted yet. To go on without it would be to build its Machines twice.
  const awaited = sets.filter(
    (set) =>
      mayAdopt(root, set) && !originalOfSet(set, root, sets) && (isPaused(set) || openUntil(set.status?.claim, now)),
  );
  if (awaited.length > 0)
    return { first: [], claim, wakeAt: earliest(awaited.map(({ status }) => openUntil(status?.claim, now))) };

  if (mustRecordRelease(root, fleet.pools, now)) return { first: [], claim, isNew: true };
  const first = [
    setOwnershipWrites(observed),
    machineOwnershipWrites(root, fleet.pools, machines),
    root.spec.replicas === undefined ? [fillReplicas(root, presentSizeOf(observed, fleet))] : [],
    rollbackWrites(root, fleet),
  ].find((writes) => writes.length > 0);
  return first && { first, claim };
}

function roll(observed: ObservedDeployment, fleet: Fleet, now: Date): Step {
  const { root } = observed;
  const { paused = false } = root.spec;
  const needsSet = !fleet.current && !paused;
  const hash = needsSet ? freeHash(observed) : undefined;
  if (needsSet && !hash) return { first: [], claim: root.status?.claim, failure: NO_NAME };
  const rows = [...fleet.pools.map((pool) => rowOf(pool, fleet)), ...(needsSet ? [EMPTY_NEW_SET] : [])];
  const sizes = nextSizes(rows, {
    ...boundsOf(root),
    type: strategyOf(root).type,
    paused,
    strays: fleet.strays.length,
  });
  const pools = fleet.pools.map((pool, i) => ({ ...pool, size: sizes[i] ?? pool.size }));

  // One sequence, so that no old set shrinks if the new one is refused.
  const created = hash ? [createSet(root, fleet, hash, sizes.at(-1) ?? 0)] : [];
  const updates = pools.flatMap((pool) => updateSet(root, fleet, pool));
  const stamps = stampWrites(root, fleet);
  // A Machine needs its set's uid, and a claim needs the root's next version.
  if (needsSet || stamps.length > 0) return { first: [...created, ...updates, ...stamps], claim: root.status?.claim };

  const claiming = claimFor(movesWithin(root, fleet, pools), pools, observed, now);
  const atRest = updates.length === 0 && !claiming.claim && isComplete(root, fleet);
  return { ...claiming, first: atRest ? historyWrites(root, fleet) : updates };
}

function rowOf(pool: Pool, { current }: Fleet): Row {
  return {
    isNew: pool === current,
    size: pool.size,
    live: pool.live.length,
    available: pool.available,
    terminating: pool.terminating + pool.held.length,
    marked: pool.live.filter(isMarked).length,
    desiredReplicas: numberAt(pool.set, DESIRED_REPLICAS),
    maxReplicas: numberAt(pool.set, MAX_REPLICAS),
  };
}

/** Gives the root its revision, and the finalizer that makes it outlast its Machines. */
function stampWrites(root: MachineDeployment, fleet: Fleet): Write[] {
  const { finalizers = [], annotations } = root.metadata;
  const stored = annotations?.[REVISION];
  const revision = fleet.current || !root.spec.paused ? revisionAnnotations(fleet)[REVISION] : stored;
  if (revision === stored && finalizers.includes(FOREGROUND)) return [];
  const metadata = { annotations: { [REVISION]: revision }, finalizers: [...new Set([...finalizers, FOREGROUND])] };
  return [{ ...patch(MachineDeployment, root, { metadata }), sequence: "root" }];
}

/** Here the bounds are enforced, whatever the sizes say. */
function movesWithin(root: MachineDeployment, fleet: Fleet, pools: Pool[]): Moves {
  const { replicas, ceiling, floor } = boundsOf(root);
  const { type, deletePolicy } = strategyOf(root);
  const isCurrent = ({ set }: { set: MachineSet }): boolean => set === fleet.current?.set;
  const limits = {
    room: ceiling - sumOf(pools, countOf) - fleet.strays.length,
    slack: sumOf(pools, ({ available }) => available) - floor,
    deletePolicy,
  };
  const isRolling = type !== "OnDelete" && !root.spec.paused;
  const causeOf = (pool: Pool): string =>
    isRolling && !isCurrent(pool)
      ? `MachineSet ${pool.set.metadata.name} has an old template, and the ${type} to ${replicas} replicas shrinks it to ${pool.size}`
      : `spec.replicas is ${replicas}, which shrinks MachineSet ${pool.set.metadata.name} to ${pool.size}`;
  const currentFirst = [...pools.filter(isCurrent), ...pools.filter((pool) => !isCurrent(pool))];
  const { create, remove } = movesFor(currentFirst, limits, causeOf);
  const mustWait = type === "Recreate" && oldCountOf(fleet) > 0;
  return { create: create.filter((each) => !(mustWait && isCurrent(each))), remove };
}

function setStatusWrites({ pools, invalid }: Fleet, now: Date): Write[] {
  return [
    ...pools.map((pool) => ({ set: pool.set, planned: statusOfSet(pool, now) })),
    ...invalid.map(({ set, faults }) => ({ set, planned: invalidSetStatus(set, faults) })),
  ].flatMap(({ set, planned }) => {
    const status = finishStatus(set, planned, now, [REPLICA_FAILURE]);
    return sameJson(status, set.status) ? [] : [{ ...setStatus(MachineSet, set, status), sequence: set.metadata.name }];
  });
}
