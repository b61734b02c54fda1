import { util } from "lull";
import { parseEntries } from "../read.ts";
import type { ItemId } from "./items.ts";

export const RECORD_ANNOTATION = "lull.dev/sites";

/** Says that lull put this value on the Node for these units. */
export interface RecordEntry {
  value: string;
  units: string[];
}

/** The items that lull put on one Node. The kubelet can write the record too, so it proves nothing alone. */
export type NodeRecord = ReadonlyMap<ItemId, RecordEntry>;

const EMPTY: NodeRecord = new Map();

/** Parses a record, and drops the entries that are malformed. */
export function parseRecord(json: string | undefined): NodeRecord {
  if (json === undefined) return EMPTY;
  return new Map(parseEntries(json).filter((pair): pair is [ItemId, RecordEntry] => isEntry(pair[1])));
}

function isEntry(entry: unknown): entry is RecordEntry {
  if (!util.isRecord(entry) || typeof entry.value !== "string" || !Array.isArray(entry.units)) return false;
  return entry.units.length > 0 && entry.units.every((unit) => typeof unit === "string");
}

export function idsHeldBy(record: NodeRecord, unit: string): ItemId[] {
  return [...record].filter(([, { units }]) => units.includes(unit)).map(([id]) => id);
}

/** Lists the units that a record names and that no longer exist. */
export function goneUnitsIn(record: NodeRecord, existing: { has(name: string): boolean }): string[] {
  return [...new Set([...record.values()].flatMap(({ units }) => units))].filter((unit) => !existing.has(unit));
}
