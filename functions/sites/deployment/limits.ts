import type { EDeployment } from "./api.ts";

const MAX_TARGETS = 1000;
/** A pass holds every child that it writes, and one root must not use up the function's memory. */
const MAX_TOTAL_MIB = 16;

/** Says which limit the children of these targets would exceed, if any. */
export function excessOf({ spec }: EDeployment, targets: string[]): string | undefined {
  if (targets.length > MAX_TARGETS) return `There are more than ${MAX_TARGETS} targets`;
  const { placement: _placement, overrides = [], ...common } = spec;
  const current = new Set(targets);
  const bytes = overrides.reduce(
    (sum, { targets: named = [], ...changes }) =>
      sum + JSON.stringify(changes).length * named.filter((name) => current.has(name)).length,
    JSON.stringify(common).length * targets.length,
  );
  // In a staged rollout a child also records up to two templates.
  return bytes * (spec.rollout ? 3 : 1) > MAX_TOTAL_MIB * 2 ** 20
    ? `The targets' specs come to more than ${MAX_TOTAL_MIB} MiB`
    : undefined;
}
