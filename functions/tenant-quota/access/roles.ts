import { ensure, inSequence, type Reader, util, type Watch, type Write } from "lull";
import { ClusterRole, ClusterRoleBinding, groupOf, type Kind, type Obj } from "lull/kinds";
import { TenantResourceQuota } from "../budget/api.ts";
import { Environment } from "../environment/api.ts";
import { TenantGateway } from "../gateway/api.ts";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import { Tenant } from "../tenant/api.ts";
import { ensureBinding } from "./bindings.ts";
import { READ } from "./feature.ts";
import { ACCESS_LABEL, ACCESS_PREFIX, bindingFor, GROUPS, type People, SELF_SERVE } from "./people.ts";

/* Each list of people has a ClusterRole that names their tenant's own objects, and a binding to it. */

export interface Grant {
  field: People;
  role?: ClusterRole;
  binding?: ClusterRoleBinding;
}

type Rules = NonNullable<ClusterRole["rules"]>;

function roleNameOf(tenant: string, field: People): string {
  return `${ACCESS_PREFIX}${tenant}:${field}`;
}

export function grantsOf(read: Reader, tenant: string): Promise<Grant[]> {
  return Promise.all(
    GROUPS.map(async ({ field }) => {
      const at = { name: roleNameOf(tenant, field) };
      const [role, binding] = await Promise.all([read.get(ClusterRole, at), read.get(ClusterRoleBinding, at)]);
      return { field, role, binding };
    }),
  );
}

export const grantWatch: Watch = {
  kind: [ClusterRole, ClusterRoleBinding],
  toRoots: ({ names }) =>
    names.flatMap((name) => (name.startsWith(ACCESS_PREFIX) && name.split(":")[1]) || []).map((name) => ({ name })),
};

export function ensureGrant(
  root: Tenant,
  { field, role, binding }: Grant,
  environments: Obj[],
  gateways: Obj[],
): Write[] {
  const name = roleNameOf(root.metadata.name, field);
  const metadata = { name, labels: { [ACCESS_LABEL]: root.metadata.name } };
  const rules = [
    ...byName([Tenant, TenantResourceQuota, TenantNetworkPolicy], READ, [root]),
    ...byName([Environment], READ, environments),
    ...byName([TenantGateway], READ, gateways),
    ...(field === "admin" ? selfService(root, environments) : []),
  ];
  const roleWrites = inSequence(name, ensure(root, ClusterRole, { metadata, rules }, role, { adopt: true }).writes);
  const bindingWrites = ensureBinding(
    root,
    ClusterRoleBinding,
    { metadata, ...bindingFor(root, field, name) },
    binding,
  );
  // The API server accepts a binding only once its role exists.
  return [...roleWrites, ...(role ? bindingWrites : inSequence(name, bindingWrites))];
}

/** RBAC cannot limit `create` to a name, so the self-service policy judges each request. */
function selfService(root: Tenant, environments: Obj[]): Rules {
  return [
    { apiGroups: [groupOf(Environment)], resources: [Environment.plural], verbs: ["create", SELF_SERVE] },
    ...byName([Environment], ["update", "patch", "delete"], environments),
    ...byName([Tenant], [SELF_SERVE], [root]),
  ];
}

/** Gives no rule for no objects, since a rule without names allows all. */
function byName(kinds: Kind<unknown>[], verbs: string[], objects: Obj[]): Rules {
  const resourceNames = util.sortedUnique(objects.map(({ metadata }) => metadata.name));
  const resources = kinds.map(({ plural }) => plural);
  return objects.length > 0 ? [{ apiGroups: [groupOf(Tenant)], resources, resourceNames, verbs }] : [];
}
