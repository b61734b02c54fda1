import { defineApi } from "lull";
import { namespacedKind } from "lull/kinds";
import {
  ageColumn,
  type Column,
  enumOf,
  int32,
  intOrString,
  type ObjectOf,
  openObject,
  optionalFields,
  readyColumn,
  type Static,
  selectorSchema,
  statusSchema,
  Type,
} from "lull/schema";

export const FUNCTION_NAME = "machine-deployment";
export const API_VERSION = "cluster.k8s.io/v1alpha1";
export const HASH_LABEL = "machine-template-hash";
export const DELETE_ANNOTATION = "cluster.k8s.io/delete-machine";
/** This annotation holds the id of a claim that listed the Machine for deletion, and may no longer delete it. */
export const SPARED = "lull.dev/spared-from-claim";
/** This annotation holds the name under which lull created or adopted a child. With another name, it is a copy. */
export const CHILD_NAME = "lull.dev/child-name";
export const MIN_SIZE = "cluster.k8s.io/cluster-api-autoscaler-node-group-min-size";
export const MAX_SIZE = "cluster.k8s.io/cluster-api-autoscaler-node-group-max-size";
export const ROLLBACK_TO = "lull.dev/rollback-to";
export const DELETE_POLICY = "lull.dev/delete-policy";
export const UNHEALTHY_AFTER = "lull.dev/unhealthy-after";
export const STARTUP_TIMEOUT = "lull.dev/startup-timeout";
export const MAX_UNHEALTHY = "lull.dev/max-unhealthy";
export const BOOKKEEPING = "machinedeployment.clusters.k8s.io/";
export const REVISION = `${BOOKKEEPING}revision`;
export const REVISION_HISTORY = `${BOOKKEEPING}revision-history`;
export const DESIRED_REPLICAS = `${BOOKKEEPING}desired-replicas`;
export const MAX_REPLICAS = `${BOOKKEEPING}max-replicas`;
export const FOREGROUND = "foregroundDeletion";

export const DEFAULTS = { replicas: 1, minReadySeconds: 0, revisionHistoryLimit: 1, progressDeadlineSeconds: 600 };

export interface Template {
  metadata?: { labels?: Record<string, string> | null; annotations?: Record<string, string> | null } | null;
  spec?: Record<string, unknown> | null;
}

const text = (description: string): ReturnType<typeof Type.String> => Type.String({ description });
const count = (description: string): ReturnType<typeof int32> => int32({ description });
const time = (description: string): ReturnType<typeof Type.String> => Type.String({ format: "date-time", description });
export const DELETE_POLICIES = ["Random", "Newest", "Oldest"] as const;
export type DeletePolicy = (typeof DELETE_POLICIES)[number];

const machineName = text("The Machine's name.");
const machineUid = text("The Machine's uid.");
const setUid = text("The uid of its MachineSet.");

const claim = Type.Object(
  {
    id: text("Tells this claim from earlier and later ones."),
    at: time("When the claim was made. It expires after 60 s."),
    create: Type.Array(Type.Object({ name: machineName, setUid }), { description: "The Machines to create." }),
    delete: Type.Array(Type.Object({ name: machineName, uid: machineUid }), { description: "The Machines to delete." }),
  },
  { description: "The Machines that lull is about to create and delete." },
);
export type Claim = Static<typeof claim>;

const healing = optionalFields(
  {
    goneNodes: Type.Array(
      Type.Object({ uid: machineUid, since: time("When lull first saw that the Node was gone.") }),
      {
        description: "The Machines whose Node is gone.",
      },
    ),
    isOverLimit: Type.Boolean({ description: "Whether too many Machines are not ready for any to be replaced." }),
    resumedAt: time("When few enough were not ready again. No Node counts as not ready for longer than since then."),
    series: Type.Object(
      {
        since: time("When the first was replaced. A Machine that is younger is a replacement."),
        lastAt: time("When the last was replaced."),
        lastUid: text("The uid of the last."),
        failures: int32({ description: "How many of them were replacements themselves." }),
      },
      { description: "The Machines that were replaced since the pool was last at rest for an hour." },
    ),
  },
  { description: "What lull remembers in order to replace dead Machines." },
);
export type HealingRecord = Static<typeof healing>;

const heldMachine = Type.Object({
  uid: machineUid,
  setUid,
  unowned: Type.Optional(Type.Boolean({ description: "Whether it has lost its owner reference too." })),
});

