import { type Changed, type Context, util, type Watch } from "lull";
import {
  conditionOf,
  isOwnedBy,
  isRestored,
  isTerminating,
  type Key,
  keyOf,
  metadataOf,
  Namespace,
  NetworkPolicy,
  RoleBinding,
  ServiceAccount,
  sameKind,
} from "lull/kinds";
import { ACCESS_PREFIX } from "../access/people.ts";
import { TenantResourceQuota } from "../budget/api.ts";
import { Ledger } from "../budget/ledger.ts";
import { environmentsOf } from "../reads.ts";
import { hasResources, resourcesOf } from "../resources.ts";
import { TENANT_NOT_FOUND } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import { environmentsAround, getOnce, NAMESPACE_KINDS, tenantWatch } from "../watches.ts";
import { type Environment, namespacesOf } from "./api.ts";
import { tenantHashOf } from "./inherited.ts";
import { pullSecretsOf } from "./pull-secrets.ts";
import { AWAITING_GRANT, QUOTA_EXCEEDED, shareOf } from "./quota.ts";
import { AWAITS_ISOLATION } from "./restore.ts";
import { heldKeysIn, withHeldKeys } from "./takeover.ts";

export const watches: Watch<Environment>[] = [
  { kind: Namespace, toRoots: async ({ names }, ctx) => (await environmentsAround(names, ctx)).map(keyOf) },
  { kind: NAMESPACE_KINDS, when: namespacesOf, toRoots: byNamespace },
  { kind: ServiceAccount, when: (root) => pullSecretsOf(root).size > 0 && namespacesOf(root), toRoots: byNamespace },
  {
    kind: TenantResourceQuota,
    toRoots: async ({ names }, ctx) => (await util.mapLimit(names, 4, (name) => byBudget(name, ctx))).flat(),
  },
  tenantWatch(async (name, ctx) => {
    const [tenant, budget] = await Promise.all([
      getOnce(ctx, metadataOf(Tenant), name),
      getOnce(ctx, TenantResourceQuota, name),
    ]);
    // A Tenant changes its budget when it adopts it, and that event has woken the Environments already.
    return tenant && budget && isOwnedBy(budget, tenant) ? [] : environmentsOf(ctx.read, name);
  }),
  {
    kind: Tenant,
    toRoots: async ({ names }, ctx) => (await util.mapLimit(names, 4, (name) => byTenant(name, ctx))).flat(),
  },
  {
    kind: RoleBinding,
    when: namespacesOf,
    toRoots: (changed, ctx) =>
      changed.names.some((name) => name.startsWith(ACCESS_PREFIX)) ? byNamespace(changed, ctx) : [],
  },
];

/** Finds the Environments that do not yet have a Tenant's present people and `namespaceMetadata`. */
async function byTenant(name: string, { read, settings }: Context): Promise<Key[]> {
  const [tenant, environments] = await Promise.all([read.get(Tenant, { name }), environmentsOf(read, name)]);
  const hash = tenant && tenantHashOf(tenant, settings);
  return tenant ? environments.filter(({ status }) => status?.tenantHash !== hash).map(keyOf) : [];
}

/** Finds the Environments of a changed object's namespace. A NetworkPolicy concerns only one that is being restored. */
async function byNamespace({ namespace = "", keys }: Changed, ctx: Context): Promise<Key[]> {
  const environments = await environmentsAround([namespace], ctx);
  return (keys.every((key) => sameKind(key, NetworkPolicy)) ? environments.filter(isRestored) : environments).map(
    keyOf,
  );
}

async function byBudget(name: string, { read }: Context): Promise<Key[]> {
  const [budget, environments] = await Promise.all([
    read.get(TenantResourceQuota, { name }),
    environmentsOf(read, name),
  ]);
  const ledger = budget && new Ledger(budget);
  return environments.filter((each) => !isTerminating(each) && (!ledger || wouldChange(each, ledger))).map(keyOf);
}

/** Says whether the ledger now gives an Environment another quota or another Ready condition. */
export function wouldChange(environment: Environment, ledger: Ledger): boolean {
  const { reason = "", message } = conditionOf(environment, "Ready") ?? {};
  const granted = environment.status?.granted;
  // A restored Tenant adopts its budget once its TenantNetworkPolicy is back too.
  if (reason === TENANT_NOT_FOUND || message === AWAITS_ISOLATION.message) return true;
  if (!granted) return false;
  const { allowed, condition } = shareOf(environment, ledger, resourcesOf(granted));
  const isAboutQuota = ["Ready", QUOTA_EXCEEDED, AWAITING_GRANT].includes(reason);
  const expected = withHeldKeys(allowed, resourcesOf(granted), heldKeysIn(environment));
  return !hasResources(granted, expected) || (isAboutQuota && condition.message !== message);
}
