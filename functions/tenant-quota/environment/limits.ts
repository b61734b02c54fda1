import { LimitRange } from "../../../shared/index.ts";
import type { Child } from "../children.ts";
import { madeAs } from "../copies.ts";
import { hasResources, resourcesOf } from "../resources.ts";
import { type Environment, LIMIT_FIELDS, type Limit, labelsOf, specOf } from "./api.ts";

export function limitRangeChild(environment: Environment, seen: LimitRange | undefined): Child {
  const { namespace, limitRangeName: name, limitRange: limits } = specOf(environment);
  const stored = seen?.spec?.limits ?? [];
  return {
    kind: LimitRange,
    metadata: { name, namespace, labels: labelsOf(environment), annotations: madeAs({ namespace, name }) },
    content: { spec: { limits } },
    seen,
    intact: stored.length === limits.length && limits.every((limit, i) => isStoredAs(completed(limit), stored[i])),
  };
}

/** With what the API server fills in. */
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
