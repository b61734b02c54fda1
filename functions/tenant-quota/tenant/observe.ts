import type { Context } from "lull";
import { isCrdTerminating, isTerminating, metadataOf, type Obj } from "lull/kinds";
import { isLabelValue } from "lull/schema";
import { TENANT_ACCESS } from "../access/feature.ts";
import { type Grant, grantsOf } from "../access/roles.ts";
import { TenantResourceQuota } from "../budget/api.ts";
import { Environment } from "../environment/api.ts";
import { GATEWAYS, NO_TENANT, TenantGateway } from "../gateway/api.ts";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import { environmentsOf, gatewaysOf } from "../reads.ts";
import type { Tenant } from "./api.ts";
import { TENANT_GRACE } from "./defaults.ts";

export interface Observed {
  root: Tenant;
  budget?: Obj;
  isolation?: Obj;
  environments: Environment[];
  /** These are read only for a terminating Tenant, or to give access to them. */
  gateways: TenantGateway[];
  /** These are empty unless people get access. */
  grants: Grant[];
  graceMs: number;
}

export async function observe(root: Tenant, { read, settings }: Context): Promise<Observed> {
  const { name } = root.metadata;
  const graceMs = settings.get(TENANT_GRACE);
  if (isTerminating(root)) {
    // A kind that is no longer served cannot be listed, and must not block the Tenant's deletion.
    const environments = (await isCrdTerminating(read, Environment)) ? [] : await environmentsOf(read, name);
    const hasGateways = settings.get(GATEWAYS) && !(await isCrdTerminating(read, TenantGateway));
    const gateways = hasGateways ? await gatewaysOf(read, name) : [];
    return { root, environments, gateways, grants: [], graceMs };
  }
  // The roles are read first, so that a stalled pass cannot write an older list of names into one.
  const grants = settings.get(TENANT_ACCESS) && isLabelValue(name) ? await grantsOf(read, name) : [];
  const [budget, isolation, environments, gateways] = await Promise.all([
    read.get(metadataOf(TenantResourceQuota), { name }),
    read.get(metadataOf(TenantNetworkPolicy), { name }),
    environmentsOf(read, name),
    grants.length > 0 && settings.get(GATEWAYS) && name !== NO_TENANT ? gatewaysOf(read, name) : [],
  ]);
  return { root, budget, isolation, environments, gateways, grants, graceMs };
}