const commonSpec = {
  replicas: Type.Optional(
    int32({
      minimum: 0,
      description:
        "The number of Machines. If absent, lull sets it to the present size, within the autoscaler's annotations, or else to 1.",
    }),
  ),
  minReadySeconds: Type.Optional(
    int32({
      minimum: 0,
      default: DEFAULTS.minReadySeconds,
      description: "How long a Machine's Node must be Ready before the Machine is available.",
    }),
  ),
  selector: selectorSchema({
    description: "Selects the Machines. It is immutable, not empty, and must match the template's labels.",
    "x-kubernetes-validations": [{ rule: "self == oldSelf", message: "is immutable" }],
  }),
  template: openObject<Template>({
    description:
      "The metadata.labels, metadata.annotations and spec of each Machine. See kubectl explain machine.spec.",
  }),
};

const commonStatus = {
  replicas: count("The Machines that are not terminating."),
  readyReplicas: count("The Machines whose Node is Ready."),
  availableReplicas: count("The Machines whose Node has been Ready for minReadySeconds."),
  terminatingReplicas: count("The Machines that are being deleted."),
  labelSelector: text("spec.selector as text, for the scale subresource."),
  awaitingNodes: Type.Boolean({ description: "Whether changes to Nodes wake the controller." }),
  claim,
  desiredReplicas: int32({
    description: "The last spec.replicas that lull saw, which stays if that field is removed.",
  }),
  heldMachines: Type.Array(heldMachine, {
    description: "New Machines that are outside their MachineSet's selector. While one is, that set creates no other.",
  }),
  firstReleaseTime: Type.String({
    format: "date-time",
    description: "For a day from then, a relabelled Machine that was created since is held instead of released.",
  }),
};

const annotations = { "api-approved.kubernetes.io": "unapproved, legacy API" };
const subresources = {
  status: {},
  scale: {
    specReplicasPath: ".spec.replicas",
    statusReplicasPath: ".status.replicas",
    labelSelectorPath: ".status.labelSelector",
  },
};

const column = (name: string, jsonPath: string): Column => ({ name, type: "string", jsonPath });
const kubeletColumn = (spec: string): Column => column("Kubelet", `${spec}.versions.kubelet`);
const providerColumns = (spec: string): Column[] => [
  column("Provider", `${spec}.providerSpec.value.cloudProvider`),
  column("OS", `${spec}.providerSpec.value.operatingSystem`),
];
const ownerColumns: Column[] = [
  { name: "Replicas", type: "integer", jsonPath: ".spec.replicas" },
  { name: "Available-Replicas", type: "integer", jsonPath: ".status.availableReplicas" },
  ...providerColumns(".spec.template.spec"),
];
const timeColumns: Column[] = [
  ageColumn,
  { name: "Deleted", type: "date", jsonPath: ".metadata.deletionTimestamp", priority: 1 },
];

const rollingUpdate = optionalFields(
  {
    maxSurge: intOrString({ description: "Machines above replicas, or a percent of it. 1 unless given." }),
    maxUnavailable: intOrString({ description: "Machines below replicas, or a percent of it. 0 unless given." }),
    deletePolicy: enumOf(DELETE_POLICIES, { description: "Copied to every MachineSet." }),
  },
  { description: "The bounds of a RollingUpdate." },
);

// Kubermatic takes an empty type, and an empty delete policy of a set, for the default.
const strategy = optionalFields(
  {
    type: enumOf(["RollingUpdate", "Recreate", "OnDelete", ""], {
      description:
        "RollingUpdate, the default, replaces a few Machines at a time, Recreate all at once, and OnDelete those that you delete.",
    }),
    rollingUpdate,
  },
  { description: "How Machines are replaced when the template changes." },
);

const deploymentSchema = Type.Object(
  {
    spec: Type.Object({
      ...commonSpec,
      ...optionalFields({
        strategy,
        revisionHistoryLimit: int32({
          minimum: 0,
          default: DEFAULTS.revisionHistoryLimit,
          description: "How many empty old MachineSets are kept for a rollback.",
        }),
        progressDeadlineSeconds: int32({
          minimum: 0,
          default: DEFAULTS.progressDeadlineSeconds,
          description:
            "How long a rollout may make no progress, beyond minReadySeconds, before it is reported as failed.",
        }),
        paused: Type.Boolean({ default: false, description: "Stops rollouts, but not scaling." }),
      }).properties,
    }),
    status: Type.Optional(
      statusSchema({
        ...commonStatus,
        updatedReplicas: count("The Machines that have the present template."),
        unavailableReplicas: count("The Machines that the MachineSets ask for, and that are not available."),
        lastProgressTime: time("When the rollout last made progress."),
        healing,
      }),
    ),
  },
  {
    description:
      "A MachineDeployment keeps a number of Machines, and rolls them to a new template through MachineSets.",
  },
);

