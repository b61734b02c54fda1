import { isRecord, uniqueBy } from "../util/values.ts";

/*
 * Server-side apply refuses a list in which two items have the same key, such as a variable that a chart sets twice.
 * Every other request takes it.
 */

/** The fields that make up the key of each such list, by the list's name. A list of plain values has none. */
export type ListKeys = Map<string, string[]>;

const REPEATED = /\.(\w+): duplicate entries for key \[(.*)\]/g;

/** Reads the lists from the API server's refusal. */
export function listKeysIn(message: string): ListKeys {
  const fieldsIn = (key: string): string[] => key.replace(/"(\\.|[^"\\])*"/g, "").match(/\w+(?==)/g) ?? [];
  return new Map([...message.matchAll(REPEATED)].map(([, list = "", key = ""]) => [list, fieldsIn(key)]));
}

/** Keeps only the last item with each key. */
export function withoutRepeats(value: unknown, lists: ListKeys, name = ""): unknown {
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withoutRepeats(each, lists, key)]));
  if (!Array.isArray(value)) return value;
  const items = value.map((item) => withoutRepeats(item, lists));
  const fields = lists.get(name);
  return fields ? uniqueBy(items, (item) => itemKey(item, fields)) : items;
}

/** Puts a body's lists back, with their repeats, into the object that the apply of `withoutRepeats` would give. */
export function withRepeats(applied: unknown, body: unknown, lists: ListKeys, name = ""): unknown {
  if (isRecord(applied) && isRecord(body))
    return Object.fromEntries(
      Object.entries(applied).map(([key, each]) => [key, withRepeats(each, body[key], lists, key)]),
    );
  if (!Array.isArray(applied) || !Array.isArray(body)) return applied;
  const fields = lists.get(name);
  const keys = new Set(body.map((item) => itemKey(item, fields ?? [])));
  if (fields && keys.size < body.length)
    return [...body, ...applied.filter((item) => !keys.has(itemKey(item, fields)))];
  return applied.map((item, index) =>
    withRepeats(item, item?.name === undefined ? body[index] : body.find((each) => each?.name === item.name), lists),
  );
}

function itemKey(item: unknown, fields: string[]): string {
  if (!isRecord(item)) return JSON.stringify(item);
  // A port's protocol is the only part of a key that has a default.
  return JSON.stringify(fields.map((field) => item[field] ?? (field === "protocol" ? "TCP" : undefined)));
}
