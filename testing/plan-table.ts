import { expect, it } from "vitest";
import type { PlanContext } from "../shared/api/context.ts";
import type { Plan } from "../shared/api/plan.ts";
import type { EventSpec, Result, Write } from "../shared/api/writes.ts";
import { conditionOf } from "../shared/kube/conditions.ts";
import { type Kind, keyText, type Metadata, type Obj } from "../shared/kube/objects.ts";
import { deepFreeze } from "./freeze.ts";

const NOW = new Date("2030-01-01T12:00:00Z");

/** One case of a plan: what was observed, and all that the plan must then ask for. */
export interface PlanRow<O> {
  name: string;
  observed: O;
  /** The time, which is noon UTC on 1 January 2030 unless given. */
  now?: Date;
  /** How the pass's earlier writes have ended. */
  results?: Result[];
  /** Every write, in order. Each is whole, or in the short form `create ConfigMap/default/page`. */
  writes: (Write | string)[];
  /** The reason of the Ready condition. It is checked only if the row has this key. */
  reason?: string;
  /** Every Event. A row without this expects none. */
  events?: EventSpec[];
  /** When to reconcile again. A row without this expects no alarm. */
  wakeAt?: Date;
  /** Whether a clean-up is complete. A row without this expects that it is not. */
  finalized?: boolean;
}

/** Declares a test for each row. What is observed is frozen, and an extra write fails as a missing one does. */
export function testPlan<O>(plan: (observed: O, ctx: PlanContext) => Plan, rows: PlanRow<O>[]): void {
  for (const row of rows) it(row.name, () => checkRow(plan, row));
}

export function checkRow<O>(plan: (observed: O, ctx: PlanContext) => Plan, row: PlanRow<O>): void {
  const { observed, now = NOW, results = [], writes, events = [], wakeAt, finalized = false } = row;
  const planned = plan(deepFreeze(observed), { now, results });
  const inShort = ({ op, kind, at }: Write): string => `${op} ${keyText({ kind: kind.kind, ...at })}`;

  expect(planned.writes.map((write, i) => (typeof writes[i] === "object" ? write : inShort(write)))).toEqual(writes);
  if ("reason" in row) expect(conditionOf(planned, "Ready")?.reason).toBe(row.reason);
  expect({ events: planned.events ?? [], wakeAt: planned.wakeAt, finalized: planned.finalized ?? false }).toEqual({
    events,
    wakeAt,
    finalized,
  });
}

/** Gives an object as if it had been read from the cluster, with a uid and a version. Its namespace is `default` unless given. */
export function stored<T extends Obj>(
  { apiVersion, kind, namespaced }: Kind<T>,
  { metadata, ...fields }: { metadata: Metadata } & Omit<NoInfer<T>, "apiVersion" | "kind" | "metadata">,
): T {
  const { name, namespace = namespaced ? "default" : undefined } = metadata;
  const uid = `uid-of-${keyText({ kind, namespace, name })}`;
  const complete = { ...(namespace && { namespace }), uid, resourceVersion: "10", generation: 1, ...metadata };
  return { apiVersion, kind, metadata: complete, ...fields } as Obj as T;
}
