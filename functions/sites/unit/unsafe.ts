import { util } from "lull";
import { annotationId, type ItemId, labelId, taintId } from "../node/items.ts";
import type { NodeUnit } from "./api.ts";

/** The limit is low because the record repeats each value, and a Node's annotations must fit in 256 KiB. */
const MAX_ANNOTATION_BYTES = 32 * 1024;
const RESERVED = "lull.dev/";

/**
 * Maps each item that lull must not set to the reason. Admission refuses them. SuperEdge allows them, so a pass only
 * leaves them alone.
 */
export function unsafeItems({ spec }: NodeUnit): Map<ItemId, string> {
  const { labels = {}, annotations = {}, taints = [] } = spec?.setNode ?? {};
  const found = new Map<ItemId, string>();
  const reserve = (id: ItemId, key: string, field: string, prefix: string): void => {
    if (key.startsWith(prefix))
      found.set(id, `spec.setNode.${field}: ${util.quote(key)} is under ${prefix}, which is reserved`);
  };
  const tooLarge = Buffer.byteLength(JSON.stringify(annotations)) > MAX_ANNOTATION_BYTES;
  for (const key of Object.keys(labels)) reserve(labelId(key), key, "labels", RESERVED);
  for (const key of Object.keys(annotations)) {
    if (tooLarge)
      found.set(annotationId(key), `spec.setNode.annotations: are larger than ${MAX_ANNOTATION_BYTES / 1024} KiB`);
    reserve(annotationId(key), key, "annotations", RESERVED);
  }
  for (const [i, taint] of taints.entries())
    for (const prefix of [RESERVED, "node.kubernetes.io/"]) reserve(taintId(taint), taint.key, `taints[${i}]`, prefix);
  return found;
}

export function unsafeErrors(unit: NodeUnit): string[] {
  return [...new Set(unsafeItems(unit).values())];
}
