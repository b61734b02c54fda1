import { util } from "lull";
import { controllerOf, isTerminating, matches } from "lull/kinds";
import { DESIRED_REPLICAS, HASH_LABEL, MAX_REPLICAS } from "../api.ts";
import { countOf, isMarked, type SetState } from "../machines/state.ts";
import { numberAt } from "./revisions.ts";
import { freeHash } from "./sets.ts";
import type { DeploymentState } from "./state.ts";
import type { Strategy } from "./strategy.ts";

/** A set, reduced to the numbers that its size depends on. */
interface SetCounts {
  isNew: boolean;
  size: number;
  live: number;
  available: number;
  /** The terminating and held Machines, which count against the ceiling. */
  terminating: number;
  /** How many live Machines are marked for deletion. */
  marked: number;
  /** The replicas and the ceiling under which it was last sized. */
  desiredReplicas?: number;
  maxReplicas?: number;
}

interface Sizing extends Strategy {
  /** How many Machines belong to none of the sets. */
  strays: number;
}

export const NEW_SET: SetCounts = { isNew: true, size: 0, live: 0, available: 0, terminating: 0, marked: 0 };

export function setCountsOf({ set, size, live, available, terminating, held }: SetState, isNew: boolean): SetCounts {
  return {
    isNew,
    size,
    live: live.length,
    available,
    terminating: terminating + held.length,
    marked: live.filter(isMarked).length,
    desiredReplicas: numberAt(set, DESIRED_REPLICAS),
    maxReplicas: numberAt(set, MAX_REPLICAS),
  };
}

/** Gives the replicas that a MachineDeployment's children were sized for, or undefined if it has no children. */
export function presentSizeOf(deployment: DeploymentState): number | undefined {
  const { root, states, machines } = deployment;
  if (states.length === 0) {
    // These orphans will be adopted by the set that is about to be created.
    const hash = freeHash(deployment);
    const orphans = machines
      .filter((machine) => !controllerOf(machine) && !isTerminating(machine))
      .filter(({ metadata: { labels } }) => labels?.[HASH_LABEL] === hash && matches(root.spec.selector, labels));
    return orphans.length || undefined;
  }
  const active = states.filter((state) => state.size > 0 || countOf(state) > 0);
  const total = util.sumOf(active, ({ size }) => size);
  if (active.length === 1 && total > 0) return total;
  // During a rollout the sizes add up to more than replicas, or to 0 under Recreate.
  const recorded = active.flatMap(({ set }) => numberAt(set, DESIRED_REPLICAS) ?? []);
  return recorded.length > 0 ? Math.max(...recorded) : total;
}

/** Gives each set's next size. The sets come oldest first. A size is only a target: each move is held to the bounds. */
export function nextSizes(sets: SetCounts[], sizing: Sizing): number[] {
  const { type, paused, replicas } = sizing;
  const active = sets.filter(({ size }) => size > 0);
  const rescaled = active.length > 1 && active.some(({ desiredReplicas }) => desiredReplicas !== replicas);
  if (paused) return rescaled ? rescale(sets, sizing) : whilePaused(sets, sizing);
  const sizes = { RollingUpdate: rescaled ? rescale : rolling, Recreate: recreate, OnDelete: onDelete }[type](
    sets,
    sizing,
  );
  // Kubermatic boots only Machines of the current revision, so an old set gets no new one, not even for one that it lost.
  return sets.map(({ isNew, size, live }, i) => Math.min(sizes[i] ?? 0, ...(isNew ? [] : [size, live])));
}

/** Follows a change of replicas during a rollout. A fall takes the marked Machines first, in whichever set they are. */
function rescale(sets: SetCounts[], sizing: Sizing): number[] {
  const { replicas } = sizing;
  const surplus = util.sumOf(sets, ({ size }) => size) - targetOf(sizing);
  const fallOf = ({ size, desiredReplicas = replicas }: SetCounts): number =>
    size > 0 ? desiredReplicas - replicas : 0;
  // A pass that died between two sets has already taken a part of the fall from the first.
  const taken = util.sumOf(sets, (set) => (fallOf(set) > 0 ? 0 : markedSurplusOf(set)));
  const cuts = share(sets.map(markedKeptOf), Math.max(surplus, Math.max(...sets.map(fallOf)) - taken));
  const cut = util.sumOf(cuts, (each) => each);
  if (cut === 0 && (taken === 0 || sets.every((set) => fallOf(set) <= 0))) return proportional(sets, sizing);

  const rest = sets.map((set, i) => ({ ...set, size: set.size - (cuts[i] ?? 0), maxReplicas: undefined }));
  return surplus > cut ? proportional(rest, sizing) : rest.map(({ size }) => size);
}

