import type { Obj } from "../../../shared/index.ts";
import { missing } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import { NO_TENANT, type TenantGateway } from "./api.ts";

/** Gives a message for each name in a gateway's spec that matches nothing. */
export function unresolvedIn({ spec }: TenantGateway, tenant: Obj | undefined): string[] {
  return spec.tenant === NO_TENANT ? [] : missing("spec.tenant", Tenant, spec.tenant, tenant);
}
