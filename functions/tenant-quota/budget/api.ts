import { type ObjectOf, optionalFields, type Static, statusSchema, Type, textMap } from "../../../shared/index.ts";
import { dateTime, defineKubeGemsApi, limitColumn } from "../api.ts";
import { type ResourceList, resourceList } from "../resources.ts";

export const DEFAULT_HARD: ResourceList = { "limits.cpu": "0", "limits.memory": "0", "requests.storage": "0" };

const grant = Type.Object({
  environment: Type.String(),
  uid: Type.String(),
  generation: Type.Integer({ format: "int64" }),
  resources: textMap(),
  overQuota: Type.Optional(
    textMap({ description: "The Environment's whole use of each key in which it uses more than its quota or grant." }),
  ),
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

/** A TenantResourceQuota is a tenant's budget. Its status records what each Environment has been granted. */
export type TenantResourceQuota = ObjectOf<typeof schema>;
export const TenantResourceQuota = defineKubeGemsApi("TenantResourceQuota", "tenantresourcequotas", {
  schema,
  shortNames: ["tquota"],
  columns: [
    limitColumn("CPU", "hard", "cpu"),
    limitColumn("CPU-Allocated", "allocated", "cpu"),
    limitColumn("Memory", "hard", "memory"),
    limitColumn("Memory-Allocated", "allocated", "memory"),
    limitColumn("CPU-Used", "used", "cpu"),
    limitColumn("Memory-Used", "used", "memory"),
  ],
});

export function hardOf({ spec }: TenantResourceQuota): ResourceList {
  return { ...DEFAULT_HARD, ...spec?.hard };
}
