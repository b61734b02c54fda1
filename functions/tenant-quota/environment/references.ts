import type { Obj } from "lull/kinds";
import { TenantResourceQuota } from "../budget/api.ts";
import { unknownKeysIn } from "../quota-keys.ts";
import { missing } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import type { Environment } from "./api.ts";

/** Gives a message for each name in an Environment's spec that matches nothing. */
export function unresolvedIn({ spec }: Environment, tenant: Obj | undefined, budget: Obj | undefined): string[] {
  return [
    ...missing("spec.tenant", Tenant, spec.tenant, tenant),
    ...missing("spec.tenant", TenantResourceQuota, spec.tenant, budget),
    ...unknownKeysIn(spec.resourceQuota, "spec.resourceQuota"),
  ];
}
