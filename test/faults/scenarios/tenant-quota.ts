import {
  ClusterRoleBinding,
  ConfigMap,
  Deployment,
  IngressClass,
  keyOf,
  LimitRange,
  Namespace,
  NetworkPolicy,
  type Obj,
  ResourceQuota,
  RoleBinding,
  Service,
  ServiceAccount,
} from "lull/kinds";
import { tenantQuota } from "../../../functions/index.ts";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { TenantNetworkPolicy } from "../../../functions/tenant-quota/isolation/api.ts";
import { GENERATION_ANNOTATION } from "../../../functions/tenant-quota/labels.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { RECONCILE_EVENT } from "../../../shared/api/install.ts";
import { RIVAL } from "../../../testing/faults/fault.ts";
import { BY_OTHERS, type FullScenario } from "../../../testing/faults/scenario.ts";
import { send } from "../../../testing/faults/stage.ts";
import { aBudget, aGateway, anEnvironment, aTenant, CPU, NAME } from "../../e2e/tenant-quota/builders.ts";
import { watchBudget } from "../../e2e/tenant-quota/invariant.ts";
import type { TestCluster } from "../../support/cluster.ts";

const BUDGET = 10;
const acme = aTenant("acme");

/** Such a quota counts at the size that lull last gave it. */
const isSizedByRival = ({ metadata }: Obj) =>
  metadata.managedFields?.some(({ manager, fieldsV1 = {} }) => manager === RIVAL && "f:spec" in fieldsV1);

const tenants = {
  fn: tenantQuota,
  kinds: [
    Tenant,
    TenantResourceQuota,
    TenantNetworkPolicy,
    Environment,
    Namespace,
    ResourceQuota,
    LimitRange,
    NetworkPolicy,
  ],
  generations: [GENERATION_ANNOTATION],
  async invariants(cluster: TestCluster, signal: AbortSignal) {
    const { breaches, stop } = await watchBudget(cluster, "acme", BUDGET, isSizedByRival);
    signal.addEventListener("abort", stop);
    return () => breaches.map((breach) => `over the budget: ${breach}`);
  },
};

const withEnvironments = (count: number) => ({
  ...{ Tenant: 1, TenantResourceQuota: 1, TenantNetworkPolicy: 1 },
  ...{ Environment: count, ResourceQuota: count, LimitRange: count },
});

export const tenant: FullScenario = {
  ...tenants,
  name: "tenant",
  namespaces: ["dev"],
  children: [LimitRange, NetworkPolicy],
  steps: [
    { name: "create", apply: [acme], leaves: withEnvironments(0), repeatable: true },
    {
      name: "add an Environment",
      apply: [anEnvironment("acme", "dev", 0)],
      leaves: withEnvironments(1),
      repeatable: true,
    },
    {
      name: "change all four",
      apply: [{ ...acme, spec: { admin: ["other"] } }, anEnvironment("acme", "dev", 0, { limitRangeName: "limits" })],
      async act(cluster) {
        await cluster.patch(TenantResourceQuota, acme.metadata, { spec: { hard: { [CPU]: `${BUDGET}` } } });
        await cluster.patch(TenantNetworkPolicy, acme.metadata, { spec: { tenantIsolated: true } });
      },
      leaves: { ...withEnvironments(1), NetworkPolicy: 1 },
    },
    { name: "delete", remove: [acme], leaves: {} },
  ],
};

const sized = (a: number, b: number) => [anEnvironment("acme", "a", a), anEnvironment("acme", "b", b)];

export const grants: FullScenario = {
  ...tenants,
  name: "grants",
  namespaces: ["a", "b"],
  aimAt: [TenantResourceQuota, ResourceQuota],
  children: [ResourceQuota],
  faults: [
    "killed",
    "answer lost",
    "stalled",
    "overtaken",
    "reading stalled",
    "child re-created",
    "events dropped",
    "events reordered",
    "continue expired",
    ...BY_OTHERS,
  ],
  steps: [
    { name: "create", apply: [aBudget("acme", BUDGET), acme, ...sized(2, 0)], leaves: withEnvironments(2) },
    { name: "raise one", apply: sized(8, 0), leaves: withEnvironments(2), overtakable: true },
    { name: "hand over", apply: sized(2, 8), leaves: withEnvironments(2) },
    { name: "delete", remove: [acme], leaves: {} },
  ],
};

const anIsolation = {
  apiVersion: TenantNetworkPolicy.apiVersion,
  kind: TenantNetworkPolicy.kind,
  metadata: { name: "acme" },
  spec: { tenant: "acme", tenantIsolated: true },
};

export const isolation: FullScenario = {
  ...tenants,
  name: "isolation",
  namespaces: ["a", "b"],
  aimAt: [NetworkPolicy],
  faults: ["stalled", "reading stalled", ...BY_OTHERS],
  steps: [
    {
      name: "create",
      apply: [anIsolation, acme, anEnvironment("acme", "a", 0)],
      leaves: { ...withEnvironments(1), NetworkPolicy: 1 },
    },
    {
      name: "add an Environment",
      apply: [anEnvironment("acme", "b", 0)],
      leaves: { ...withEnvironments(2), NetworkPolicy: 2 },
    },
    { name: "delete", remove: [acme], leaves: {} },
  ],
};

const ownNamespace = anEnvironment("acme", "own", 0, { deletePolicy: "delNamespace" });

export const environmentNamespace: FullScenario = {
  ...tenants,
  name: "environment's namespace",
  slow: true,
  aimAt: [Namespace],
  faults: ["killed", "answer lost", "stalled", ...BY_OTHERS],
  leaks: [Namespace],
  // Kubernetes may count the new namespace's own ConfigMap only at its next resync.
  traces: ["count/configmaps"],
  steps: [
    { name: "create", apply: [acme, ownNamespace], leaves: { ...withEnvironments(1), Namespace: 1 } },
    { name: "delete", remove: [ownNamespace], leaves: withEnvironments(0) },
  ],
};

const edge = (spec = {}) => aGateway("notenant", "edge", spec);
const gatewayChildren = [Deployment, Service, ConfigMap, ServiceAccount, RoleBinding, ClusterRoleBinding, IngressClass];
const running = Object.fromEntries([TenantGateway, ...gatewayChildren].map(({ kind }) => [kind, 1]));

/** Knative cannot watch a gateway, so admission sends this. */
const wake = async (cluster: TestCluster) => send(cluster, NAME, RECONCILE_EVENT, { keys: [keyOf(edge())] });

export const gateway: FullScenario = {
  name: "gateway",
  fn: tenantQuota,
  kinds: [TenantGateway, ...gatewayChildren],
  children: [ConfigMap],
  unwatched: true,
  generated: [/10\.96\.\d+\.\d+/g],
  view: (object) => JSON.parse(JSON.stringify(object, (key, value) => (key === "nodePort" ? "*" : value))),
  steps: [
    { name: "create", apply: [edge()], act: wake, leaves: running, repeatable: true },
    {
      name: "change",
      apply: [edge({ configMapData: { "keep-alive": "30" }, service: { extraLabels: { tier: "edge" } } })],
      act: wake,
      leaves: running,
    },
    { name: "delete", remove: [edge()], act: wake, leaves: {} },
  ],
};
