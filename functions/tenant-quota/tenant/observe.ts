import { type Context, isCrdTerminating, isTerminating, metadataOf, type Obj } from "../../../shared/index.ts";
import { TenantResourceQuota } from "../budget/api.ts";
import { Environment } from "../environment/api.ts";
import { GATEWAYS, TenantGateway } from "../gateway/api.ts";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import { environmentsOf, gatewaysOf } from "../reads.ts";
import type { Tenant } from "./api.ts";

export interface Observed {
  root: Tenant;
  budget?: Obj;
  isolation?: Obj;
  environments: Environment[];
  /** These are read only for a terminating Tenant. */
  gateways: TenantGateway[];
}

export async function observe(root: Tenant, { read, settings }: Context): Promise<Observed> {
  const { name } = root.metadata;
  if (isTerminating(root)) {
    // A kind that is no longer served cannot be listed, and must not block the Tenant's deletion.
    const environments = (await isCrdTerminating(read, Environment)) ? [] : await environmentsOf(read, name);
    const hasGateways = settings.get(GATEWAYS) && !(await isCrdTerminating(read, TenantGateway));
    const gateways = hasGateways ? await gatewaysOf(read, name) : [];
    return { root, environments, gateways };
  }
  const [budget, isolation, environments] = await Promise.all([
    read.get(metadataOf(TenantResourceQuota), { name }),
    read.get(metadataOf(TenantNetworkPolicy), { name }),
    environmentsOf(read, name),
  ]);
  return { root, budget, isolation, environments, gateways: [] };
}
