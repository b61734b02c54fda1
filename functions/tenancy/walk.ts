import {
  type Cause,
  compareText,
  conditionOf,
  isRecord,
  type Key,
  Namespace,
  sortedUnique,
} from "../../shared/index.ts";
import { type Controller, generationOf } from "./api.ts";
import { isChartOf, isTenantObject } from "./members.ts";

/* A walk visits every tenancy in name order, with helm. It may take many passes, and `status.cursor` keeps its place. */

export interface Position {
  namespace: string;
  /** A release's label. */
  release: string;
}

export interface Cursor extends Position {
  generation: number;
  /** Another walk was asked for meanwhile. This one ends first, so that the last tenancies get their turn. */
  again?: boolean;
  /** The alarm that the walk's earlier passes want, in seconds. Only a pass that leaves no work can set one. */
  wakeIn?: number;
}

export interface Stop {
  namespace: string;
  /** The releases from this label on have their charts looked at. Without it, none has. */
  renderFrom?: string;
}

export const START: Position = { namespace: "", release: "" };

/** Sorts after every valid release. */
export const PAST_ALL = "~";

/** Where this pass's walk begins, if it has one. */
export function walkOf(root: Controller, causes: Cause[]): Cursor | undefined {
  const asked =
    causes.some((cause) => cause === "all" || (typeof cause === "object" && asksForRender(root, cause))) ||
    // Events were dropped while it was paused or failing.
    ["Paused", "Reconciled"].some((type) => conditionOf(root, type));
  const generation = generationOf(root);
  const cursor = cursorOf(root);
  if (cursor?.generation === generation)
    return asked && byPosition(cursor, START) > 0 ? { ...cursor, again: true } : cursor;
  return asked || root.status?.observedGeneration !== generation ? { ...START, generation } : undefined;
}

/** A tenancy whose namespace has just appeared may have had no render yet. */
function asksForRender(root: Controller, key: Key): boolean {
  return isChartOf(root, key) || key.kind === Namespace.kind;
}

/** First the tenancies that only an event or `others` names, then the walk's. */
export function stopsOf(
  namespaces: string[],
  from: Position | undefined,
  causes: Cause[],
  others: string[] = [],
): Stop[] {
  const named = new Set([
    ...causes.map((cause) => (typeof cause === "object" && isTenantObject(cause) ? cause.namespace : undefined)),
    ...others,
  ]);
  const sorted = sortedUnique(namespaces);
  const isWalked = (namespace: string): boolean => from !== undefined && namespace >= from.namespace;
  return [
    ...sorted.filter((namespace) => named.has(namespace) && !isWalked(namespace)).map((namespace) => ({ namespace })),
    ...sorted
      .filter(isWalked)
      .map((namespace) => ({ namespace, renderFrom: namespace === from?.namespace ? from.release : "" })),
  ];
}

export function positionOf({ namespace, renderFrom = "" }: Stop): Position {
  return { namespace, release: renderFrom };
}

export function byPosition(a: Position, b: Position): number {
  return compareText(a.namespace, b.namespace) || compareText(a.release, b.release);
}

export function cursorText({ generation, namespace, release, again, wakeIn }: Cursor): string {
  return JSON.stringify({ generation, namespace, release, again, wakeIn });
}

function cursorOf({ status }: Controller): Cursor | undefined {
  try {
    const cursor = JSON.parse(status?.cursor ?? "null");
    return isRecord(cursor as unknown) ? { ...START, ...cursor } : undefined;
  } catch {
    return undefined;
  }
}
