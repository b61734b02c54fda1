import { canonicalJson, isRecord } from "../../../shared/index.ts";
import type { ItemId } from "./items.ts";

export const RECORD_ANNOTATION = "lull.dev/sites";

/** lull put this value on the Node, for these units. */
export interface Entry {
  value: string;
  units: string[];
}

/** What lull put on one Node. Its kubelet can write it too, so it proves nothing alone. */
export type NodeRecord = ReadonlyMap<ItemId, Entry>;

const EMPTY: NodeRecord = new Map();

/** What cannot be read counts as not recorded. */
export function parseRecord(json: string | undefined): NodeRecord {
  if (json === undefined) return EMPTY;
  try {
    const entries: [string, unknown][] = Object.entries(JSON.parse(json));
    return new Map(entries.filter((pair): pair is [ItemId, Entry] => isEntry(pair[1])));
  } catch {
    return EMPTY;
  }
}

function isEntry(entry: unknown): entry is Entry {
  if (!isRecord(entry) || typeof entry.value !== "string" || !Array.isArray(entry.units)) return false;
  return entry.units.length > 0 && entry.units.every((unit) => typeof unit === "string");
}

/** Undefined for an empty record, which is not stored. */
export function recordText(record: NodeRecord): string | undefined {
  return record.size > 0 ? canonicalJson(Object.fromEntries(record)) : undefined;
}

export function idsHeldBy(record: NodeRecord, unit: string): ItemId[] {
  return [...record].filter(([, { units }]) => units.includes(unit)).map(([id]) => id);
}

export function unitsIn(record: NodeRecord): string[] {
  return [...new Set([...record.values()].flatMap(({ units }) => units))];
}
