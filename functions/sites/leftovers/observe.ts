import {
  type Context,
  identityOf,
  isCrdTerminating,
  metadataOf,
  Node,
  nameOf,
  type Obj,
} from "../../../shared/index.ts";
import { goneUnitsIn } from "../node/record.ts";
import { type NodeView, viewOf } from "../node/view.ts";
import { NodeUnit } from "../unit/api.ts";

const MANAGER = identityOf("sites");

export interface Observed {
  /** The Nodes whose record names a unit that is gone, and when lull last patched each. */
  nodes: (NodeView & { patchedAt?: string })[];
  units: ReadonlySet<string>;
}

export async function observe(_: Obj, { read }: Context): Promise<Observed> {
  const listUnits = async (): Promise<Set<string>> => new Set(await read.list(metadataOf(NodeUnit), {}, nameOf));
  const known = await listUnits();
  const nodes = await read.list(metadataOf(Node), {}, (node) => {
    const view = viewOf(node);
    if (goneUnitsIn(view.record, known).length === 0) return undefined;
    return { ...view, patchedAt: node.metadata.managedFields?.find(({ manager }) => manager === MANAGER)?.time };
  });
  if (nodes.length === 0) return { nodes, units: known };
  // The units are listed again. Otherwise one that was created and reached a Node meanwhile would count as gone.
  const units = await listUnits();
  return { nodes: (await isCrdTerminating(read, NodeUnit)) ? [] : nodes, units };
}
