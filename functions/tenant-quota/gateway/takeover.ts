import { type PlannedCondition, takeoverHeld, util } from "lull";
import type { Obj } from "lull/kinds";
import { Holds, heldIn } from "../holds.ts";
import { SNIPPET_SWITCH, TenantGateway } from "./api.ts";
import { isChildOf, isFromOperator } from "./ownership.ts";

/*
 * The nginx operator leaves most edits to its objects alone, so they can differ from lull's in any field. Each such field
 * is held until the spec asks for another value. The holds are recorded on the object, which no tenant can write.
 */

export const SNIPPET_FIELD = `data.${SNIPPET_SWITCH}`;

/** Says whether a child is the nginx operator's, or was until lull adopted it. */
export function isTakenOver(child: Obj | undefined, root: TenantGateway): boolean {
  return (
    child !== undefined && (isFromOperator(child, root) || (isChildOf(child, root) && heldIn(child) !== undefined))
  );
}

/** Gives the holds on a child, or undefined if it never was the operator's. */
export function holdsOn(child: Obj | undefined, root: TenantGateway): Holds | undefined {
  if (!child || !isTakenOver(child, root)) return undefined;
  return new Holds(root, isFromOperator(child, root) ? "any" : heldIn(child));
}

/** Gives the `wanted` labels, with the held ones. Adding a label takes nothing away, so it is never held. */
export function withHeldLabels(
  holds: Holds | undefined,
  seen: Obj | undefined,
  wanted: Record<string, string>,
): Record<string, string> {
  const held = Object.entries(seen?.metadata.labels ?? {}).filter(
    ([key, value]) =>
      value !== util.getOwn(wanted, key) && holds?.keeps(`metadata.labels.${key}`, util.getOwn(wanted, key)),
  );
  return { ...wanted, ...Object.fromEntries(held) };
}

/** Gives the `wanted` value of a field, in which each held part is as it is `stored`, and so is each `defaulted` key. */
export function withHeldParts<T>(
  holds: Holds | undefined,
  field: string,
  stored: T | undefined,
  wanted: T,
  defaulted: ReadonlySet<string> = new Set(),
): T {
  const merge = (path: string, from: unknown, to: unknown): unknown => {
    if (util.sameJson(from, to)) return from;
    if (isNamedList(from) && isNamedList(to))
      return [...new Set([...from, ...to].map(({ name }) => name))].flatMap((name) => {
        const [a, b] = [from, to].map((items) => items.find((item) => item.name === name));
        return (a && b ? merge : choose)(`${path}[${name}]`, a, b) ?? [];
      });
    const [a, b] = [from ?? {}, to ?? {}];
    if (!util.isRecord(a) || !util.isRecord(b)) return choose(path, from, to);
    const entries = Object.keys({ ...a, ...b }).flatMap((key) => {
      const isDefault = to !== undefined && util.getOwn(b, key) === undefined && defaulted.has(key);
      const value = isDefault ? a[key] : merge(`${path}.${key}`, util.getOwn(a, key), util.getOwn(b, key));
      return value === undefined ? [] : [[key, value]];
    });
    if (entries.length > 0) return Object.fromEntries(entries);
    return Object.keys(a).length === 0 ? from : to && {};
  };
  const choose = (path: string, from: unknown, to: unknown): unknown => (holds?.keeps(path, to) ? from : to);
  return holds ? (merge(field, stored, wanted) as T) : wanted;
}

/** Ports, containers and variables are matched by name, whatever their order. */
function isNamedList(value: unknown): value is { name: string }[] {
  if (!Array.isArray(value)) return false;
  const names = new Set(value.map((item) => (util.isRecord(item) ? item.name : undefined)));
  return !names.has(undefined) && names.size === value.length;
}

/** Names the held fields of each kind of child, in place of the gateway's `readiness`. */
export function heldReadiness(
  held: Record<string, string[]>,
  snippetIngresses: string[],
  readiness: PlannedCondition,
): PlannedCondition {
  const users =
    snippetIngresses.length > 0 ? `these Ingresses use: ${util.summarize(snippetIngresses, ", ")}` : "no Ingress uses";
  const changes = Object.entries(held).flatMap(([kind, fields]) => {
    const others = fields.filter((field) => field !== SNIPPET_FIELD);
    return [
      ...(others.length > 0 ? [`change the ${kind}'s ${util.summarize(others, ", ")}`] : []),
      ...(others.length < fields.length ? [`turn off snippet annotations (which ${users})`] : []),
    ];
  });
  if (changes.length === 0) return readiness;
  const what = `lull keeps what the nginx operator left, and would otherwise ${changes.join("; ")}`;
  const condition = takeoverHeld(TenantGateway.kind, what, "make the spec and these fields agree");
  return readiness.status === "True"
    ? condition
    : { ...condition, message: `${condition.message}. ${readiness.message}` };
}
