import { defineRule, type Kind, type Obj, type Rule } from "../../shared/index.ts";

/**
 * Refuses the faults that a change brings in. Those that were stored before pass, so that an invalid object can still
 * be labelled, mended bit by bit and deleted.
 */
export function ruleFor<T extends Obj>(
  kind: Kind<T>,
  faultsOf: (object: T) => string[],
  warningsOf: (object: T) => string[] = () => [],
): Rule {
  return defineRule({
    kind,
    on: ["CREATE", "UPDATE"],
    async validate({ object, old }) {
      if (!object) return { faults: [] };
      const known = new Set(old ? faultsOf(old) : []);
      return { faults: faultsOf(object).filter((fault) => !known.has(fault)), warnings: warningsOf(object) };
    },
  });
}