export type MachineDeployment = ObjectOf<typeof deploymentSchema>;
export const MachineDeployment = defineApi(namespacedKind(API_VERSION, "MachineDeployment", "machinedeployments"), {
  schema: deploymentSchema,
  shortNames: ["md"],
  annotations,
  subresources,
  columns: [
    ...ownerColumns,
    kubeletColumn(".spec.template.spec"),
    readyColumn,
    { name: "Up-To-Date", type: "integer", jsonPath: ".status.updatedReplicas" },
    ...timeColumns,
  ],
});

const setDeletePolicy = enumOf([...DELETE_POLICIES, ""], {
  default: "Random",
  description: "Which Machines a scale-down takes, after those that are marked, have failed or are not available.",
});

const setSchema = Type.Object(
  {
    spec: Type.Object({ ...commonSpec, deletePolicy: Type.Optional(setDeletePolicy) }),
    status: Type.Optional(
      statusSchema({
        ...commonStatus,
        fullyLabeledReplicas: count("The Machines that have all of the template's labels."),
        errorReason: text("InvalidConfiguration while the spec is invalid."),
        errorMessage: text("What is wrong with the spec."),
      }),
    ),
  },
  {
    description:
      "A MachineSet keeps a number of Machines of one template. A MachineDeployment has one for each revision.",
  },
);

export type MachineSet = ObjectOf<typeof setSchema>;
export const MachineSet = defineApi(namespacedKind(API_VERSION, "MachineSet", "machinesets"), {
  schema: setSchema,
  shortNames: ["ms"],
  annotations,
  subresources,
  columns: [
    ...ownerColumns,
    column("MachineDeployment", ".metadata.ownerReferences[0].name"),
    kubeletColumn(".spec.template.spec"),
    column("Revision", `.metadata.annotations.${REVISION.replaceAll(".", "\\.")}`),
    ...timeColumns,
  ],
});

/** Either kind of root. */
export type Owner = MachineDeployment | MachineSet;

interface MachineStatus {
  nodeRef?: { name?: string };
  /** Kubermatic copies these from the Node. They stay when it removes the reference to a Node that is gone. */
  versions?: unknown;
  errorReason?: string;
  errorMessage?: string;
}

// A Machine's fields belong to its provider, which writes the whole object. So it has no status subresource.
const machineSchema = optionalFields(
  {
    spec: openObject({
      description:
        "The server that the provider is to make. Kubermatic reads providerSpec.value, versions.kubelet, and the Node's metadata and taints.",
    }),
    status: openObject<MachineStatus>({
      description: "The provider's report. lull goes by nodeRef.name, errorReason and errorMessage.",
    }),
  },
  {
    description:
      "A Machine is one server. lull creates and deletes it, and a provider's controller turns it into a Node.",
    "x-kubernetes-preserve-unknown-fields": true,
  },
);

export type Machine = ObjectOf<typeof machineSchema>;
export const Machine = defineApi(namespacedKind(API_VERSION, "Machine", "machines"), {
  schema: machineSchema,
  shortNames: ["ma"],
  annotations,
  subresources: {},
  columns: [
    ...providerColumns(".spec"),
    column("Node", ".status.nodeRef.name"),
    kubeletColumn(".spec"),
    column("Address", ".status.addresses[0].address"),
    readyColumn,
    ...timeColumns,
  ],
});

export function minReadySecondsOf({ spec }: Owner): number {
  return spec.minReadySeconds ?? DEFAULTS.minReadySeconds;
}

/** Gives the start of the names of a MachineDeployment's sets. */
export function setPrefixOf({ metadata }: MachineDeployment): string {
  return `${metadata.name.slice(0, 242).replace(/\.$/, "")}-`;
}

/** Gives the start of the names of a set's Machines. It is cut so that each whole name can be a host name. */
export function machinePrefixOf({ metadata }: MachineSet): string {
  return `${metadata.name.slice(0, 57).replace(/\.$/, "")}-`;
}

export function labelsOf({ metadata }: Template): Record<string, string> {
  return metadata?.labels ?? {};
}
