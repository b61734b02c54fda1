import { defineApi } from "lull";
import { clusterKind } from "lull/kinds";
import {
  ageColumn,
  type Column,
  int32,
  intOrString,
  mapOf,
  type ObjectOf,
  optionalFields,
  reasonColumn,
  type Static,
  statusSchema,
  Type,
  textMap,
} from "lull/schema";
import { converters } from "../conversion.ts";
import { SITE_GROUP, siteSelector, text, texts } from "../schema.ts";

export const NODES_HEALTHY = "NodesHealthy";
export const NODE_PROBLEMS = "NodeProblems";

const time = (description: string) => Type.String({ format: "date-time", description });
const taint = Type.Object({
  key: text("The taint's key."),
  effect: text("NoSchedule, PreferNoSchedule or NoExecute."),
  value: Type.Optional(text("The taint's value.")),
  timeAdded: Type.Optional(time("Ignored.")),
});
const setNode = optionalFields(
  {
    labels: textMap({ description: "Labels for each member." }),
    annotations: textMap({ description: "Annotations for each member, up to 32 KiB." }),
    taints: Type.Array(taint, { description: "Taints for each member." }),
  },
  { description: "Put on each member, where no other writer has the key, and taken off when it leaves." },
);

const commonSpec = {
  type: Type.String({ default: "edge", description: "The kind of site, such as edge or cloud. It is only shown." }),
  nodes: texts("Members by name."),
  selector: siteSelector("Members by label. An empty selector matches no Node."),
  unschedulable: Type.Boolean({ default: false, description: "Cordons the members." }),
};

const takeover = optionalFields(
  {
    heldNodes: texts("The Nodes that stay as SuperEdge left them, against lull's rules."),
    heldItems: texts("The cordon and the NoExecute taints that SuperEdge had not set, and lull does not."),
  },
  { description: "Present if SuperEdge ran this unit, until it is annotated lull.dev/takeover=accept." },
);
export type Takeover = Static<typeof takeover>;

const readyNodes = texts("The members that are Ready.");
const notReadyNodes = texts("The members that are not Ready.");
const readyRate = text("The Ready members and all members, such as 2/3.");
const commonStatus = {
  applied: texts("The items that lull may change or remove for this unit."),
  conflictNodes: texts("Members on which an item has another writer's value."),
  missingNodes: texts("The names in spec.nodes that no Node has."),
  takeover,
};

const k3sSpec = {
  autonomyLevel: Type.String({ default: "L3", description: "L1 to L5. All work as L3: lull builds no K3s cluster." }),
  unitClusterInfo: optionalFields(
    { parameters: textMap({ description: "Its images and address ranges." }), storageType: text("Its database.") },
    { description: "SuperEdge's settings for the unit's K3s cluster. They are kept, and unused." },
  ),
  unitCredentialConfigMapRef: optionalFields(
    {
      apiVersion: text("The ConfigMap's API version."),
      fieldPath: text("A field in the ConfigMap."),
      kind: text("ConfigMap."),
      name: text("The ConfigMap's name."),
      namespace: text("The ConfigMap's namespace."),
      resourceVersion: text("The ConfigMap's resource version."),
      uid: text("The ConfigMap's uid."),
    },
    { description: "Where SuperEdge put the kubeconfig of the unit's K3s cluster. It is kept, and unused." },
  ),
};

const resources = (description: string) => mapOf(intOrString(), { description });
const address = optionalFields({
  host: text("The host name or IP address."),
  path: text("The URL's path."),
  port: int32({ description: "The port." }),
  type: text("The kind of address."),
});
const clusterCondition = optionalFields({
  lastProbeTime: time("When it was last checked."),
  lastTransitionTime: time("When its status last changed."),
  message: text("The reason, as a sentence."),
  reason: text("The reason, as one word."),
  status: text("True, False or Unknown."),
  type: text("The condition's name."),
});
const unitClusterStatus = optionalFields(
  {
    addresses: Type.Array(address, { description: "The addresses of its API server." }),
    conditions: Type.Array(clusterCondition, { description: "Its conditions." }),
    phase: text("Its phase, such as Running or Failed."),
    resource: optionalFields(
      {
        allocatable: resources("What Pods may use."),
        allocated: resources("What Pods have requested."),
        capacity: resources("What its Nodes have."),
      },
      { description: "Its resources." },
    ),
    serviceCIDR: text("The address range of its Services."),
    version: text("Its Kubernetes version."),
  },
  {
    description:
      "SuperEdge's report on the unit's K3s cluster. lull does not watch that cluster, and removes the report.",
  },
);

const ABOUT = { description: "A NodeUnit is a site: a set of Nodes that share labels, annotations and taints." };
const ABOUT_SPEC = { description: "The members, and what is put on them." };

const schema = optionalFields(
  {
    spec: optionalFields({ ...commonSpec, setNode, ...k3sSpec }, ABOUT_SPEC),
    status: statusSchema({ readyNodes, notReadyNodes, readyRate, unitClusterStatus, ...commonStatus }),
  },
  ABOUT,
);

const unusedTaints = Type.Array(taint, { description: "Kept, and unused. Put taints in setnode." });
const olderSchema = optionalFields(
  {
    spec: optionalFields({ ...commonSpec, setnode: setNode, taints: unusedTaints }, ABOUT_SPEC),
    status: statusSchema({
      readynodes: readyNodes,
      notreadynodes: notReadyNodes,
      readyrate: readyRate,
      ...commonStatus,
    }),
  },
  ABOUT,
);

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
