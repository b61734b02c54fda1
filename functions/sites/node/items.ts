import { util } from "lull";
import type { NodeView } from "./view.ts";

/** An item is one thing that a unit can put on a Node: a label, an annotation, a taint or the cordon. */
export type ItemId = string;
export type Items = ReadonlyMap<ItemId, string>;

export interface Taint {
  key: string;
  effect: string;
  value?: string;
}

export const UNSCHEDULABLE: ItemId = "unschedulable";
export const labelId = (key: string): ItemId => `label:${key}`;
export const annotationId = (key: string): ItemId => `annotation:${key}`;
export const taintId = ({ key, effect }: Taint): ItemId => `taint:${key}:${effect}`;

/** Splits an id at its colons. That is safe because no valid key has one. */
export function partsOf(id: ItemId): { type: string; key: string; effect: string } {
  const [type = "", key = "", effect = ""] = id.split(":");
  return { type, key, effect };
}

/** Gives the item's value, if the Node has it. */
export function valueOn({ metadata, taints, unschedulable }: NodeView, id: ItemId): string | undefined {
  const { type, key } = partsOf(id);
  if (type === "label") return util.getOwn(metadata.labels, key);
  if (type === "annotation") return util.getOwn(metadata.annotations, key);
  if (id === UNSCHEDULABLE) return unschedulable ? "true" : undefined;
  const taint = taints.find((each) => taintId(each) === id);
  return taint && (taint.value ?? "");
}
