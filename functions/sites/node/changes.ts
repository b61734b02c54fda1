import { getAll, type Key, Node, nameOf, type Reader } from "../../../shared/index.ts";
import { type NodeView, viewOf } from "./view.ts";

/** The Nodes that a batch of events named, as they are now. */
export interface NodeChanges {
  nodes: NodeView[];
  gone: string[];
}

export async function readChanges(changed: Key[], read: Reader): Promise<NodeChanges> {
  const names = changed.map(({ name }) => name);
  const nodes = await getAll(read, Node, { names, few: names.length }, viewOf);
  const found = new Set(nodes.map(nameOf));
  return { nodes, gone: names.filter((name) => !found.has(name)) };
}
