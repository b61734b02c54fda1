import { defineRoot } from "../../../shared/index.ts";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { TenantResourceQuota } from "./api.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";

export const budgetRoot = defineRoot({
  kind: TenantResourceQuota,
  observe,
  plan,
  inheritedFinalizers: UPSTREAM_FINALIZERS,
  gauges: [
    { name: "quota_hard", help: "A tenant's budget", path: ["status", "hard"], keyLabel: "resource" },
    {
      name: "quota_allocated",
      help: "What its Environments hold",
      path: ["status", "allocated"],
      keyLabel: "resource",
    },
  ],
});
