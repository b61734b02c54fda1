import { defineRoot } from "lull";
import { TenantResourceQuota } from "../budget/api.ts";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { refused } from "../status.ts";
import { Tenant } from "./api.ts";
import { AWAITING_OBJECTS } from "./defaults.ts";
import { observe } from "./observe.ts";
import { finalize, plan, planInvalid } from "./plan.ts";
import { validateTenant } from "./validate.ts";
import { watches } from "./watches.ts";

export const tenantRoot = defineRoot({
  kind: Tenant,
  owns: [TenantResourceQuota, TenantNetworkPolicy],
  watches,
  validate: validateTenant,
  invalid: { plan: planInvalid },
  admission: { failOpen: true, allowsStoredErrors: true },
  observe,
  plan,
  finalizer: { name: "finalizer.gems.kubegems.io/environment", inherited: UPSTREAM_FINALIZERS, plan: finalize },
  refused,
  waits: [AWAITING_OBJECTS],
  lastUpdateField: "lastUpdateTime",
  canary: { admin: [] },
});
