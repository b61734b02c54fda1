import { summarize } from "../../shared/index.ts";

/**
 * Why a unit or a group may have lost members by a slip, if there is a sign of one. Its former members then keep what
 * it gave them. `field` is its list of names, and `chooses` says whether it has another way to get members.
 */
export function slipIn(
  field: string,
  names: string[] | undefined,
  chooses: boolean,
  exists: (name: string) => boolean,
): string | undefined {
  if (!names) return chooses ? undefined : `the spec gives no members; to have none, set ${field}: []`;
  const missing = names.filter((name) => !exists(name));
  return missing.length > 0 ? `${field} names what does not exist: ${summarize(missing, ", ")}` : undefined;
}
