import { defineSetting, type Feature } from "lull";
import { ClusterRole, ClusterRoleBinding, RoleBinding } from "lull/kinds";
import { parseBoolean } from "lull/schema";
import { TenantResourceQuota } from "../budget/api.ts";
import { Environment } from "../environment/api.ts";
import { TenantGateway } from "../gateway/api.ts";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import { Tenant } from "../tenant/api.ts";
import { GROUPS, SELF_SERVE } from "./people.ts";

export const TENANT_ACCESS = defineSetting("LULL_TENANT_ACCESS", "false", parseBoolean);

/** With a name, `list` and `watch` allow only a request that selects that name, as `kubectl wait` sends. */
export const READ = ["get", "list", "watch"];

const RBAC_KINDS = [ClusterRole, ClusterRoleBinding, RoleBinding];

/** Gives a Tenant's people access. Kubernetes lets the function grant only the rights that it has, or may bind. */
export const tenantAccess: Feature = {
  setting: TENANT_ACCESS,
  kinds: RBAC_KINDS,
  rbac: [
    ...RBAC_KINDS.map((kind) => ({ kind, verbs: ["get", "list", "create", "patch", "delete"] })),
    { kind: ClusterRole, verbs: ["bind"], names: GROUPS.map(({ role }) => role) },
    ...[Tenant, TenantResourceQuota, TenantNetworkPolicy, Environment, TenantGateway].map((kind) => ({
      kind,
      verbs: READ,
    })),
    { kind: Environment, verbs: ["create", "update", SELF_SERVE] },
    { kind: Tenant, verbs: [SELF_SERVE] },
  ],
};
