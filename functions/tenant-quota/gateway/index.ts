import { defineRoot } from "lull";
import { keyFor } from "lull/kinds";
import { isDnsSubdomain } from "lull/schema";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { refused } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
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
  // A Tenant's roles name its gateways.
  concerns: ({ spec }: TenantGateway) =>
    isDnsSubdomain(spec?.tenant ?? "") ? [keyFor(Tenant, { name: spec.tenant })] : [],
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
