import { type Cause, util } from "lull";
import { acceptsTakeover, conditionOf, Namespace, sameKind } from "lull/kinds";
import { type Controller, generationOf } from "./api.ts";
import { isChartOf } from "./watches.ts";

/*
 * A full sync goes through every tenancy in name order, and checks each release's chart. It may take many passes, so
 * `status.cursor` keeps its position. Outside a full sync, a pass looks only at the tenancies that its events name.
 */

export interface Position {
  namespace: string;
  /** A release's label. */
  release: string;
}

export interface Cursor extends Position {
  generation: number;
  /** Another full sync was asked for meanwhile. This one ends first, so that the last tenancies get their turn. */
  again?: boolean;
  /** The alarm that earlier passes want, in seconds. Only a pass that leaves no work can set one. */
  wakeIn?: number;
}

/** A tenancy that a pass has to reconcile. */
export interface TenancyTask {
  namespace: string;
  /** The pass checks the charts of the releases from this label on. Without it, only those that wait for something. */
  renderFrom?: string;
  /** Only Pods have changed in it. */
  podsOnly?: boolean;
}

export const START: Position = { namespace: "", release: "" };

/** This label sorts after every valid one. */
export const PAST_ALL = "~";

/** Gives the position from which this pass runs a full sync, if it runs one. */
export function fullSyncOf(root: Controller, causes: Cause[]): Cursor | undefined {
  const asked =
    causes.includes("all") ||
    // The charts of a tenancy whose namespace has just appeared may not be rendered yet.
    causes.some((cause) => typeof cause === "object" && (isChartOf(root, cause) || sameKind(cause, Namespace))) ||
    // An annotation gives no new generation.
    (acceptsTakeover(root) && holdsTakeover(root)) ||
    // A Controller misses events while it is paused or failing.
    ["Paused", "Reconciled"].some((type) => conditionOf(root, type)) ||
    // The wait for a restore has replaced the plan, and with it the cursor.
    conditionOf(root, "Ready")?.reason === "Restoring";
  const generation = generationOf(root);
  const cursor = cursorOf(root);
  if (cursor?.generation === generation)
    return asked && byPosition(cursor, START) > 0 ? { ...cursor, again: true } : cursor;
  return asked || root.status?.observedGeneration !== generation ? { ...START, generation } : undefined;
}

function holdsTakeover({ status }: Controller): boolean {
  const releases = status?.updatedTenancies?.flatMap(({ chartMessages }) => chartMessages) ?? [];
  return releases.some(({ state }) => state === "TakeoverHeld");
}

/**
 * Lists the `due` and `changed` tenancies that the full sync has passed, and then the rest of it. `namespaces` is sorted.
 * A due tenancy has its charts checked.
 */
export function tasksOf(
  namespaces: string[],
  from: Position | undefined,
  changed: string[] = [],
  due: string[] = [],
): TenancyTask[] {
  const isAhead = (namespace: string): boolean => from !== undefined && namespace >= from.namespace;
  return [
    ...namespaces
      .filter((each) => (changed.includes(each) || due.includes(each)) && !isAhead(each))
      .map((namespace) => (due.includes(namespace) ? { namespace, renderFrom: "" } : { namespace })),
    ...namespaces
      .filter(isAhead)
      .map((namespace) => ({ namespace, renderFrom: namespace === from?.namespace ? from.release : "" })),
  ];
}

export function positionOf({ namespace, renderFrom = "" }: TenancyTask): Position {
  return { namespace, release: renderFrom };
}

export function byPosition(a: Position, b: Position): number {
  return util.compareText(a.namespace, b.namespace) || util.compareText(a.release, b.release);
}

export function cursorText({ generation, namespace, release, again, wakeIn }: Cursor): string {
  return JSON.stringify({ generation, namespace, release, again, wakeIn });
}

function cursorOf({ status }: Controller): Cursor | undefined {
  try {
    const cursor: unknown = JSON.parse(status?.cursor ?? "null");
    return util.isRecord(cursor) ? ({ ...START, ...cursor } as Cursor) : undefined;
  } catch {
    return undefined;
  }
}
