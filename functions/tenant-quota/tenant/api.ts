import { type ObjectOf, statusSchema, type TArray, type TString, Type } from "lull/schema";
import { defineKubeGemsApi, lastUpdateTime, text } from "../api.ts";
import { namespaceMetadata } from "../namespace-metadata.ts";

const names = (description: string): TArray<TString> => Type.Array(Type.String(), { description });
const people = (role: string): TArray<TString> =>
  names(`Users, or group:NAME. With LULL_TENANT_ACCESS they get the ClusterRole ${role} in the tenant's namespaces.`);
const keepsItsName = {
  rule: "!has(oldSelf.tenantName) || (has(self.tenantName) && self.tenantName == oldSelf.tenantName)",
  message: "tenantName is immutable",
};

const schema = Type.Object(
  {
    spec: Type.Object(
      {
        tenantName: Type.Optional(text("KubeGems' name for the tenant. It is immutable, and lull only stores it.")),
        admin: people("admin"),
        members: Type.Optional(people("edit")),
        namespaceMetadata: Type.Optional(namespaceMetadata),
      },
      { "x-kubernetes-validations": [keepsItsName] },
    ),
    status: Type.Optional(
      statusSchema({
        environments: names("The names of its Environments."),
        namespaces: names("The namespaces that they have claimed."),
        lastUpdateTime,
      }),
    ),
  },
  {
    description:
      "A Tenant is a team. Its Environments share the TenantResourceQuota and TenantNetworkPolicy of its name.",
  },
);

export type Tenant = ObjectOf<typeof schema>;
export const Tenant = defineKubeGemsApi("Tenant", "tenants", {
  schema,
  shortNames: ["ten"],
});
