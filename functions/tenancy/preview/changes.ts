import { util } from "lull";
import type { Obj } from "lull/kinds";
import { ANNOTATIONS } from "../release/annotations.ts";
import { masked } from "../release/masking.ts";

/** A dry run shows the values at these paths only, since any other may be a secret. */
const SHOWN_OF_WORKLOADS = /^\/spec\/(replicas|template\/spec\/(initContainers|containers)\/\d+\/image)$/;

/** Lists where two states of an object differ, apart from the API server's own fields and lull's annotations. */
export function changesBetween(
  before: Obj,
  after: Obj,
  isWorkload: boolean,
  secrets: string[] = [],
): util.Difference[] {
  const isSecret = (value: unknown, text = String(value)): boolean =>
    masked(text, secrets) !== text || secrets.some((each) => each.trim() !== "" && text.includes(each.trim()));
  return util
    .differences(content(before), content(after))
    .map((change) =>
      isWorkload && SHOWN_OF_WORKLOADS.test(change.path) && !isSecret(change.from) && !isSecret(change.to)
        ? change
        : { path: masked(change.path, secrets) },
    );
}

function content({ metadata, status: _status, ...rest }: Obj): object {
  const { labels = {}, annotations = {}, finalizers, ownerReferences } = metadata;
  const unannotated = Object.fromEntries(Object.entries(annotations).filter(([key]) => !ANNOTATIONS.includes(key)));
  return { ...rest, metadata: { labels, annotations: unannotated, finalizers, ownerReferences } };
}
