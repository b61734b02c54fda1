import type { Context } from "lull";
import { isTerminating, type Obj } from "lull/kinds";
import { getTenant } from "../reads.ts";

/** Refuses to delete a TenantResourceQuota or a TenantNetworkPolicy while its Tenant stays. */
export async function checkDelete({ metadata: { name } }: Obj, { read }: Context): Promise<string[]> {
  const tenant = await getTenant(read, name);
  return tenant && !isTerminating(tenant)
    ? [`metadata.name: Tenant ${name} needs this; delete the Tenant instead`]
    : [];
}
