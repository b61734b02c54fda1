import { util } from "lull";
import { isTrue, type Node, type Obj } from "lull/kinds";
import { labelId, type Taint } from "./items.ts";
import { type NodeRecord, parseRecord, RECORD_ANNOTATION } from "./record.ts";

/** The parts of a Node that sites needs. It is small because a pass holds thousands. */
export interface NodeView extends Obj {
  taints: Taint[];
  unschedulable: boolean;
  ready: boolean;
  record: NodeRecord;
}

const NO_TAINTS: Taint[] = [];

/** Shrinks a Node. If only its metadata was read, only the labels, annotations and record are meaningful. */
export function viewOf(node: Obj): NodeView {
  const { name, uid, resourceVersion, labels, annotations: all = {} } = node.metadata;
  const { [RECORD_ANNOTATION]: record, ...annotations } = all;
  const { spec } = node as Node;
  return {
    apiVersion: node.apiVersion,
    kind: node.kind,
    metadata: { name, uid, resourceVersion, labels, annotations },
    taints: spec?.taints ?? NO_TAINTS,
    unschedulable: spec?.unschedulable === true,
    ready: isTrue(node, "Ready"),
    record: parseRecord(record),
  };
}

/** Lists the units for which lull put this label on the Node. There are none if another writer set it. */
export function holdersOf({ metadata, record }: NodeView, key: string): string[] {
  const entry = record.get(labelId(key));
  return entry && entry.value === util.getOwn(metadata.labels, key) ? entry.units : [];
}
