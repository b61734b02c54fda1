import { defineRoot } from "lull";
import { NetworkPolicy } from "lull/kinds";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { refused } from "../status.ts";
import { admission } from "./admission.ts";
import { TenantNetworkPolicy } from "./api.ts";
import { observe } from "./observe.ts";
import { plan, planInvalid } from "./plan.ts";
import { validateIsolation } from "./validate.ts";
import { watches } from "./watches.ts";

export const isolationRoot = defineRoot({
  kind: TenantNetworkPolicy,
  owns: [NetworkPolicy],
  watches,
  validate: validateIsolation,
  invalid: { plan: planInvalid },
  admission,
  observe,
  plan,
  finalizer: { inherited: UPSTREAM_FINALIZERS },
  refused,
  lastUpdateField: "lastUpdateTime",
});
