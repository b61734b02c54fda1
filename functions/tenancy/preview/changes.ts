import { type Difference, differences, type Obj } from "../../../shared/index.ts";
import { MARKS } from "../release/marks.ts";

/** Any other value may be a secret. */
const SHOWN_OF_WORKLOADS = /^\/spec\/(replicas|template\/spec\/(initContainers|containers)\/\d+\/image)$/;

/** Where two states of an object differ, leaving out the server's bookkeeping and lull's marks. */
export function changesBetween(before: Obj, after: Obj, isWorkload: boolean): Difference[] {
  return differences(content(before), content(after)).map((change) =>
    isWorkload && SHOWN_OF_WORKLOADS.test(change.path) ? change : { path: change.path },
  );
}

function content({ metadata, status: _status, ...rest }: Obj): object {
  const { labels = {}, annotations = {}, finalizers, ownerReferences } = metadata;
  const unmarked = Object.fromEntries(Object.entries(annotations).filter(([key]) => !MARKS.includes(key)));
  return { ...rest, metadata: { labels, annotations: unmarked, finalizers, ownerReferences } };
}
