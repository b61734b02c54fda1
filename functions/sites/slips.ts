import { notReady, type PlannedCondition, stalled, util } from "lull";

/**
 * A likely mistake, such as a mistyped name, that may have cost a unit or a group some members. While there is one,
 * former members keep what they were given.
 */
export interface Slip {
  text: string;
  /** Whether only a change of the spec can end it. */
  isInSpec: boolean;
}

/** Finds the slip in a list of members. `selects` says whether members can also come without `names`. */
export function slipIn(
  field: string,
  names: string[] | undefined,
  selects: boolean,
  existing: ReadonlySet<string>,
): Slip | undefined {
  if (!names)
    return selects ? undefined : { text: `the spec gives no members; to have none, set ${field}: []`, isInSpec: true };
  const missing = names.filter((name) => !existing.has(name));
  const text = `${field} names what does not exist: ${util.summarize(missing, ", ")}`;
  return missing.length > 0 ? { text, isInSpec: false } : undefined;
}

export function membersKept(what: string, { text, isInSpec }: Slip): PlannedCondition {
  return (isInSpec ? stalled : notReady)("MembersKept", `${what}, because ${text}`);
}
