import {
  ageColumn,
  type Column,
  clusterKind,
  defineApi,
  int32,
  intOrString,
  mapOf,
  type ObjectOf,
  optionalFields,
  reasonColumn,
  statusSchema,
  Type,
  textMap,
} from "../../../shared/index.ts";
import { converters } from "../conversion.ts";
import { SITE_GROUP, siteSelector, text, texts } from "../schema.ts";

export const NODES_HEALTHY = "NodesHealthy";
export const NODE_PROBLEMS = "NodeProblems";

const time = Type.String({ format: "date-time" });
const taints = Type.Array(
  Type.Object({ key: text, effect: text, value: Type.Optional(text), timeAdded: Type.Optional(time) }),
);
const setNode = optionalFields(
  { labels: textMap(), annotations: textMap(), taints },
  { description: "Put on each member, where no other writer has the key, and taken off when it leaves." },
);

const commonSpec = {
  type: Type.String({ default: "edge", description: "Only shown." }),
  nodes: Type.Array(text, { description: "Members by name." }),
  selector: siteSelector("Members by label. An empty selector matches no Node."),
  unschedulable: Type.Boolean({ default: false, description: "Cordons the members." }),
};
const commonStatus = {
  applied: Type.Array(text, { description: "The items that lull may change or remove for this unit." }),
  conflictNodes: Type.Array(text, { description: "Members on which an item has another writer's value." }),
  missingNodes: Type.Array(text, { description: "The names in spec.nodes that no Node has." }),
};

const unused = { description: "Kept, and unused." };
const resources = mapOf(intOrString());
const k3sSpec = {
  autonomyLevel: Type.String({ default: "L3", description: "L1 to L5. L4 and L5 work as L3." }),
  unitClusterInfo: optionalFields({ parameters: textMap(), storageType: text }, unused),
  unitCredentialConfigMapRef: optionalFields(
    { apiVersion: text, fieldPath: text, kind: text, name: text, namespace: text, resourceVersion: text, uid: text },
    unused,
  ),
};
const unitClusterStatus = optionalFields(
  {
    addresses: Type.Array(optionalFields({ host: text, path: text, port: int32(), type: text })),
    conditions: Type.Array(
      optionalFields({
        lastProbeTime: time,
        lastTransitionTime: time,
        message: text,
        reason: text,
        status: text,
        type: text,
      }),
    ),
    phase: text,
    resource: optionalFields({ allocatable: resources, allocated: resources, capacity: resources }),
    serviceCIDR: text,
    version: text,
  },
  unused,
);

const schema = optionalFields({
  spec: optionalFields({ ...commonSpec, setNode, ...k3sSpec }),
  status: statusSchema({
    readyNodes: texts,
    notReadyNodes: texts,
    readyRate: text,
    unitClusterStatus,
    ...commonStatus,
  }),
});

const olderSchema = optionalFields({
  spec: optionalFields({ ...commonSpec, setnode: setNode, taints: { ...taints, ...unused } }),
  status: statusSchema({ readynodes: texts, notreadynodes: texts, readyrate: text, ...commonStatus }),
});

function columns(readyRate: string): Column[] {
  return [
    { name: "Type", type: "string", jsonPath: ".spec.type" },
    { name: "Ready", type: "string", jsonPath: `.status.${readyRate}` },
    ageColumn,
    { name: "Deleting", type: "date", jsonPath: ".metadata.deletionTimestamp" },
    reasonColumn,
    { name: "Problems", type: "string", jsonPath: `.status.conditions[?(@.reason=="${NODE_PROBLEMS}")].message` },
  ];
}

export type NodeUnit = ObjectOf<typeof schema>;
export const NodeUnit = defineApi(clusterKind(`${SITE_GROUP}/v1alpha2`, "NodeUnit", "nodeunits"), {
  schema,
  columns: columns("readyRate"),
  shortNames: ["nu"],
  older: [
    {
      version: "v1alpha1",
      schema: olderSchema,
      columns: columns("readyrate"),
      ...converters({
        lowered: ["setNode", "readyNodes", "notReadyNodes", "readyRate"],
        onlyStored: { spec: Object.keys(k3sSpec), status: ["unitClusterStatus"] },
        onlyOlder: { spec: ["taints"] },
      }),
    },
  ],
});

/** Lists the Nodes that a unit's status names. */
export function nodesOf({ status }: NodeUnit): string[] {
  return [...(status?.readyNodes ?? []), ...(status?.notReadyNodes ?? [])];
}

/** Says whether a unit's status shows no Ready Node. */
export function isOffline({ status }: NodeUnit): boolean {
  return status?.readyNodes?.length === 0;
}
