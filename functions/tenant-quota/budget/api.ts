import { type ObjectOf, optionalFields, type Static, statusSchema, Type, textMap } from "lull/schema";
import { dateTime, defineKubeGemsApi, lastUpdateTime, limitColumn, text } from "../api.ts";
import { type ResourceList, resourceList } from "../resources.ts";

export const DEFAULT_HARD: ResourceList = { "limits.cpu": "0", "limits.memory": "0", "requests.storage": "0" };

const grant = Type.Object({
  environment: text("The Environment's name."),
  uid: text("The Environment's uid."),
  generation: Type.Integer({
    format: "int64",
    description: "The Environment's generation that the grant is for. It is 0 for a share that awaits a restore.",
  }),
  resources: textMap({ description: "The Environment's share of each key of the budget." }),
  overQuota: Type.Optional(
    textMap({ description: "The Environment's whole use of each key in which it uses more than its quota or grant." }),
  ),
});
export type Grant = Static<typeof grant>;

const schema = Type.Object(
  {
    spec: Type.Optional(
      optionalFields({
        hard: resourceList(
          "The budget, by ResourceQuota key. limits.cpu, limits.memory and requests.storage are 0 unless set.",
        ),
      }),
    ),
    status: Type.Optional(
      statusSchema({
        hard: resourceList("The budget: spec.hard with its defaults."),
        allocated: resourceList("The sum of the limits in the Environments' ResourceQuotas."),
        used: resourceList("The sum of the use that those ResourceQuotas report."),
        grants: Type.Array(grant, { description: "The most that each Environment's ResourceQuota may be set to." }),
        lastCountTime: dateTime("A field of KubeGems, which lull does not set."),
        lastUpdateTime,
      }),
    ),
  },
  { description: "A TenantResourceQuota is the budget that the Environments of the Tenant of its name share." },
);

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
