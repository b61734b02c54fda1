import {
  ageColumn,
  clusterKind,
  defineApi,
  type ObjectOf,
  readyColumn,
  reasonColumn,
  statusSchema,
  Type,
} from "../../../shared/index.ts";
import { API_VERSION } from "../labels.ts";
import { dateTime } from "../status.ts";

const names = Type.Array(Type.String());
const keepsItsName = {
  rule: "!has(oldSelf.tenantName) || (has(self.tenantName) && self.tenantName == oldSelf.tenantName)",
  message: "tenantName is immutable",
};

const schema = Type.Object({
  spec: Type.Object(
    { tenantName: Type.Optional(Type.String()), admin: names, members: Type.Optional(names) },
    { description: "Only stored: lull gives these users no rights.", "x-kubernetes-validations": [keepsItsName] },
  ),
  status: Type.Optional(statusSchema({ environments: names, namespaces: names, lastUpdateTime: dateTime })),
});

export type Tenant = ObjectOf<typeof schema>;
export const Tenant = defineApi(clusterKind(API_VERSION, "Tenant", "tenants"), {
  schema,
  shortNames: ["ten"],
  columns: [readyColumn, reasonColumn, ageColumn],
});
