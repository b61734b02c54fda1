import { getOwn, isRecord, sameJson, sortedUnique } from "../../../shared/util/values.ts";

/** The merge patch of a client-side `kubectl apply`: all that is wanted, and null for what was last applied and is not. */
export function withRemovals(wanted: unknown, last: unknown): unknown {
  if (!isRecord(wanted) || !isRecord(last)) return wanted;
  const keys = [wanted, last].flatMap((each) => Object.keys(each).filter((key) => each[key] !== undefined));
  return Object.fromEntries(
    sortedUnique(keys).map((key) => [key, withRemovals(getOwn(wanted, key), getOwn(last, key)) ?? null]),
  );
}

/** Gives the least merge patch that turns one value into another. */
export function patchBetween(from: unknown, to: unknown): unknown {
  if (!isRecord(from) || !isRecord(to)) return to;
  const keys = sortedUnique([...Object.keys(from), ...Object.keys(to)]);
  const changed = keys.filter((key) => !sameJson(getOwn(from, key), getOwn(to, key)));
  return Object.fromEntries(changed.map((key) => [key, patchBetween(getOwn(from, key), getOwn(to, key)) ?? null]));
}

export interface Schema {
  default?: unknown;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
}

/** Fills in a schema's defaults, as the API server does on each read. */
export function withDefaults(schema: Schema, given: unknown): unknown {
  const value = given === undefined ? structuredClone(schema.default) : given;
  if (Array.isArray(value)) return value.map((item) => withDefaults(schema.items ?? {}, item));
  if (!isRecord(value)) return value;
  const { properties = {}, additionalProperties: others } = schema;
  const fields = [...new Set([...Object.keys(value), ...Object.keys(properties)])].map((key) => {
    const inner = getOwn(properties, key) ?? (typeof others === "object" ? others : undefined);
    return [key, inner ? withDefaults(inner, getOwn(value, key)) : getOwn(value, key)];
  });
  return Object.fromEntries(fields.filter(([, each]) => each !== undefined));
}
