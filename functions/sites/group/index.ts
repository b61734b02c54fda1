import { defineRoot } from "../../../shared/index.ts";
import { SUPPORTED, supportedCondition, warningsOf } from "../supported.ts";
import { NodeGroup } from "./api.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";
import { validate } from "./validate.ts";
import { watches } from "./watches.ts";

export const groupRoot = defineRoot({
  kind: NodeGroup,
  watches,
  validate,
  invalid: { status: (root) => ({ conditions: [supportedCondition(root)] }) },
  admission: { allowsStoredErrors: true, warnings: warningsOf },
  observe,
  plan,
  // A terminating group has no members, so the same plan takes its label off the units.
  finalizer: { name: "site.superedge.io/finalizer", plan, afterGone: true },
  refused: () => undefined,
  conditions: [SUPPORTED],
});
