import { ensure, type Write } from "lull";
import { LimitRange, type Obj } from "lull/kinds";
import { hasResources, resourcesOf, toList } from "../resources.ts";
import { type Environment, LIMIT_FIELDS, type Limit, specOf } from "./api.ts";
import { childMetadata } from "./children.ts";

export function ensureLimitRange(environment: Environment, seen: LimitRange | undefined, isHeld: boolean): Write[] {
  const limits = specOf(environment).limitRange.map(asStored);
  const intact = isHeld || isAsSpecified(environment, seen);
  const metadata = childMetadata(environment, "limitRangeName");
  return ensure<Obj>(environment, LimitRange, { metadata, spec: { limits } }, seen, { intact }).writes;
}

export function isAsSpecified(environment: Environment, seen: LimitRange | undefined): boolean {
  const limits = specOf(environment).limitRange.map(asStored);
  const stored = seen?.spec?.limits ?? [];
  return stored.length === limits.length && limits.every((limit, i) => isStoredAs(limit, stored[i]));
}

/** Spells a limit as the API server will store it, so that a fight is reported for the field that someone else changed. */
function asStored(limit: Limit): Limit {
  const whole = completed(limit);
  const lists = LIMIT_FIELDS.map((field) => [field, resourcesOf(whole[field])] as const).filter(
    ([, { size }]) => size > 0,
  );
  return { type: limit.type, ...Object.fromEntries(lists.map(([field, resources]) => [field, toList(resources)])) };
}

/** Adds the values that the API server fills in. */
function completed(limit: Limit): Limit {
  if (limit.type !== "Container") return limit;
  const defaults = { ...limit.max, ...limit.default };
  return { ...limit, default: defaults, defaultRequest: { ...limit.min, ...defaults, ...limit.defaultRequest } };
}

function isStoredAs(limit: Limit, stored: Limit | undefined): boolean {
  return (
    stored?.type === limit.type && LIMIT_FIELDS.every((field) => hasResources(stored[field], resourcesOf(limit[field])))
  );
}
