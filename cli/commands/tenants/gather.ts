import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment, specOf } from "../../../functions/tenant-quota/environment/api.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { hasCode } from "../../../shared/kube/errors.ts";
import { ResourceQuota } from "../../../shared/kube/kinds.ts";
import { byName, type Kind, keyText, type NamespacedName, withoutFields } from "../../../shared/kube/objects.ts";
import { onCode, type Reader } from "../../../shared/kube/reader.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { quote } from "../../../shared/util/text.ts";
import { groupBy, sortedUnique } from "../../../shared/util/values.ts";

export interface TenantObjects {
  tenant: Tenant;
  budget?: TenantResourceQuota;
  /** These are sorted by name. */
  environments: { environment: Environment; quota?: ResourceQuota }[];
}

export interface Gathered {
  tenants: TenantObjects[];
  /** Names the objects that the user may not read. */
  forbidden: string[];
}

type Get = <T>(kind: Kind<T>, at: NamespacedName) => Promise<T | undefined>;

const PARALLEL_READS = 8;

/** Reads every tenant, or the one with this name. */
export async function gather(read: Reader, name: string | undefined): Promise<Gathered> {
  for (const { apiVersion, kind } of [Tenant, TenantResourceQuota, Environment]) {
    if (!(await read.discover(apiVersion, kind)))
      throw new Error(`this cluster has no ${kind} CRD; install the function tenant-quota`);
  }
  const forbidden: string[] = [];
  const get: Get = (kind, at) =>
    read.get(kind, at).catch((error) => {
      if (!hasCode(error, 403)) throw error;
      forbidden.push(keyText({ kind: kind.kind, ...at }));
      return undefined;
    });
  const tenants = name === undefined ? await allTenants(read, get) : [await oneTenant(read, get, name)];
  return { tenants, forbidden: sortedUnique(forbidden) };
}

async function allTenants(read: Reader, get: Get): Promise<TenantObjects[]> {
  const list = <T extends Tenant | TenantResourceQuota | Environment>(kind: Kind<T>): Promise<T[]> =>
    read
      .list(kind, {}, withoutFields)
      .catch(explainDenial(`you may not list ${kind.plural}; name your tenant: lull tenants NAME`));
  const tenants = await list(Tenant);
  const [budgets, environments, quotas] = await Promise.all([
    list(TenantResourceQuota),
    list(Environment),
    read.list(ResourceQuota, {}, withoutFields).catch(onCode(403, undefined)),
  ]);
  const byNamespace = quotas && groupBy(quotas, ({ metadata }) => metadata.namespace);
  const members = await withQuotas(environments, async (at) =>
    byNamespace
      ? byNamespace.get(at.namespace)?.find(({ metadata }) => metadata.name === at.name)
      : get(ResourceQuota, at),
  );
  const byTenant = groupBy(members, ({ environment }) => environment.spec?.tenant);
  const budgetOf = new Map(budgets.map((budget) => [budget.metadata.name, budget]));
  return tenants.sort(byName).map((tenant) => {
    const { name } = tenant.metadata;
    return { tenant, budget: budgetOf.get(name), environments: byTenant.get(name) ?? [] };
  });
}

/** Reads only by name, since a tenant's admins and members may list none of its kinds. */
async function oneTenant(read: Reader, get: Get, name: string): Promise<TenantObjects> {
  const denial = `you may not get Tenant ${quote(name)}; check the name, and that you are its admin or member`;
  const tenant = await read.get(Tenant, { name }).catch(explainDenial(denial));
  if (!tenant) throw new Error(`Tenant ${quote(name)} does not exist`);
  const [budget, listed] = await Promise.all([
    get(TenantResourceQuota, { name }),
    mapLimit(tenant.status?.environments ?? [], PARALLEL_READS, (each) => get(Environment, { name: each })),
  ]);
  // The status may still list a name that another tenant has taken since.
  const environments = listed.flatMap((each) => (each?.spec?.tenant === name ? each : []));
  return { tenant, budget, environments: await withQuotas(environments, (at) => get(ResourceQuota, at)) };
}

function withQuotas(
  environments: Environment[],
  find: (at: NamespacedName) => Promise<ResourceQuota | undefined>,
): Promise<TenantObjects["environments"]> {
  return mapLimit(environments.toSorted(byName), PARALLEL_READS, async (environment) => {
    const { namespace, resourceQuotaName: name = specOf(environment).resourceQuotaName } = environment.status ?? {};
    return { environment, quota: namespace ? await find({ namespace, name }) : undefined };
  });
}

function explainDenial(message: string): (error: unknown) => never {
  return (error) => {
    throw hasCode(error, 403) ? new Error(message, { cause: error }) : error;
  };
}
