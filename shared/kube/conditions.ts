import { clip, compareText, summarize } from "../util/text.ts";
import { isRecord, timestamp } from "../util/values.ts";
import type { Obj } from "./objects.ts";

/** A condition as it is stored in a status. */
export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

/** A condition as a plan gives it. */
export interface PlannedCondition extends Condition {
  /** The message quotes the API server, so the stored one stays while the reason and the generation do. */
  stable?: boolean;
  /** Set on Ready, this adds `Stalled=True`. */
  stalled?: boolean;
}

export interface PlannedStatus {
  conditions: PlannedCondition[];
  observedGeneration?: number;
}

export const PAUSED_KEY = "lull.dev/paused";
const ALWAYS_OWNED = ["Ready", "Paused", "Reconciled", "Stalled"];
const MAX_MESSAGE_BYTES = 2048;

/** Gives a condition of any type. The runtime adds its time and generation. */
export function condition(
  type: string,
  status: boolean | "Unknown",
  reason: string,
  message: string,
): PlannedCondition {
  return { type, status: status === "Unknown" ? status : status ? "True" : "False", reason, message };
}

/** Gives `Ready=True`. */
export function ready(message: string, reason = "Ready"): PlannedCondition {
  return condition("Ready", true, reason, message);
}

/** Gives `Ready=False`. The reason is one word for programs, and the message names the cure. */
export function notReady(reason: string, message: string): PlannedCondition {
  return condition("Ready", false, reason, message);
}

/** Gives `Ready=False` for a root that only a change of its spec can mend. Flux and Helm then stop waiting for it. */
export function stalled(reason: string, message: string): PlannedCondition {
  return { ...notReady(reason, message), stalled: true };
}

/** Reports the names in a spec that match nothing. Each text gives a field's path, and what is missing. */
export function resolvedRefs(unresolved: string[]): PlannedCondition {
  return unresolved.length > 0
    ? condition("ResolvedRefs", false, "NotFound", summarize(unresolved))
    : condition("ResolvedRefs", true, "Resolved", "Every name in the spec matches something");
}

/** Keeps a condition's stored message. The API server's words vary between tries, and each change would cause an event. */
export function stableMessage(planned: PlannedCondition): PlannedCondition {
  return { ...planned, stable: true };
}

/** Lists an object's conditions. It gives none if the status has no such list. */
export function conditionsOf({ status }: Pick<Obj, "status">): Condition[] {
  return isRecord(status) && Array.isArray(status.conditions) ? status.conditions : [];
}

/** Finds an object's condition of one type. */
export function conditionOf(object: Pick<Obj, "status">, type: string): Condition | undefined {
  return conditionsOf(object).find((each) => each.type === type);
}

/** Says whether an object has a condition of this type that is True. */
export function isTrue(object: Obj, type: string): boolean {
  return conditionOf(object, type)?.status === "True";
}

/** Says whether a root has `lull.dev/paused: "true"`, as an annotation or a label. */
export function isPaused({ metadata }: Obj): boolean {
  return metadata.annotations?.[PAUSED_KEY] === "true" || metadata.labels?.[PAUSED_KEY] === "true";
}

/**
 * The status to store for a planned one. Other writers' conditions stay; the runtime's and those in `owned` leave
 * unless planned. `observedGeneration` is the object's generation, unless the plan has that key.
 */
export function finishStatus<S extends PlannedStatus>(
  object: Obj,
  planned: S,
  now: Date,
  owned: string[] = [],
): Omit<S, "conditions"> & { conditions: Condition[] } {
  const stalls = planned.conditions
    .filter((each) => each.stalled)
    .map((each) => ({ ...each, type: "Stalled", status: "True" }));
  const conditions = mergeConditions(object, [...planned.conditions, ...stalls], now, [...ALWAYS_OWNED, ...owned]);
  return { observedGeneration: object.metadata.generation, ...planned, conditions };
}

/** Gives the stored status, for a plan that changes only its conditions. */
export function keptStatus<S extends { observedGeneration?: number }>(root: { status?: S }): Partial<S> {
  const { observedGeneration: _generation, ...kept } = root.status ?? {};
  return kept as Partial<S>;
}

/** The stored status with one condition set, and all else as it is. */
export function withCondition(object: Obj, planned: PlannedCondition, now: Date): object {
  return { ...(isRecord(object.status) && object.status), conditions: mergeConditions(object, [planned], now, []) };
}

function mergeConditions(object: Obj, planned: PlannedCondition[], now: Date, owned: string[]): Condition[] {
  const { generation } = object.metadata;
  const mine = planned.map(({ stable, stalled: _stalled, ...next }): Condition => {
    const old = conditionOf(object, next.type);
    const same = old?.status === next.status ? old : undefined;
    const keep = stable && same && same.reason === next.reason && same.observedGeneration === generation;
    return {
      ...next,
      message: keep ? same.message : clip(next.message ?? "", MAX_MESSAGE_BYTES),
      observedGeneration: generation,
      lastTransitionTime: same?.lastTransitionTime ?? timestamp(now),
    };
  });
  const replaced = new Set([...owned, ...planned.map(({ type }) => type)]);
  const others = conditionsOf(object).filter(({ type }) => !replaced.has(type));
  return [...mine, ...others].sort((a, b) => compareText(a.type, b.type));
}
