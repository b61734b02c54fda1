import { isTerminating, metadataOf, type Obj, type Reader } from "../../../shared/index.ts";
import { Tenant } from "./api.ts";

/** Why a Tenant's TenantResourceQuota or TenantNetworkPolicy may not be deleted. */
export async function deletionFaults({ metadata: { name } }: Obj, read: Reader): Promise<string[]> {
  const tenant = await read.get(metadataOf(Tenant), { name });
  return tenant && !isTerminating(tenant)
    ? [`metadata.name: Tenant ${name} needs this; delete the Tenant instead`]
    : [];
}
