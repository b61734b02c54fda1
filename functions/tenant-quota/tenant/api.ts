import { type ObjectOf, statusSchema, Type } from "../../../shared/index.ts";
import { dateTime, defineKubeGemsApi } from "../api.ts";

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
export const Tenant = defineKubeGemsApi("Tenant", "tenants", {
  schema,
  shortNames: ["ten"],
});
