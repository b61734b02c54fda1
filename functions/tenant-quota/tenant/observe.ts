import {
  isCrdTerminating,
  isTerminating,
  metadataOf,
  type Obj,
  type Pass,
  type Reader,
  type Refusal,
  refusalsIn,
} from "../../../shared/index.ts";
import { TenantResourceQuota } from "../budget/api.ts";
import { Environment } from "../environment/api.ts";
import { gatewaysOf, TenantGateway } from "../gateway/api.ts";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import { environmentsOf } from "../reads.ts";
import type { Tenant } from "./api.ts";

export interface Observed {
  root: Tenant;
  budget?: Obj;
  isolation?: Obj;
  environments: Environment[];
  /** Read only for a Tenant that is being deleted. */
  gateways: TenantGateway[];
  refusals: Refusal[];
}

export async function observe(root: Tenant, read: Reader, { results }: Pass<Observed>): Promise<Observed> {
  const { name } = root.metadata;
  const refusals = refusalsIn(results);
  if (isTerminating(root)) {
    // A kind that is no longer served cannot be listed, and must not keep the Tenant for good.
    const environments = (await isCrdTerminating(read, Environment)) ? [] : await environmentsOf(read, name);
    const gateways = (await isCrdTerminating(read, TenantGateway)) ? [] : await gatewaysOf(read, name);
    return { root, environments, gateways, refusals };
  }
  const [budget, isolation, environments] = await Promise.all([
    read.get(metadataOf(TenantResourceQuota), { name }),
    read.get(metadataOf(TenantNetworkPolicy), { name }),
    environmentsOf(read, name),
  ]);
  return { root, budget, isolation, environments, gateways: [], refusals };
}
