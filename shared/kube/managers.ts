import { getOwn, isRecord } from "../util/values.ts";
import { type FieldPath, valueAt } from "./compare.ts";
import type { ManagedFields, Obj } from "./objects.ts";

/* An object's `managedFields` has a set of fields for each manager, in which `f:` names a key and `k:` a list item. */

/** Lists the entries that own a field, or something in it. */
export function ownersOf(object: Obj, path: FieldPath): ManagedFields[] {
  return object.metadata.managedFields?.filter(({ fieldsV1 }) => covers(fieldsV1, object, path)) ?? [];
}

function covers(set: unknown, value: unknown, [step, ...rest]: FieldPath): boolean {
  if (!isRecord(set)) return false;
  if (step === undefined || Object.keys(set).length === 0) return true;
  const inner = valueAt(value, [step]);
  const key = Array.isArray(value) ? Object.keys(set).find((each) => namesItem(each, inner)) : `f:${step}`;
  return key !== undefined && covers(getOwn(set, key), inner, rest);
}

function namesItem(key: string, item: unknown): boolean {
  if (!key.startsWith("k:") || !isRecord(item)) return false;
  return Object.entries(JSON.parse(key.slice(2))).every(([field, value]) => item[field] === value);
}
