import { fieldSelector, type Kind, mapLimit, type Obj, type Reader } from "../../shared/index.ts";
import { Environment } from "./environment/api.ts";

/** Up to this many reads are made one by one. One list of the whole cluster stands in for more. */
const FEW = 8;

/** Drops what is often half of an object, and no plan looks at. */
function slim<T extends Obj>(object: T): T {
  return { ...object, metadata: { ...object.metadata, managedFields: undefined } };
}

/** A tenant's Environments. Membership comes from `spec.tenant`, never from labels. */
export function environmentsOf(read: Reader, tenant: string): Promise<Environment[]> {
  return read.list(Environment, { fields: fieldSelector("spec.tenant", tenant), pageSize: 1000 }, slim);
}

/** Looks each key up, a few at a time, and drops those that give nothing. */
export async function findEach<K, T>(keys: K[], find: (key: K) => Promise<T | undefined>): Promise<T[]> {
  return (await mapLimit(keys, FEW, find)).filter((found) => found !== undefined);
}

/** Those of these cluster-scoped objects that exist. */
export async function findAll<T extends Obj>(read: Reader, kind: Kind<T>, names: string[]): Promise<T[]> {
  const wanted = new Set(names);
  if (wanted.size > FEW)
    return read.list(kind, {}, (each) => (wanted.has(each.metadata.name) ? slim(each) : undefined));
  return findEach([...wanted], (name) => read.find(kind, { name }));
}

/** All objects of a kind in these namespaces. */
export async function listIn<T extends Obj>(read: Reader, kind: Kind<T>, namespaces: string[]): Promise<T[]> {
  const wanted = new Set(namespaces);
  if (wanted.size > FEW)
    return read.list(kind, {}, (each) => (wanted.has(each.metadata.namespace ?? "") ? slim(each) : undefined));
  return (await Promise.all([...wanted].map((namespace) => read.list(kind, { namespace })))).flat();
}
