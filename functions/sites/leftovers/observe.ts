import {
  identityOf,
  isCrdTerminating,
  metadataOf,
  Node,
  nameOf,
  type Obj,
  type Pass,
  type Reader,
} from "../../../shared/index.ts";
import { type Progress, progressOf } from "../batch.ts";
import { unitsIn } from "../node/record.ts";
import { type NodeView, viewOf } from "../node/view.ts";
import { NodeUnit } from "../unit/api.ts";

export interface LeftNode extends NodeView {
  /** When lull last patched it. */
  patchedAt?: string;
}

const MANAGER = identityOf("sites");

export interface Observed {
  /** The Nodes whose record names a unit that is gone. */
  nodes: LeftNode[];
  units: ReadonlySet<string>;
  progress: Progress;
}

export async function observe(_: Obj, read: Reader, { results }: Pass<Observed>): Promise<Observed> {
  const listUnits = async (): Promise<Set<string>> => new Set(await read.list(metadataOf(NodeUnit), {}, nameOf));
  const progress = progressOf(results, Node);
  const known = await listUnits();
  const nodes = await read.list(metadataOf(Node), {}, (node) => {
    const view = viewOf(node);
    if (!namesGoneUnit(view, known)) return undefined;
    return { ...view, patchedAt: node.metadata.managedFields?.find(({ manager }) => manager === MANAGER)?.time };
  });
  if (nodes.length === 0) return { nodes, units: known, progress };
  // Listed again, or a unit that came and reached a Node in between would be taken for gone.
  const units = await listUnits();
  return { nodes: (await isCrdTerminating(read, NodeUnit)) ? [] : nodes, units, progress };
}

export function namesGoneUnit({ record }: NodeView, units: { has(name: string): boolean }): boolean {
  return unitsIn(record).some((unit) => !units.has(unit));
}
