import { defineRoot } from "lull";
import { RESOLVED_REFS } from "../references.ts";
import { SUPPORTED, supportedCondition } from "../supported.ts";
import { admission, deleteWarning } from "./admission.ts";
import { NODES_HEALTHY, NodeUnit } from "./api.ts";
import { type Observed, observe } from "./observe.ts";
import { plan } from "./plan.ts";
import { validate } from "./validate.ts";
import { watches } from "./watches.ts";

export const unitRoot = defineRoot<NodeUnit, Observed>({
  kind: NodeUnit,
  watches,
  validate,
  invalid: { status: (root) => ({ conditions: [supportedCondition(root)] }) },
  admission,
  admissionRules: [deleteWarning],
  observe,
  plan,
  // A terminating unit has no members, so the same plan takes its items off.
  finalizer: { name: "site.superedge.io/nodeunit", plan, afterGone: true },
  refused: () => undefined,
  conditions: [SUPPORTED, RESOLVED_REFS, NODES_HEALTHY],
});
