import { getOwn, isRecord } from "../util/values.ts";
import { parseQuantity } from "./quantity.ts";

/** The keys and list positions that lead to a field. */
export type FieldPath = (string | number)[];

const DURATION = /^(\d+(\.\d+)?(ms|s|m|h))+$/;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/**
 * Finds the first field that was asked for and is not in the stored value. It allows for what the API server does to any
 * object: it adds defaults and list items, fills or drops empty values, and rewrites quantities, durations and base64.
 */
export function firstLack(asked: unknown, stored: unknown): FieldPath | undefined {
  if (!asked) return undefined;
  if (Array.isArray(asked)) return lackInList(asked, Array.isArray(stored) ? stored : []);
  if (!isRecord(asked)) return isSameValue(asked, stored) ? undefined : [];
  for (const [key, value] of Object.entries(asked)) {
    const lack = firstLack(value, isRecord(stored) ? getOwn(stored, key) : undefined);
    if (lack) return [key, ...lack];
  }
  return undefined;
}

/** The path has the item's position in the stored list, if that has an item of its name. */
function lackInList(asked: unknown[], stored: unknown[]): FieldPath | undefined {
  for (const [index, item] of asked.entries()) {
    if (!firstLack(item, stored[index]) || stored.some((each) => !firstLack(item, each))) continue;
    const named = stored.findIndex((each) => isRecord(each) && isRecord(item) && item.name && each.name === item.name);
    const position = named < 0 ? index : named;
    return [position, ...(firstLack(item, stored[position]) ?? [])];
  }
  return undefined;
}

function isSameValue(asked: unknown, stored: unknown): boolean {
  if (asked === stored) return true;
  if (typeof stored !== "string" || (typeof asked !== "string" && typeof asked !== "number")) return false;
  const amount = parseQuantity(asked);
  if (amount && amount.nanos === parseQuantity(stored)?.nanos) return true;
  const text = String(asked);
  if (DURATION.test(text) && DURATION.test(stored)) return millisecondsIn(text) === millisecondsIn(stored);
  return text.replace(/[\r\n]/g, "") === stored;
}

function millisecondsIn(duration: string): number {
  const parts = [...duration.matchAll(/([\d.]+)([a-z]+)/g)];
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}

export function valueAt(value: unknown, path: FieldPath): unknown {
  return path.reduce(
    (parent, step) =>
      Array.isArray(parent) ? parent[Number(step)] : isRecord(parent) ? getOwn(parent, `${step}`) : undefined,
    value,
  );
}

/** Shows a path as Kubernetes does, such as `spec.containers[0].image` or `metadata.labels["example.com/site"]`. */
export function fieldText(path: FieldPath): string {
  return path
    .map(String)
    .map((key) => (/^\d+$/.test(key) ? `[${key}]` : /^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`))
    .join("")
    .replace(/^\./, "");
}
