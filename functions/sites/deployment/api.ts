import { defineApi } from "lull";
import { type Deployment, namespacedKind } from "lull/kinds";
import {
  ageColumn,
  enumOf,
  int32,
  intOrString,
  type ObjectOf,
  openObject,
  optionalFields,
  reasonColumn,
  rolloutSchema,
  type Static,
  selectorSchema,
  statusSchema,
  Type,
  textMap,
  turnsSchema,
} from "lull/schema";
import { text, texts } from "../schema.ts";

const MAX_PATCH_STEPS = 100;

export type PodTemplate = NonNullable<Deployment["spec"]>["template"];

export interface OverrideStep {
  op: "add" | "remove" | "replace" | "move" | "copy" | "test";
  path: string;
  from?: string;
  value?: unknown;
}

const count = (description: string) => int32({ description });

/** The schema spells out only what lull reads. The API server checks the rest in each child. */
const container = openObject({
  properties: {
    name: text("The name by which an override's images refer to it."),
    image: text("The container's image."),
  },
});
const template = openObject<PodTemplate>({
  description: "The Pod template of each Deployment. It takes every field of a Deployment's.",
  properties: {
    metadata: openObject({
      description: "The Pods' metadata.",
      properties: {
        labels: textMap({ description: "The Pods' labels. lull adds its own, and any that the selector needs." }),
        annotations: textMap({ description: "The Pods' annotations." }),
      },
    }),
    spec: openObject({
      description: "The Pods' spec. For the fields that are not listed here, see kubectl explain pod.spec.",
      properties: {
        nodeSelector: textMap({ description: "Without placement, each Node with these labels gets a Deployment." }),
        containers: Type.Array(container, { description: "The containers, as in a Pod." }),
        initContainers: Type.Array(container, { description: "The init containers, as in a Pod." }),
      },
    }),
  },
});

const patchStep = openObject<OverrideStep>({
  required: ["op", "path"],
  properties: {
    op: enumOf(["add", "remove", "replace", "move", "copy", "test"], {
      description: "The operation. add, replace and test also need the field value.",
    }),
    path: text("A JSON Pointer into the template, such as /spec/priorityClassName."),
    from: text("The JSON Pointer that move and copy read."),
  },
});

const override = optionalFields({
  targets: texts("The units or Nodes that this applies to."),
  replicas: count("The number of Pods for each of these targets."),
  images: textMap({ description: "Images by container name." }),
  patch: Type.Array(patchStep, { maxItems: MAX_PATCH_STEPS, description: "A JSON Patch on the template." }),
});

const target = Type.Object({
  name: text("The unit or Node."),
  deployment: text("The name of its Deployment."),
  ...optionalFields({
    generation: Type.Integer({ format: "int64", description: "The child's generation when lull last wrote it." }),
    replicas: count("Its Pods."),
    readyReplicas: count("Its Ready Pods."),
    outdated: Type.Boolean({ description: "In a staged rollout, it has yet to roll out the present template." }),
    error: text("Why lull cannot write its Deployment."),
  }).properties,
});

const strategy = optionalFields(
  {
    type: text("RollingUpdate, the default, or Recreate."),
    rollingUpdate: optionalFields(
      {
        maxSurge: intOrString({ description: "Pods above replicas, or a percent of it. 25% unless given." }),
        maxUnavailable: intOrString({ description: "Pods below replicas, or a percent of it. 25% unless given." }),
      },
      { description: "The bounds of a RollingUpdate." },
    ),
  },
  { description: "How each Deployment replaces its own Pods." },
);

const spec = Type.Object(
  {
    selector: selectorSchema({
      description: "Selects the Pods, together with lull's labels for each target. It is immutable.",
      "x-kubernetes-validations": [{ rule: "self == oldSelf", message: "is immutable" }],
    }),
    template,
    ...optionalFields({
      replicas: count("The number of Pods for each target. Leave it out to let an autoscaler decide."),
      minReadySeconds: count("How long a Pod must be Ready before it is available."),
      paused: Type.Boolean({ description: "Pauses each Deployment, and a staged rollout." }),
      progressDeadlineSeconds: count(
        "How long a Deployment may make no progress before it has failed. 600 unless given.",
      ),
      revisionHistoryLimit: count("How many old ReplicaSets each Deployment keeps. 10 unless given."),
      strategy,
      placement: optionalFields(
        { nodeUnits: texts("NodeUnits by name."), nodeGroups: texts("NodeGroups, whose units all count.") },
        {
          description:
            "One Deployment for each of these sites. Without it, one for each Node that the template selects.",
        },
      ),
      overrides: Type.Array(override, { description: "Changes for some of the targets. They apply in order." }),
      rollout: rolloutSchema,
    }).properties,
  },
  { description: "A Deployment's spec, and where to run it." },
);

const status = statusSchema({
  replicas: count("The Pods of all targets."),
  updatedReplicas: count("The Pods that have their Deployment's present template."),
  readyReplicas: count("The Pods that are Ready."),
  availableReplicas: count("The Pods that have been Ready for minReadySeconds."),
  unavailableReplicas: count("The Pods that are wanted and not available."),
  collisionCount: count("Never set."),
  mode: enumOf(["Site", "Node"], { description: "Whether the targets are units or Nodes." }),
  targets: Type.Array(target, { description: "Each unit or Node, with its Deployment." }),
  formerDeployments: texts("Children whose unit or Node is no longer a target."),
  offlineSites: texts("The targets with no Ready Node, which a rollout passes over."),
  heldNodes: texts("The Nodes that get no Deployment while they run SuperEdge's static Pods."),
  rollout: turnsSchema,
});

const schema = Type.Object(
  { spec, status: Type.Optional(status) },
  { description: "An EDeployment runs one Deployment for each site, or for each Node." },
);

export type Override = Static<typeof override>;
export type TargetStatus = Static<typeof target>;
export type EDeployment = ObjectOf<typeof schema>;
export const EDeployment = defineApi(namespacedKind("apps.superedge.io/v1", "EDeployment", "edeployments"), {
  schema,
  columns: [
    { name: "Ready", type: "integer", jsonPath: ".status.readyReplicas" },
    { name: "Up-to-date", type: "integer", jsonPath: ".status.updatedReplicas" },
    { name: "Available", type: "integer", jsonPath: ".status.availableReplicas" },
    ageColumn,
    { name: "Mode", type: "string", jsonPath: ".status.mode" },
    reasonColumn,
    { name: "Offline", type: "string", jsonPath: ".status.offlineSites", priority: 1 },
  ],
  shortNames: ["edeploy"],
  selectableFields: [".status.mode"],
});

export type Mode = "Site" | "Node";

export function modeOf({ spec }: EDeployment): Mode | undefined {
  if (spec.placement) return "Site";
  return Object.keys(spec.template.spec?.nodeSelector ?? {}).length > 0 ? "Node" : undefined;
}
