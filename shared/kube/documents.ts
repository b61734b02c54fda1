import { isRecord } from "../util/values.ts";
import type { Manifest } from "./objects.ts";

/** Gives the objects of a parsed document: itself, or the items of a `List`. An error begins with `where`. */
export function objectsIn(value: unknown, where: string): Manifest[] {
  if (value === null) return [];
  if (!isRecord(value)) throw new Error(`${where} is not a Kubernetes object`);
  if (String(value.kind).endsWith("List") && Array.isArray(value.items)) {
    return value.items.flatMap((item, index) => objectsIn(item, `${where}, item ${index + 1}`));
  }
  const { apiVersion, kind, metadata } = value;
  const required = { apiVersion, kind, "metadata.name": isRecord(metadata) ? metadata.name : undefined };
  for (const [field, text] of Object.entries(required)) {
    if (typeof text !== "string" || text === "") throw new Error(`${where} needs ${field}, as text`);
  }
  return [value as Manifest];
}
