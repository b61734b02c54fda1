import {
  type ObjectOf,
  optionalFields,
  type Static,
  sortedUnique,
  statusSchema,
  Type,
  textMap,
} from "../../../shared/index.ts";
import { dateTime, defineKubeGemsApi, limitColumn } from "../api.ts";
import { ENVIRONMENT_LABEL, PROJECT_LABEL, TENANT_LABEL } from "../labels.ts";
import { namespaceMetadata } from "../namespace-metadata.ts";
import { type ResourceList, resourceList } from "../resources.ts";

export const LIMIT_FIELDS = ["default", "defaultRequest", "max", "maxLimitRequestRatio", "min"] as const;

const limit = Type.Object({
  type: Type.String(),
  ...optionalFields({
    default: resourceList,
    defaultRequest: resourceList,
    max: resourceList,
    maxLimitRequestRatio: resourceList,
    min: resourceList,
  }).properties,
});
export type Limit = Static<typeof limit>;

const schema = Type.Object({
  spec: Type.Object({
    tenant: Type.String({ "x-kubernetes-validations": [{ rule: "self == oldSelf", message: "tenant is immutable" }] }),
    project: Type.String(),
    namespace: Type.String(),
    deletePolicy: Type.String({ description: "delNamespace or delLabels." }),
    resourceQuota: Type.Optional(resourceList),
    resourceQuotaName: Type.Optional(Type.String()),
    limitRange: Type.Optional(Type.Array(limit)),
    limitRangeName: Type.Optional(Type.String()),
    namespaceMetadata: Type.Optional(namespaceMetadata),
  }),
  status: Type.Optional(
    statusSchema({
      namespace: Type.String({ description: "The namespace that it has claimed." }),
      granted: textMap({ description: "What its ResourceQuota allows of the keys that the tenant's budget counts." }),
      used: textMap({ description: "What its namespace uses of those keys. It may be 30 seconds behind." }),
      resourceQuotaName: Type.String({ description: "Its ResourceQuota's name, which stays if the spec names none." }),
      limitRangeName: Type.String({ description: "Its LimitRange's name, which stays if the spec names none." }),
      deletable: Type.Boolean({ description: "Whether delNamespace would delete it. Self-service asks for this." }),
      tenantHash: Type.String({
        description: "A hash of the people and namespaceMetadata that it has from its Tenant.",
      }),
      lastUpdateTime: dateTime,
    }),
  ),
});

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
  return sortedUnique([spec?.namespace, status?.namespace].flatMap((name) => name || []));
}
