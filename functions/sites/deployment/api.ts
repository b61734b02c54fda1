import {
  ageColumn,
  type Deployment,
  defineApi,
  enumOf,
  int32,
  intOrString,
  namespacedKind,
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
} from "../../../shared/index.ts";
import { text, texts } from "../schema.ts";

const MAX_PATCH_STEPS = 100;

export type PodTemplate = NonNullable<Deployment["spec"]>["template"];

export interface OverrideStep {
  op: "add" | "remove" | "replace" | "move" | "copy" | "test";
  path: string;
  from?: string;
  value?: unknown;
}

/** The schema spells out only what lull reads. The API server checks the rest in each child. */
const containers = Type.Array(openObject({ properties: { name: text, image: text } }));
const template = openObject<PodTemplate>({
  description: "A Pod template.",
  properties: {
    metadata: openObject({ properties: { labels: textMap(), annotations: textMap() } }),
    spec: openObject({ properties: { nodeSelector: textMap(), containers, initContainers: containers } }),
  },
});

const patchStep = openObject<OverrideStep>({
  required: ["op", "path"],
  properties: { op: enumOf(["add", "remove", "replace", "move", "copy", "test"]), path: text, from: text },
});

const override = optionalFields({
  targets: Type.Array(text, { description: "The units or Nodes that this applies to." }),
  replicas: int32(),
  images: textMap({ description: "Images by container name." }),
  patch: Type.Array(patchStep, { maxItems: MAX_PATCH_STEPS, description: "A JSON Patch on the template." }),
});

const target = Type.Object({
  name: text,
  deployment: text,
  ...optionalFields({
    generation: Type.Integer({ format: "int64", description: "The child's generation when lull last wrote it." }),
    replicas: int32(),
    readyReplicas: int32(),
    outdated: Type.Boolean({ description: "In a staged rollout, it has yet to roll out the present template." }),
    error: text,
  }).properties,
});

const schema = Type.Object({
  spec: Type.Object({
    selector: selectorSchema({ "x-kubernetes-validations": [{ rule: "self == oldSelf", message: "is immutable" }] }),
    template,
    ...optionalFields({
      replicas: int32({ description: "For each target. Leave it out to let an autoscaler decide." }),
      minReadySeconds: int32(),
      paused: Type.Boolean(),
      progressDeadlineSeconds: int32(),
      revisionHistoryLimit: int32(),
      strategy: optionalFields({
        type: text,
        rollingUpdate: optionalFields({ maxSurge: intOrString(), maxUnavailable: intOrString() }),
      }),
      placement: optionalFields(
        { nodeUnits: texts, nodeGroups: texts },
        {
          description:
            "One Deployment for each of these sites. Without it, one for each Node that the template selects.",
        },
      ),
      overrides: Type.Array(override, { description: "Applied in order." }),
      rollout: rolloutSchema,
    }).properties,
  }),
  status: Type.Optional(
    statusSchema({
      replicas: int32(),
      updatedReplicas: int32(),
      readyReplicas: int32(),
      availableReplicas: int32(),
      unavailableReplicas: int32(),
      collisionCount: int32(),
      mode: enumOf(["Site", "Node"]),
      targets: Type.Array(target),
      formerDeployments: Type.Array(text, { description: "Children whose unit or Node is no longer a target." }),
      offlineSites: Type.Array(text, { description: "The targets with no Ready Node, which a rollout passes over." }),
      rollout: turnsSchema,
    }),
  ),
});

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
