import {
  byName,
  controllerOf,
  groupBy,
  metadataOf,
  type Obj,
  type Reader,
  ResourceQuota,
} from "../../../shared/index.ts";
import { type Environment, namespacesOf } from "../environment/api.ts";
import { childrenAmong } from "../environment/children.ts";
import { environmentsOf, listIn } from "../reads.ts";
import { Tenant } from "../tenant/api.ts";
import type { TenantResourceQuota } from "./api.ts";

export interface Holder {
  environment: Environment;
  /** Its ResourceQuotas, without copies: one, unless it is new or has just moved. */
  quotas: ResourceQuota[];
}

export interface Observed {
  root: TenantResourceQuota;
  tenant?: Obj;
  /** In name order. */
  holders: Holder[];
}

/** All is read after the root, so a grant whose Environment is not among these belongs to one that is gone. */
export async function observe(root: TenantResourceQuota, read: Reader): Promise<Observed> {
  const { name } = root.metadata;
  const [tenant, environments] = await Promise.all([
    read.get(metadataOf(Tenant), { name }),
    environmentsOf(read, name),
  ]);
  const quotas = await listIn(read, ResourceQuota, environments.flatMap(namespacesOf));
  const byOwner = groupBy(quotas, (quota) => controllerOf(quota)?.uid);
  const holders = environments.sort(byName).map((environment) => ({
    environment,
    quotas: childrenAmong(environment, byOwner.get(environment.metadata.uid) ?? [], "resourceQuotaName"),
  }));
  return { root, tenant, holders };
}
