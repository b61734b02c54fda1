import { summarize } from "../../shared/index.ts";

/**
 * Describes a slip: a likely mistake, such as a mistyped name, that may have cost a unit or a group some members. While
 * there is one, former members keep what they were given. `selects` says whether members can also come without `names`.
 */
export function slipIn(
  field: string,
  names: string[] | undefined,
  selects: boolean,
  existing: ReadonlySet<string>,
): string | undefined {
  if (!names) return selects ? undefined : `the spec gives no members; to have none, set ${field}: []`;
  const missing = names.filter((name) => !existing.has(name));
  return missing.length > 0 ? `${field} names what does not exist: ${summarize(missing, ", ")}` : undefined;
}
