import type { Context } from "lull";
import { isTerminating, metadataOf, Node, type Obj, withLabelKeys } from "lull/kinds";
import { isLabelKey } from "lull/schema";
import { viewOf } from "../node/view.ts";
import { bare } from "../read.ts";
import { NodeUnit } from "../unit/api.ts";
import type { NodeGroup } from "./api.ts";
import { type AutoUnit, autoKeysOf, autoUnitFor } from "./auto.ts";

/** A list's selector must stay short. Any further keys are checked in the Nodes that it gives. */
const MAX_LISTED_KEYS = 12;

export interface Observed {
  root: NodeGroup;
  units: NodeUnit[];
  /** The auto unit of each Node that has the group's keys. */
  found: AutoUnit[];
}

export async function observe(root: NodeGroup, { read }: Context): Promise<Observed> {
  const units = await read.list(NodeUnit, {}, (unit) => ({ ...bare(unit), spec: unit.spec, status: undefined }));
  const keys = isTerminating(root) ? [] : autoKeysOf(root);
  const labels = withLabelKeys(...keys.slice(0, MAX_LISTED_KEYS));
  const unitOf = (node: Obj) => autoUnitFor(viewOf(node), keys);
  const found = keys.length > 0 && keys.every(isLabelKey) ? await read.list(metadataOf(Node), { labels }, unitOf) : [];
  return { root, units, found };
}
