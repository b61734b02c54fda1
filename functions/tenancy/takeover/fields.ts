import { util } from "lull";
import type { ManagedFields } from "lull/kinds";

/** A `fieldsV1` set. Its keys are `f:` and a field's name, `k:` and a list item's key, or `v:` and a set's value. */
export interface FieldSet {
  [key: string]: FieldSet;
}

/** Gives the fields that any of these entries of `managedFields` has. */
export function fieldsOfAll(entries: ManagedFields[]): FieldSet {
  return entries.map(({ fieldsV1 = {} }) => fieldsV1 as FieldSet).reduce(union, {});
}

function union(a: FieldSet, b: FieldSet): FieldSet {
  const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
  return Object.fromEntries([...keys].map((key) => [key, union(partOf(a, key) ?? {}, partOf(b, key) ?? {})]));
}

export function partOf(fields: FieldSet | undefined, key: string): FieldSet | undefined {
  return fields && util.getOwn(fields, key);
}

/** Says whether the API server tracks the parts of a value. Otherwise an apply replaces the whole value. */
export function hasParts(fields: FieldSet | undefined): boolean {
  return Object.keys(fields ?? {}).some((key) => key !== ".");
}

/** Gives a function that finds the key under which a list's set has an item. */
export function keysIn(list: FieldSet | undefined): (item: unknown) => string | undefined {
  const keys = Object.keys(list ?? {}).filter((key) => key !== ".");
  const byValue = new Map(keys.map((key) => [util.canonicalJson(util.jsonIn(key.slice(2)) ?? null), key]));
  const names = keyFieldsIn(keys[0] ?? "");
  return (item) => {
    if (names.length === 0 || !util.isRecord(item)) return byValue.get(util.canonicalJson(item));
    // A port's protocol is the only part of a key that has a default.
    const parts = names.map((name) => [name, name === "protocol" ? item.protocol || "TCP" : util.getOwn(item, name)]);
    return byValue.get(util.canonicalJson(Object.fromEntries(parts)));
  };
}

/** Lists the fields that make up an item's key. */
export function keyFieldsIn(key: string): string[] {
  const value = key.startsWith("k:") && util.jsonIn(key.slice(2));
  return util.isRecord(value) ? Object.keys(value) : [];
}
