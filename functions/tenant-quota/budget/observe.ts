import { byName, type Context, controllerOf, groupBy, type Obj, ResourceQuota } from "../../../shared/index.ts";
import { type Environment, namespacesOf } from "../environment/api.ts";
import { childrenAmong } from "../environment/children.ts";
import { environmentsOf, getTenant, listIn } from "../reads.ts";
import type { TenantResourceQuota } from "./api.ts";

export interface Holder {
  environment: Environment;
  /** An Environment has one ResourceQuota, unless it is new or has just moved. Copies are left out. */
  quotas: ResourceQuota[];
}

export interface Observed {
  root: TenantResourceQuota;
  tenant?: Obj;
  /** These are sorted by name. */
  holders: Holder[];
}

/** The Environments are read after the root, so a grant that matches none of them belongs to one that is gone. */
export async function observe(root: TenantResourceQuota, { read }: Context): Promise<Observed> {
  const { name } = root.metadata;
  const [tenant, environments] = await Promise.all([getTenant(read, name), environmentsOf(read, name)]);
  const quotas = await listIn(read, ResourceQuota, environments.flatMap(namespacesOf));
  const byOwner = groupBy(quotas, (quota) => controllerOf(quota)?.uid);
  const holders = environments.sort(byName).map((environment) => ({
    environment,
    quotas: childrenAmong(environment, byOwner.get(environment.metadata.uid) ?? [], "resourceQuotaName"),
  }));
  return { root, tenant, holders };
}
