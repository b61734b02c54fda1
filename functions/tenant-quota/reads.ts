import {
  fieldSelector,
  getAll,
  type Kind,
  metadataOf,
  Namespace,
  type Obj,
  type Reader,
  withoutFields,
} from "../../shared/index.ts";
import { Environment } from "./environment/api.ts";

/** Up to this many namespaces are listed one by one. One list of the whole cluster stands in for more. */
const FEW = 8;

/** A tenant's Environments. Membership comes from `spec.tenant`, never from labels. */
export function environmentsOf(read: Reader, tenant: string): Promise<Environment[]> {
  return read.list(Environment, { fields: fieldSelector("spec.tenant", tenant), pageSize: 1000 }, withoutFields);
}

/** Those of these Namespaces that exist. */
export function findNamespaces(read: Reader, names: Iterable<string>): Promise<Obj[]> {
  return getAll(read, metadataOf(Namespace), { names }, withoutFields);
}

/** All objects of a kind in these namespaces. */
export async function listIn<T extends Obj>(read: Reader, kind: Kind<T>, namespaces: string[]): Promise<T[]> {
  const wanted = new Set(namespaces);
  if (wanted.size > FEW)
    return read.list(kind, {}, (each) => (wanted.has(each.metadata.namespace ?? "") ? withoutFields(each) : undefined));
  return (await Promise.all([...wanted].map((namespace) => read.list(kind, { namespace })))).flat();
}
