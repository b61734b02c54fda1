import { defineRoot } from "../../../shared/index.ts";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { Tenant } from "./api.ts";
import { observe } from "./observe.ts";
import { finalize, plan } from "./plan.ts";

export const tenantRoot = defineRoot({
  kind: Tenant,
  observe,
  plan,
  finalize,
  finalizer: "finalizer.gems.kubegems.io/environment",
  inheritedFinalizers: UPSTREAM_FINALIZERS,
});
