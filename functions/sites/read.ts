import { type Kind, mapLimit, type Obj, type Reader } from "../../shared/index.ts";

/** For whole Nodes, Pods and Deployments. A page is held twice as bytes and once parsed before any of it can be let go. */
export const PAGE_SIZE = 100;
const MAX_NAMES = 50;
const READS_AT_ONCE = 10;

/** Those of the named objects that exist, each by a GET. */
export async function getEach<T, R>(
  read: Reader,
  kind: Kind<T>,
  { namespace, names }: { namespace?: string; names: Iterable<string> },
  pick: (object: T) => R,
): Promise<R[]> {
  const found = await mapLimit([...new Set(names)], READS_AT_ONCE, async (name) => {
    const object = await read.find(kind, { namespace, name });
    return object ? [pick(object)] : [];
  });
  return found.flat();
}

/** As `getEach`, but many names are looked for in one list. */
export function findAll<T extends Obj, R>(
  read: Reader,
  kind: Kind<T>,
  { namespace, names }: { namespace?: string; names: Iterable<string> },
  pick: (object: T) => R,
): Promise<R[]> {
  const wanted = new Set(names);
  return wanted.size <= MAX_NAMES
    ? getEach(read, kind, { namespace, names: wanted }, pick)
    : read.list(kind, { namespace, pageSize: PAGE_SIZE }, (object) =>
        wanted.has(object.metadata.name) ? pick(object) : undefined,
      );
}

/** An object with no more than its identity, version, labels and owners. */
export function identityOf({ apiVersion, kind, metadata }: Obj): Obj {
  const { managedFields: _fields, annotations: _annotations, ...kept } = metadata;
  return { apiVersion, kind, metadata: kept };
}
