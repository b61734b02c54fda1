import type { Reader } from "lull";
import { fieldSelector, getAll, type Kind, metadataOf, Namespace, type Obj, withoutFields } from "lull/kinds";
import { Environment } from "./environment/api.ts";
import { TenantGateway } from "./gateway/api.ts";
import { Tenant } from "./tenant/api.ts";

/** Up to this many namespaces are listed one by one. For more, one list of the whole cluster is cheaper. */
const FEW = 8;

export function getTenant(read: Reader, name: string): Promise<Obj | undefined> {
  return read.get(metadataOf(Tenant), { name });
}

/** Lists a tenant's Environments. Membership comes from `spec.tenant`, never from labels. */
export function environmentsOf(read: Reader, tenant: string): Promise<Environment[]> {
  return read.list(Environment, { fields: fieldSelector("spec.tenant", tenant), pageSize: 1000 }, withoutFields);
}

export function gatewaysOf(read: Reader, tenant: string): Promise<TenantGateway[]> {
  return read.list(TenantGateway, { fields: fieldSelector("spec.tenant", tenant) });
}

export function getNamespace(read: Reader, name: string): Promise<Obj | undefined> {
  return read.get(metadataOf(Namespace), { name });
}

export function getNamespaces(read: Reader, names: Iterable<string>): Promise<Obj[]> {
  return getAll(read, metadataOf(Namespace), { names }, withoutFields);
}

/** Lists all objects of a kind in these namespaces. */
export async function listIn<T extends Obj>(read: Reader, kind: Kind<T>, namespaces: string[]): Promise<T[]> {
  const wanted = new Set<string | undefined>(namespaces);
  if (wanted.size > FEW)
    return read.list(kind, {}, (each) => (wanted.has(each.metadata.namespace) ? withoutFields(each) : undefined));
  return (await Promise.all([...wanted].map((namespace) => read.list(kind, { namespace })))).flat();
}
