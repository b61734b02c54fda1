import { type ObjectOf, statusSchema, Type } from "../../../shared/index.ts";
import { dateTime, defineKubeGemsApi } from "../api.ts";
import { namespaceMetadata } from "../namespace-metadata.ts";

const names = Type.Array(Type.String());
const people = (role: string): typeof names =>
  Type.Array(Type.String(), {
    description: `Users, or group:NAME. With LULL_TENANT_ACCESS they get the ClusterRole ${role} in the tenant's namespaces.`,
  });
const keepsItsName = {
  rule: "!has(oldSelf.tenantName) || (has(self.tenantName) && self.tenantName == oldSelf.tenantName)",
  message: "tenantName is immutable",
};

const schema = Type.Object({
  spec: Type.Object(
    {
      tenantName: Type.Optional(Type.String()),
      admin: people("admin"),
      members: Type.Optional(people("edit")),
      namespaceMetadata: Type.Optional(namespaceMetadata),
    },
    { "x-kubernetes-validations": [keepsItsName] },
  ),
  status: Type.Optional(statusSchema({ environments: names, namespaces: names, lastUpdateTime: dateTime })),
});

export type Tenant = ObjectOf<typeof schema>;
export const Tenant = defineKubeGemsApi("Tenant", "tenants", {
  schema,
  shortNames: ["ten"],
});
