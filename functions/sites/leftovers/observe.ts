import { type Context, runtime } from "lull";
import { isCrdTerminating, isRestored, metadataOf, Node, nameOf, type Obj } from "lull/kinds";
import { RESTORE_WAIT } from "lull/schema";
import { goneUnitsIn } from "../node/record.ts";
import { type NodeView, viewOf } from "../node/view.ts";
import { NodeUnit } from "../unit/api.ts";

const MANAGER = runtime.identityOf("sites");

export interface Observed {
  /** The Nodes whose record names a unit that is gone, and when lull last patched each. */
  nodes: (NodeView & { patchedAt?: string })[];
  units: ReadonlySet<string>;
  /** A restore may bring units back until this time. */
  restoreEndsAt?: Date;
}

export async function observe(_: Obj, { read, settings }: Context): Promise<Observed> {
  /** When the objects that seem to come from a backup were created. */
  const restoredAt: number[] = [];
  const listUnits = async (): Promise<Set<string>> => {
    const names = await read.list(metadataOf(NodeUnit), {}, (unit) => {
      if (isRestored(unit)) restoredAt.push(createdAt(unit));
      return nameOf(unit);
    });
    return new Set(names);
  };
  const known = await listUnits();
  const nodes = await read.list(metadataOf(Node), {}, (node) => {
    const view = viewOf(node);
    if (goneUnitsIn(view.record, known).length === 0) return undefined;
    const patchedAt = node.metadata.managedFields?.find(({ manager }) => manager === MANAGER)?.time;
    // A Node that lull has not patched was created with its record.
    if (!patchedAt || Date.parse(patchedAt) < createdAt(node)) restoredAt.push(createdAt(node));
    return { ...view, patchedAt };
  });
  if (nodes.length === 0) return { nodes, units: known };
  // The units are listed again. Otherwise one that was created and reached a Node meanwhile would count as gone.
  const units = await listUnits();
  const restoreEndsAt =
    restoredAt.length > 0 ? new Date(Math.max(...restoredAt) + settings.get(RESTORE_WAIT)) : undefined;
  return { nodes: (await isCrdTerminating(read, NodeUnit)) ? [] : nodes, units, restoreEndsAt };
}

function createdAt({ metadata }: Obj): number {
  return Date.parse(metadata.creationTimestamp ?? "");
}
