import type { Node } from "lull/kinds";
import { FINALIZER, type NodeGroup } from "../group/api.ts";
import { GROUP_LABEL_VALUE, UNIT_LABEL_VALUE } from "../labels.ts";
import type { NodeUnit } from "../unit/api.ts";
import { aGroup, aNode, aUnit } from "./objects.ts";

/* Objects as SuperEdge's site-manager leaves them. */

/** It writes the membership label and the groups' labels into the spec. */
export function theirUnit(name: string, spec: NodeUnit["spec"], members: string[], groups: string[] = []): NodeUnit {
  const inGroups = (value: string) => Object.fromEntries(groups.map((group) => [group, value]));
  const labels = { ...spec?.setNode?.labels, ...inGroups(name), [name]: UNIT_LABEL_VALUE };
  const unit = aUnit(
    name,
    { type: "edge", ...spec, setNode: { ...spec?.setNode, labels } },
    inGroups(GROUP_LABEL_VALUE),
  );
  return {
    ...unit,
    metadata: { ...unit.metadata, finalizers: ["site.superedge.io/nodeunit"] },
    status: {
      readyNodes: members,
      readyRate: `${members.length}/${members.length}`,
      unitClusterStatus: { resource: {} },
    },
  };
}

export function theirGroup(name: string, spec: NodeGroup["spec"], nodeUnits: string[]): NodeGroup {
  const status = { nodeUnits, unitNumber: nodeUnits.length };
  return { ...aGroup(name, spec), metadata: { name, finalizers: [FINALIZER] }, status };
}

/** A Node with these labels of its own, and the `setNode` of each unit. */
export function theirNode(name: string, labels: Record<string, string>, ...units: NodeUnit[]): Node {
  const sets = units.map(({ spec }) => spec?.setNode ?? {});
  const taints = sets.flatMap((set) => set.taints ?? []);
  const node = aNode(
    name,
    Object.assign({}, labels, ...sets.map((set) => set.labels)),
    taints.length > 0 ? { taints } : {},
  );
  return {
    ...node,
    metadata: { ...node.metadata, annotations: Object.assign({}, ...sets.map((set) => set.annotations)) },
  };
}