/** Counts the marked Machines that a set's size already gives up. */
function markedSurplusOf({ marked, live, size }: SetCounts): number {
  return Math.min(marked, Math.max(0, live - size));
}

/** Counts the marked Machines that a set's size still keeps. */
function markedKeptOf(set: SetCounts): number {
  return set.marked - markedSurplusOf(set);
}

/** Gives the total that the sizes must reach after a change of replicas during a rollout. */
function targetOf({ replicas, ceiling }: Sizing): number {
  return replicas > 0 ? ceiling : 0;
}

/** Spreads a change of replicas over the active sets. Unless the pool is paused, a rise goes to the new set alone. */
function proportional(sets: SetCounts[], sizing: Sizing): number[] {
  const target = targetOf(sizing);
  const total = util.sumOf(sets, ({ size }) => size);
  const growing = target > total;
  if (growing && !sizing.paused) return rolling(sets, sizing);
  const active = (growing ? sets.toReversed() : sets).filter(({ size }) => size > 0).sort((a, b) => b.size - a.size);
  let left = target - total;
  const changes = active.map(({ size, maxReplicas }) => {
    const share = Math.round((size * target) / (maxReplicas || total)) - size;
    const change = left === 0 ? 0 : growing ? Math.min(share, left) : Math.max(share, left);
    left -= change;
    return change;
  });
  // The largest set takes what rounding left over.
  return sets.map((set) =>
    Math.max(0, set.size + (changes[active.indexOf(set)] ?? 0) + (set === active[0] ? left : 0)),
  );
}

function whilePaused(sets: SetCounts[], { replicas }: Sizing): number[] {
  const active = sets.filter(({ size }) => size > 0);
  const sole = active[0] ?? sets.find(({ isNew }) => isNew) ?? sets.at(-1);
  return sets.map((set) => (set === sole && active.length <= 1 ? replicas : set.size));
}

function rolling(sets: SetCounts[], { replicas, ceiling, floor, strays }: Sizing): number[] {
  const occupied = ({ size, live }: SetCounts): number => Math.max(size, live);
  const free = ceiling - strays - util.sumOf(sets, (set) => occupied(set) + set.terminating);
  const room = Math.max(0, free);
  const slack = util.sumOf(sets, ({ available }) => available) - floor;
  const oldUnavailable = (set: SetCounts): number => (set.isNew ? 0 : occupied(set) - set.available);
  const oldAvailable = (set: SetCounts): number => (set.isNew ? 0 : set.available);
  // Below the floor, one unavailable old Machine stays for each that is missing, since it may yet become available.
  const unavailableCuts = share(sets.map(oldUnavailable), util.sumOf(sets, oldUnavailable) + slack);
  const availableCuts = share(sets.map(oldAvailable), slack);
  return sets.map((set, i) => {
    if (!set.isNew) return Math.min(set.size, occupied(set) - (unavailableCuts[i] ?? 0) - (availableCuts[i] ?? 0));
    // Outside a rollout, a set that was shrunk by hand grows back and loses no Machine.
    if (sets.every((each) => each.isNew || occupied(each) === 0)) return Math.min(replicas, occupied(set) + room);
    // The set does not grow until its marked surplus has gone, since growing would keep those Machines.
    if (markedSurplusOf(set) > 0) return Math.min(replicas, set.size);
    // It keeps the Machines that fit under the ceiling. If another writer shrank it, they would only be made again.
    return Math.min(replicas, Math.max(set.size + room, occupied(set) + free));
  });
}

function recreate(sets: SetCounts[], { replicas, strays }: Sizing): number[] {
  const oldExist = strays > 0 || sets.some(({ isNew, live, terminating }) => !isNew && live + terminating > 0);
  return sets.map(({ isNew, size }) => (isNew ? Math.min(replicas, oldExist ? size : replicas) : 0));
}

function onDelete(sets: SetCounts[], { replicas }: Sizing): number[] {
  const sizes = sets.map(({ isNew, size, live }) => (isNew ? size : Math.min(size, live)));
  const marked = share(sets.map(markedKeptOf), util.sumOf(sizes, (size) => size) - replicas);
  const kept = sets.map(({ isNew }, i) => (isNew ? 0 : (sizes[i] ?? 0) - (marked[i] ?? 0)));
  const missing = replicas - util.sumOf(kept, (size) => size);
  const cuts = share(kept, -missing);
  return sets.map(({ isNew }, i) => (isNew ? Math.max(0, missing) : (kept[i] ?? 0) - (cuts[i] ?? 0)));
}

/** Hands out up to `amount`, filling each want in turn. */
function share(wants: number[], amount: number): number[] {
  return wants.map((want) => {
    const given = Math.max(0, Math.min(want, amount));
    amount -= given;
    return given;
  });
}
