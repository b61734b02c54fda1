import { defineRoot } from "../../../shared/index.ts";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { refused } from "../status.ts";
import { admission } from "./admission.ts";
import { TenantGateway } from "./api.ts";
import { ingressRule } from "./ingress.ts";
import { observe } from "./observe.ts";
import { plan, planInvalid } from "./plan.ts";
import { risks } from "./risks.ts";
import { WARNINGS } from "./status.ts";
import { validateGateway } from "./validate.ts";
import { watches } from "./watches.ts";

export const gatewayRoot = defineRoot({
  kind: TenantGateway,
  hasChildren: true,
  watches,
  validate: validateGateway,
  invalid: { plan: planInvalid },
  admission,
  admissionRules: [ingressRule],
  observe,
  plan,
  finalizer: { inherited: UPSTREAM_FINALIZERS },
  refused,
  conditions: WARNINGS,
  risks,
  waits: ["NamespaceTerminating"],
});
