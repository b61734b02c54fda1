import { sumOf } from "../../../shared/index.ts";
import type { Bounds, Strategy } from "./bounds.ts";

/** A set, reduced to the numbers that its size depends on. */
export interface Row {
  isNew: boolean;
  size: number;
  live: number;
  available: number;
  /** The Machines that take up room without being live. */
  terminating: number;
  /** How many live Machines are marked for deletion. */
  marked: number;
  /** The replicas and the ceiling under which it was last sized. */
  desiredReplicas?: number;
  maxReplicas?: number;
}

export interface Rollout extends Bounds {
  type: Strategy["type"];
  paused: boolean;
  /** Machines that belong to no row. */
  strays: number;
}

/** The next size of each set. Rows come oldest first. Sizes only steer: the bounds are enforced on each Machine. */
export function nextSizes(rows: Row[], rollout: Rollout): number[] {
  const { type, paused, replicas } = rollout;
  const active = rows.filter(({ size }) => size > 0);
  const rescaled = active.length > 1 && active.some(({ desiredReplicas }) => desiredReplicas !== replicas);
  const rule = rescaled && (paused || type === "RollingUpdate") ? rescale : paused ? whilePaused : RULES[type];
  const sizes = rule(rows, rollout);
  return rows.map((row) => sizes.get(row) ?? row.size);
}

/** Gives the sizes that it has a say in. */
type Rule = (rows: Row[], rollout: Rollout) => Map<Row, number>;

const RULES: Record<Strategy["type"], Rule> = { RollingUpdate: rolling, Recreate: recreate, OnDelete: onDelete };

/** Takes a fall in replicas from the marked Machines, in whichever set, and spreads the rest of a change. */
function rescale(rows: Row[], rollout: Rollout): Map<Row, number> {
  const { replicas } = rollout;
  const surplus = sumOf(rows, ({ size }) => size) - targetOf(rollout);
  const fallOf = ({ size, desiredReplicas = replicas }: Row): number => (size > 0 ? desiredReplicas - replicas : 0);
  // A pass that died between two sets has already taken a part of the fall from the first.
  const taken = sumOf(rows, (row) => (fallOf(row) > 0 ? 0 : markedSurplusOf(row)));
  const cuts = share(rows.map(markedKeptOf), Math.max(surplus, Math.max(...rows.map(fallOf)) - taken));
  const cut = sumOf(cuts, (each) => each);
  if (cut === 0 && (taken === 0 || rows.every((row) => fallOf(row) <= 0))) return proportional(rows, rollout);

  const rest = rows.map((row, i) => ({
    row,
    after: { ...row, size: row.size - (cuts[i] ?? 0), maxReplicas: undefined },
  }));
  const spread =
    surplus > cut
      ? proportional(
          rest.map(({ after }) => after),
          rollout,
        )
      : undefined;
  return new Map(rest.map(({ row, after }) => [row, spread?.get(after) ?? after.size]));
}

/** The marked Machines that a set's size already gives up. */
function markedSurplusOf({ marked, live, size }: Row): number {
  return Math.min(marked, Math.max(0, live - size));
}

/** The marked Machines that a set's size still keeps. */
function markedKeptOf(row: Row): number {
  return row.marked - markedSurplusOf(row);
}

/** What the sizes add up to after a change of replicas during a rollout. */
function targetOf({ replicas, ceiling }: Rollout): number {
  return replicas > 0 ? ceiling : 0;
}

/** Spreads a change of replicas over the active sets, so that scaling does not hasten a rollout that may be bad. */
function proportional(rows: Row[], rollout: Rollout): Map<Row, number> {
  const target = targetOf(rollout);
  const total = sumOf(rows, ({ size }) => size);
  const growing = target > total;
  const active = (growing ? rows.toReversed() : rows).filter(({ size }) => size > 0).sort((a, b) => b.size - a.size);
  let left = target - total;
  const changes = active.map(({ size, maxReplicas }) => {
    const share = Math.round((size * target) / (maxReplicas || total)) - size;
    const change = left === 0 ? 0 : growing ? Math.min(share, left) : Math.max(share, left);
    left -= change;
    return change;
  });
  return new Map(active.map((row, i) => [row, Math.max(0, row.size + (changes[i] ?? 0) + (i === 0 ? left : 0))]));
}

function whilePaused(rows: Row[], { replicas }: Rollout): Map<Row, number> {
  const active = rows.filter(({ size }) => size > 0);
  const sole = active[0] ?? rows.find(({ isNew }) => isNew) ?? rows.at(-1);
  return new Map(sole && active.length <= 1 ? [[sole, replicas]] : []);
}

function rolling(rows: Row[], { replicas, ceiling, floor, strays }: Rollout): Map<Row, number> {
  const held = ({ size, live }: Row): number => Math.max(size, live);
  const room = Math.max(0, ceiling - strays - sumOf(rows, (row) => held(row) + row.terminating));
  const old = rows.filter(({ isNew }) => !isNew);
  const unavailable = (row: Row): number => held(row) - row.available;
  const slack = sumOf(rows, ({ available }) => available) - floor;
  // Below the floor, as many old Machines stay as are missing, since they may yet turn available.
  const sick = share(old.map(unavailable), sumOf(old, unavailable) + slack);
  const well = share(
    old.map(({ available }) => available),
    slack,
  );
  const grown = (row: Row): number => {
    // A set that was resized by hand goes back to its Machines, and loses none.
    if (old.every((each) => held(each) === 0)) return held(row) + room;
    // To grow before a marked Machine has gone would be to keep it.
    return row.size + (markedSurplusOf(row) > 0 ? 0 : room);
  };
  return new Map([
    ...old.map((row, i) => [row, Math.min(row.size, held(row) - (sick[i] ?? 0) - (well[i] ?? 0))] as const),
    ...rows.filter(({ isNew }) => isNew).map((row) => [row, Math.min(replicas, grown(row))] as const),
  ]);
}

function recreate(rows: Row[], { replicas, strays }: Rollout): Map<Row, number> {
  const oldExist = strays > 0 || rows.some(({ isNew, live, terminating }) => !isNew && live + terminating > 0);
  return new Map(rows.map((row) => [row, row.isNew ? Math.min(replicas, oldExist ? row.size : replicas) : 0]));
}

function onDelete(rows: Row[], { replicas }: Rollout): Map<Row, number> {
  const sizes = rows.map(({ isNew, size, live }) => (isNew ? size : Math.min(size, live)));
  const marked = share(rows.map(markedKeptOf), sumOf(sizes, (size) => size) - replicas);
  const kept = rows.map(({ isNew }, i) => (isNew ? 0 : (sizes[i] ?? 0) - (marked[i] ?? 0)));
  const missing = replicas - sumOf(kept, (size) => size);
  const cuts = share(kept, -missing);
  return new Map(rows.map((row, i) => [row, row.isNew ? Math.max(0, missing) : (kept[i] ?? 0) - (cuts[i] ?? 0)]));
}

/** Hands out up to `amount`, filling each want in turn. */
function share(wants: number[], amount: number): number[] {
  return wants.map((want) => {
    const given = Math.max(0, Math.min(want, amount));
    amount -= given;
    return given;
  });
}
