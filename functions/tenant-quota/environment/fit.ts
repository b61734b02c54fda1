import { ZERO } from "lull/kinds";
import { amount, exceeds, type Resources, resourcesOf } from "../resources.ts";
import { type Environment, specOf } from "./api.ts";

/** Matches the quota keys that every Pod takes some of, and captures the resource. */
const NEEDED = /^(?:(?:count\/)?pods|(?:requests\.|limits\.)?(cpu|memory))$/;

/** Warns if a quota has none of something that every Pod needs, or less than the LimitRange's minimum. */
export function warnIfNoPodFits(environment: Environment, hard: Resources): string[] {
  const minimums = specOf(environment)
    .limitRange.filter(({ type }) => type === "Container" || type === "Pod")
    .map(({ min }) => resourcesOf(min));
  const lacking = [...hard].flatMap(([key, allowed]) => {
    const [isNeeded, resource = ""] = NEEDED.exec(key) ?? [];
    const isTooLow = !exceeds(allowed, ZERO) || minimums.some((min) => exceeds(amount(min, resource), allowed));
    return isNeeded && isTooLow ? key : [];
  });
  return lacking.length > 0 ? [`spec.resourceQuota: no Pod can fit; raise ${lacking.sort().join(", ")}`] : [];
}
