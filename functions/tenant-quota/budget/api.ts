import {
  ageColumn,
  type Column,
  clusterKind,
  defineApi,
  type ObjectOf,
  optionalFields,
  readyColumn,
  reasonColumn,
  type Static,
  statusSchema,
  Type,
  textMap,
} from "../../../shared/index.ts";
import { API_VERSION } from "../labels.ts";
import { type ResourceList, resourceFaults, resourceList } from "../resources.ts";
import { dateTime } from "../status.ts";

export const DEFAULT_HARD: ResourceList = { "limits.cpu": "0", "limits.memory": "0", "requests.storage": "0" };

const grant = Type.Object({
  environment: Type.String(),
  uid: Type.String(),
  generation: Type.Integer({ format: "int64" }),
  resources: textMap(),
});
export type Grant = Static<typeof grant>;

const schema = Type.Object({
  spec: Type.Optional(optionalFields({ hard: resourceList })),
  status: Type.Optional(
    statusSchema({
      hard: resourceList,
      allocated: resourceList,
      used: resourceList,
      grants: Type.Array(grant, { description: "The most that each Environment's ResourceQuota may be set to." }),
      lastCountTime: dateTime,
      lastUpdateTime: dateTime,
    }),
  ),
});

function column(name: string, field: string, resource: string): Column {
  return { name, type: "string", jsonPath: `.status.${field}.limits\\.${resource}` };
}

/** A tenant's budget. Its status is the ledger of what each Environment has been granted. */
export type TenantResourceQuota = ObjectOf<typeof schema>;
export const TenantResourceQuota = defineApi(clusterKind(API_VERSION, "TenantResourceQuota", "tenantresourcequotas"), {
  schema,
  shortNames: ["tquota"],
  columns: [
    column("CPU", "hard", "cpu"),
    column("CPU-Allocated", "allocated", "cpu"),
    column("Memory", "hard", "memory"),
    column("Memory-Allocated", "allocated", "memory"),
    readyColumn,
    reasonColumn,
    ageColumn,
  ],
});

export function hardOf({ spec }: TenantResourceQuota): ResourceList {
  return { ...DEFAULT_HARD, ...spec?.hard };
}

export function budgetFaults({ spec }: TenantResourceQuota): string[] {
  return resourceFaults(spec?.hard, "spec.hard");
}
