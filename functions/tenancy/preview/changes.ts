import { isRecord, type Obj, own, sameJson, sortedUnique } from "../../../shared/index.ts";
import { MARKS } from "../release/marks.ts";

export interface Change {
  /** A JSON Pointer. */
  path: string;
  from?: unknown;
  to?: unknown;
}

/** Any other value may be a secret. */
const SHOWN_OF_WORKLOADS = /^\/spec\/(replicas|template\/spec\/(initContainers|containers)\/\d+\/image)$/;

/** Where two states of an object differ, leaving out the server's bookkeeping and lull's marks. */
export function changesBetween(before: Obj, after: Obj, isWorkload: boolean): Change[] {
  return differences(content(before), content(after), "").map((change) =>
    isWorkload && SHOWN_OF_WORKLOADS.test(change.path) ? change : { path: change.path },
  );
}

function content({ metadata, status: _status, ...rest }: Obj): object {
  const { labels = {}, annotations = {}, finalizers, ownerReferences } = metadata;
  const unmarked = Object.fromEntries(Object.entries(annotations).filter(([key]) => !MARKS.includes(key)));
  return { ...rest, metadata: { labels, annotations: unmarked, finalizers, ownerReferences } };
}

function differences(from: unknown, to: unknown, path: string): Change[] {
  if (sameJson(from, to)) return [];
  if (Array.isArray(from) && Array.isArray(to))
    return (from.length > to.length ? from : to).flatMap((_, i) => differences(from[i], to[i], `${path}/${i}`));
  if (!isRecord(from) || !isRecord(to)) return [{ path, from, to }];
  return sortedUnique([...Object.keys(from), ...Object.keys(to)]).flatMap((key) =>
    differences(own(from, key), own(to, key), `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`),
  );
}
