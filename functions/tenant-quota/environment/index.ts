import { defineRoot } from "lull";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { refused } from "../status.ts";
import { admission, namespaceRule } from "./admission.ts";
import { Environment } from "./api.ts";
import { observe } from "./observe.ts";
import { PLUGINS_LABELLED } from "./obstacles.ts";
import { plan, planInvalid } from "./plan.ts";
import { AWAITING_GRANT } from "./quota.ts";
import { finalize } from "./release.ts";
import { SPEC_WARNING, validateEnvironment } from "./validate.ts";
import { watches } from "./watches.ts";

export const environmentRoot = defineRoot({
  kind: Environment,
  watches,
  validate: validateEnvironment,
  invalid: { plan: planInvalid },
  admission,
  admissionRules: [namespaceRule],
  observe,
  plan,
  finalizer: { name: "finalizer.gems.kubegems.io/namespace", inherited: UPSTREAM_FINALIZERS, plan: finalize },
  refused,
  conditions: [PLUGINS_LABELLED, SPEC_WARNING],
  waits: [AWAITING_GRANT, "Claiming", "NamespaceTerminating"],
  lastUpdateField: "lastUpdateTime",
});
