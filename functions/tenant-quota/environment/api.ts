import { util } from "lull";
import { type ObjectOf, optionalFields, type Static, statusSchema, Type, textMap } from "lull/schema";
import { defineKubeGemsApi, lastUpdateTime, limitColumn, text } from "../api.ts";
import { heldSchema } from "../holds.ts";
import { ENVIRONMENT_LABEL, PROJECT_LABEL, TENANT_LABEL } from "../labels.ts";
import { namespaceMetadata } from "../namespace-metadata.ts";
import { type ResourceList, resourceList } from "../resources.ts";

export const LIMIT_FIELDS = ["default", "defaultRequest", "max", "maxLimitRequestRatio", "min"] as const;

const limit = Type.Object({
  type: text("What the item limits: Container, Pod or PersistentVolumeClaim."),
  ...optionalFields({
    default: resourceList("The limits of a container that sets none."),
    defaultRequest: resourceList("The requests of a container that sets none."),
    max: resourceList("The most that one may have of each resource."),
    maxLimitRequestRatio: resourceList("The most that a limit may be, as a multiple of the request."),
    min: resourceList("The least that one must request of each resource."),
  }).properties,
});
export type Limit = Static<typeof limit>;

const schema = Type.Object(
  {
    spec: Type.Object({
      tenant: Type.String({
        description: "The Tenant whose budget it shares. It is immutable.",
        "x-kubernetes-validations": [{ rule: "self == oldSelf", message: "tenant is immutable" }],
      }),
      project: text("A group of the tenant's Environments, which can be isolated together. It must be a label value."),
      namespace: text("Its namespace, which is made if it is missing and adopted otherwise."),
      deletePolicy: text(
        "delLabels keeps the namespace when the Environment is deleted. delNamespace deletes it, if it is annotated lull.dev/deletable.",
      ),
      resourceQuota: Type.Optional(
        resourceList("The limits that it asks for in its ResourceQuota. A key of the budget that it omits is 0."),
      ),
      resourceQuotaName: Type.Optional(
        text("Its ResourceQuota's name, which at first defaults to default. A new name replaces the object."),
      ),
      limitRange: Type.Optional(
        Type.Array(limit, { description: "The items of its LimitRange. By default a container gets 500m and 1Gi." }),
      ),
      limitRangeName: Type.Optional(
        text("Its LimitRange's name, which at first defaults to default. A new name replaces the object."),
      ),
      namespaceMetadata: Type.Optional(namespaceMetadata),
    }),
    status: Type.Optional(
      statusSchema({
        namespace: Type.String({ description: "The namespace that it has claimed." }),
        granted: textMap({ description: "What its ResourceQuota allows of the keys that the tenant's budget counts." }),
        used: textMap({ description: "What its namespace uses of those keys. It may be 30 seconds behind." }),
        resourceQuotaName: Type.String({
          description: "Its ResourceQuota's name, which stays if the spec names none.",
        }),
        limitRangeName: Type.String({ description: "Its LimitRange's name, which stays if the spec names none." }),
        deletable: Type.Boolean({
          description: "Whether delNamespace would delete the namespace. Self-service asks for this.",
        }),
        tenantHash: Type.String({
          description: "A hash of the people and namespaceMetadata that it has from its Tenant.",
        }),
        held: heldSchema,
        lastUpdateTime,
      }),
    ),
  },
  { description: "An Environment is a namespace of a Tenant, with a LimitRange and a share of the tenant's budget." },
);

export type Environment = ObjectOf<typeof schema>;
export const Environment = defineKubeGemsApi("Environment", "environments", {
  schema,
  shortNames: ["tenv"],
  selectableFields: [".spec.tenant"],
  columns: [
    { name: "Tenant", type: "string", jsonPath: ".spec.tenant" },
    { name: "Project", type: "string", jsonPath: ".spec.project" },
    { name: "Namespace", type: "string", jsonPath: ".spec.namespace" },
    limitColumn("CPU-Granted", "granted", "cpu"),
    limitColumn("CPU-Used", "used", "cpu"),
    limitColumn("Memory-Granted", "granted", "memory"),
    limitColumn("Memory-Used", "used", "memory"),
  ],
});

const DEFAULT_QUOTA: ResourceList = {
  "requests.cpu": "0",
  "limits.cpu": "0",
  "requests.memory": "0",
  "limits.memory": "0",
  "requests.storage": "0",
  pods: "5120",
  "count/deployments.apps": "512",
  "count/daemonsets.apps": "512",
  "count/ingresses.extensions": "512",
  "count/statefulsets.apps": "512",
  "count/jobs.batch": "512",
  "count/cronjobs.batch": "512",
  "count/secrets": "512",
  "count/configmaps": "512",
  "count/services": "512",
  "count/persistentvolumeclaims": "512",
};

const DEFAULT_LIMITS: Limit[] = [
  {
    type: "Container",
    default: { cpu: "500m", memory: "1Gi" },
    defaultRequest: { cpu: "10m", memory: "10Mi" },
    max: { cpu: "24", memory: "48Gi" },
    min: { cpu: "0", memory: "0" },
  },
  { type: "Pod", max: { cpu: "48", memory: "64Gi" }, min: { cpu: "0", memory: "0" } },
  { type: "PersistentVolumeClaim", max: { storage: "1Ti" }, min: { storage: "0" } },
];

type Spec = Environment["spec"];

/** Fills in the defaults. A child's name that was dropped from the spec keeps its value. */
export function specOf({ spec, status }: Environment): Spec & Required<Omit<Spec, "namespaceMetadata">> {
  return {
    ...spec,
    resourceQuota: { ...DEFAULT_QUOTA, ...spec?.resourceQuota },
    resourceQuotaName: spec?.resourceQuotaName || status?.resourceQuotaName || "default",
    limitRange: spec?.limitRange ?? DEFAULT_LIMITS,
    limitRangeName: spec?.limitRangeName || status?.limitRangeName || "default",
  };
}

export function labelsOf({ metadata, spec }: Environment): Record<string, string> {
  return { [TENANT_LABEL]: spec.tenant, [PROJECT_LABEL]: spec.project, [ENVIRONMENT_LABEL]: metadata.name };
}

/** Lists the wanted namespace and the claimed one. An Environment stored under another CRD may lack a spec. */
export function namespacesOf({ spec, status }: Environment): string[] {
  return util.sortedUnique([spec?.namespace, status?.namespace].flatMap((name) => name || []));
}
