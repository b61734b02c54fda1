import { mapLimit } from "../util/concurrency.ts";
import type { Kind, Obj } from "./objects.ts";
import type { Query, Reader } from "./reader.ts";

const READS_AT_ONCE = 12;

export interface Lookup extends Pick<Query, "namespace" | "pageSize" | "shared"> {
  names: Iterable<string>;
  /** Up to this many objects are read one by one, 12 unless given. For more, one list is cheaper. */
  few?: number;
}

/** Looks each key up, a few at a time, and drops those that give nothing. */
export async function getEach<K, T>(keys: K[], get: (key: K) => Promise<T | undefined>): Promise<T[]> {
  return (await mapLimit(keys, READS_AT_ONCE, get)).filter((found) => found !== undefined);
}

/** Reads the named objects that exist, and gives what `pick` makes of each. A `shared` list gives their neighbours too. */
export function getAll<T extends Obj, R>(
  read: Reader,
  kind: Kind<T>,
  { names, few = READS_AT_ONCE, ...query }: Lookup,
  pick: (object: T) => R | undefined,
): Promise<R[]> {
  const wanted = new Set(names);
  if (wanted.size <= few) {
    return getEach([...wanted], async (name) => {
      const object = await read.get(kind, { namespace: query.namespace, name });
      return object && pick(object);
    });
  }
  const pickWanted = (object: T): R | undefined => (wanted.has(object.metadata.name) ? pick(object) : undefined);
  return read.list(kind, query, query.shared ? pick : pickWanted);
}
