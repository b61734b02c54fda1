import {
  conditionOf,
  Deployment,
  getEach,
  isOwnedBy,
  isTerminating,
  type Key,
  type Kind,
  keyOf,
  LimitRange,
  type Members,
  mapLimit,
  metadataOf,
  Namespace,
  NetworkPolicy,
  Node,
  type Obj,
  type Reader,
  ResourceQuota,
  Service,
  ServiceAccount,
} from "../../shared/index.ts";
import { TenantResourceQuota } from "./budget/api.ts";
import { Ledger } from "./budget/ledger.ts";
import { Environment, namespacesOf } from "./environment/api.ts";
import { findNamespace, markerOf } from "./environment/claim.ts";
import { AWAITING_GRANT, QUOTA_EXCEEDED, shareOf } from "./environment/quota.ts";
import { gatewaysOf, TenantGateway } from "./gateway/api.ts";
import { isolatesAnything, TenantNetworkPolicy } from "./isolation/api.ts";
import { GATEWAY_NAMESPACE } from "./labels.ts";
import { environmentsOf } from "./reads.ts";
import { hasResources, resourcesOf } from "./resources.ts";
import { TENANT_NOT_FOUND } from "./status.ts";
import { Tenant } from "./tenant/api.ts";

/*
 * Several of these pick roots by their stored status. That misses none whose pass is under way, since the status that
 * it then writes is an event of its own.
 */
export const MEMBERS: Members[] = [
  { kinds: [Environment], toRoots: aroundEnvironments },
  { kinds: [TenantResourceQuota], toRoots: forEach(aroundBudget) },
  { kinds: [Tenant], toRoots: forEach(aroundTenant) },
  { kinds: [TenantNetworkPolicy], toRoots: async (changed) => keysOf(Tenant, namesIn(changed)) },
  { kinds: [Namespace], toRoots: async (changed, read) => (await concernedWith(namesIn(changed), read)).map(keyOf) },
  { kinds: [ResourceQuota, LimitRange, NetworkPolicy, ServiceAccount], toRoots: aroundChildren },
  {
    kinds: [Node],
    toRoots: (_, read) =>
      read.list(TenantNetworkPolicy, {}, (each) => (isolatesAnything(each) ? keyOf(each) : undefined)),
  },
  {
    kinds: [Deployment, Service],
    toRoots: async (changed) =>
      keysOf(TenantGateway, changed[0]?.namespace === GATEWAY_NAMESPACE ? namesIn(changed) : []),
  },
];

function namesIn(keys: Key[]): string[] {
  return keys.map(({ name }) => name);
}

function keysOf({ kind }: Kind<unknown>, names: string[]): Key[] {
  return names.map((name) => ({ kind, name }));
}

function forEach(toRoots: (name: string, read: Reader) => Promise<Key[]>): Members["toRoots"] {
  return async (changed, read) => (await mapLimit(changed, 4, ({ name }) => toRoots(name, read))).flat();
}

function tenantsOf(environments: Environment[]): string[] {
  return environments.flatMap(({ spec }) => spec?.tenant || []);
}

/** Their tenants, and those that still list one: it may be gone, or made anew for another tenant. */
async function aroundEnvironments(changed: Key[], read: Reader): Promise<Key[]> {
  const names = new Set(namesIn(changed));
  const [present, listing] = await Promise.all([
    getEach(changed, (key) => read.get(Environment, key)),
    read.list(Tenant, {}, ({ metadata, status }) =>
      status?.environments?.some((name) => names.has(name)) ? metadata.name : undefined,
    ),
  ]);
  const granting =
    present.length < names.size
      ? await read.list(TenantResourceQuota, {}, ({ metadata, status }) =>
          status?.grants?.some(({ environment }) => names.has(environment)) ? metadata.name : undefined,
        )
      : [];
  const tenants = [...tenantsOf(present), ...listing, ...granting];
  return [TenantResourceQuota, TenantNetworkPolicy, Tenant].flatMap((kind) => keysOf(kind, tenants));
}

async function aroundBudget(name: string, read: Reader): Promise<Key[]> {
  const [budget, environments] = await Promise.all([
    read.get(TenantResourceQuota, { name }),
    environmentsOf(read, name),
  ]);
  const ledger = budget && new Ledger(budget);
  const concerned = environments.filter((each) => !isTerminating(each) && (!ledger || wouldChange(each, ledger)));
  return [{ kind: Tenant.kind, name }, ...concerned.map(keyOf)];
}

/** Whether the ledger now gives an Environment another quota or another Ready condition. */
export function wouldChange(environment: Environment, ledger: Ledger): boolean {
  const { reason = "", message } = conditionOf(environment, "Ready") ?? {};
  const granted = environment.status?.granted;
  if (reason === TENANT_NOT_FOUND) return true;
  if (!granted) return false;
  const { allowed, condition } = shareOf(environment, ledger, resourcesOf(granted));
  const isAboutQuota = ["Ready", QUOTA_EXCEEDED, AWAITING_GRANT].includes(reason);
  return !hasResources(granted, allowed) || (isAboutQuota && condition.message !== message);
}

/** The roots that wait for a Tenant or, once it is gone, all that had it. */
async function aroundTenant(name: string, read: Reader): Promise<Key[]> {
  const [tenant, budget, isolation, gateways] = await Promise.all([
    read.get(metadataOf(Tenant), { name }),
    read.get(TenantResourceQuota, { name }),
    read.get(TenantNetworkPolicy, { name }),
    gatewaysOf(read, name),
  ]);
  // Owning the budget was a change to it, which has woken the Environments already.
  const environments = tenant && budget && isOwnedBy(budget, tenant) ? [] : await environmentsOf(read, name);
  const waits = (root: Obj): boolean => (conditionOf(root, "Ready")?.reason ?? TENANT_NOT_FOUND) === TENANT_NOT_FOUND;
  return [budget, isolation, ...gateways, ...environments].flatMap((root) =>
    root && (!tenant || waits(root)) ? keyOf(root) : [],
  );
}

/** The Environments whose marks these namespaces have. If one is unclaimed, also all Environments that name it. */
async function concernedWith(namespaces: string[], read: Reader): Promise<Environment[]> {
  const markers = await getEach(namespaces, async (name) => {
    const namespace = await findNamespace(read, name);
    return namespace && markerOf(namespace, read);
  });
  const claimed = new Set(markers.flatMap(namespacesOf));
  if (markers.length === namespaces.length && namespaces.every((name) => claimed.has(name))) return markers;
  const names = new Set(namespaces);
  const naming = await read.list(Environment, { pageSize: 1000 }, (each) =>
    namespacesOf(each).some((name) => names.has(name)) ? each : undefined,
  );
  return [...markers, ...naming];
}

async function aroundChildren(changed: Key[], read: Reader): Promise<Key[]> {
  const environments = await concernedWith([changed[0]?.namespace ?? ""], read);
  const has = ({ kind }: Kind<unknown>): boolean => changed.some((key) => key.kind === kind);
  return [
    ...(changed.some(({ kind }) => kind !== NetworkPolicy.kind) ? environments.map(keyOf) : []),
    ...(has(ResourceQuota) ? keysOf(TenantResourceQuota, tenantsOf(environments)) : []),
    ...(has(NetworkPolicy) ? keysOf(TenantNetworkPolicy, tenantsOf(environments)) : []),
  ];
}
