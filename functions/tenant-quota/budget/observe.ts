import { type Context, util } from "lull";
import { byName, controllerOf, type Obj, ResourceQuota } from "lull/kinds";
import { type Environment, namespacesOf } from "../environment/api.ts";
import { childrenAmong, withNameInUse } from "../environment/children.ts";
import { environmentsOf, getTenant, listIn } from "../reads.ts";
import type { TenantResourceQuota } from "./api.ts";
import { orphansOf, type Reservation, reservationsFor } from "./restore.ts";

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
  reservations: Reservation[];
}

/** The Environments are read after the root, so a grant that matches none of them belongs to one that is gone. */
export async function observe(root: TenantResourceQuota, ctx: Context): Promise<Observed> {
  const { read } = ctx;
  const { name } = root.metadata;
  // The orphans are read first. Otherwise one that a new Environment takes back between the reads would be missed.
  const [tenant, orphans] = await Promise.all([getTenant(read, name), orphansOf(read, name)]);
  const environments = await environmentsOf(read, name);
  const quotas = await listIn(read, ResourceQuota, environments.flatMap(namespacesOf));
  const byOwner = util.groupBy(quotas, (quota) => controllerOf(quota)?.uid);
  const ownerless = util.groupBy(byOwner.get(undefined) ?? [], ({ metadata }) => metadata.namespace);
  const holders = environments.sort(byName).map((environment) => {
    const { metadata, spec } = environment;
    const near = [...(byOwner.get(metadata.uid) ?? []), ...(ownerless.get(spec.namespace) ?? [])];
    const named = withNameInUse(environment, near, "resourceQuotaName");
    return { environment, quotas: childrenAmong(named, near, "resourceQuotaName") };
  });
  return { root, tenant, holders, reservations: await reservationsFor(holders, orphans, ctx) };
}
