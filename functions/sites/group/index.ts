import { defineRoot } from "lull";
import { RESOLVED_REFS } from "../references.ts";
import { SUPPORTED, supportedCondition } from "../supported.ts";
import { admission, deleteWarning } from "./admission.ts";
import { FINALIZER, NodeGroup } from "./api.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";
import { validate } from "./validate.ts";
import { watches } from "./watches.ts";

export const groupRoot = defineRoot({
  kind: NodeGroup,
  watches,
  validate,
  invalid: { status: (root) => ({ conditions: [supportedCondition(root)] }) },
  admission,
  admissionRules: [deleteWarning],
  observe,
  plan,
  // A terminating group has no members, so the same plan takes its label off the units.
  finalizer: { name: FINALIZER, plan, afterGone: true },
  refused: () => undefined,
  conditions: [SUPPORTED, RESOLVED_REFS],
});
