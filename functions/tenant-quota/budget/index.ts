import { defineRoot } from "lull";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { refused } from "../status.ts";
import { admission } from "./admission.ts";
import { TenantResourceQuota } from "./api.ts";
import { observe } from "./observe.ts";
import { plan, planInvalid } from "./plan.ts";
import { validateBudget } from "./validate.ts";
import { watches } from "./watches.ts";

const keyLabel = "resource";

export const budgetRoot = defineRoot({
  kind: TenantResourceQuota,
  watches,
  validate: validateBudget,
  admission,
  observe,
  plan,
  invalid: { plan: planInvalid },
  finalizer: { inherited: UPSTREAM_FINALIZERS },
  refused,
  lastUpdateField: "lastUpdateTime",
  gauges: [
    { name: "quota_hard", help: "A tenant's budget", path: ["status", "hard"], keyLabel },
    { name: "quota_allocated", help: "What its Environments hold", path: ["status", "allocated"], keyLabel },
  ],
});
