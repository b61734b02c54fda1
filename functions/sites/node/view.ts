import { getOwn, type Interest, isTrue, NODE_EVENTS, Node, type Obj, type Reader } from "../../../shared/index.ts";
import { labelId, type Taint } from "./items.ts";
import { type NodeRecord, parseRecord, RECORD_ANNOTATION } from "./record.ts";

/** All that is kept of a Node. Thousands are held at once. */
export interface NodeView extends Obj {
  taints: Taint[];
  unschedulable: boolean;
  ready: boolean;
  record: NodeRecord;
}

const NO_TAINTS: Taint[] = [];

/** Of a Node that was read without its spec, only the labels, the annotations and the record mean anything. */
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

/** The units for which lull put this label on the Node. None if it is another writer's. */
export function holdersOf({ metadata, record }: NodeView, key: string): string[] {
  const entry = record.get(labelId(key));
  return entry && entry.value === getOwn(metadata.labels, key) ? entry.units : [];
}

export function nodeInterest(read: Reader): Interest[] {
  return read.setting(NODE_EVENTS) ? [{ kind: Node }] : [];
}
