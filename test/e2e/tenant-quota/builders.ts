import { conditionOf, type Kind, type NamespacedName, type Obj, ResourceQuota, ServiceAccount } from "lull/kinds";
import { API_VERSION } from "../../../functions/tenant-quota/api.ts";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { TenantNetworkPolicy } from "../../../functions/tenant-quota/isolation/api.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import type { TestCluster } from "../../support/cluster.ts";

/* A size is an amount of `limits.cpu`. An Environment's namespace has its name, unless its spec says otherwise. */

export const NAME = "tenant-quota";
export const CPU = "limits.cpu";

const aRoot = (kind: string, name: string, spec: object, metadata = {}) => ({
  apiVersion: API_VERSION,
  kind,
  metadata: { name, ...metadata },
  spec,
});

export const aTenant = (name: string) => aRoot("Tenant", name, { admin: ["admin"] });

export const aBudget = (name: string, size: number | string, hard = {}) =>
  aRoot("TenantResourceQuota", name, { hard: { [CPU]: String(size), ...hard } });

export const anEnvironment = (tenant: string, name: string, size: number | string, spec = {}, metadata = {}) =>
  aRoot(
    "Environment",
    name,
    {
      tenant,
      project: "shop",
      namespace: name,
      deletePolicy: "delLabels",
      resourceQuota: { [CPU]: String(size) },
      ...spec,
    },
    metadata,
  );

export const aGateway = (tenant: string, name: string, spec = {}) => aRoot("TenantGateway", name, { tenant, ...spec });

export const aNamespace = (name: string, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, ...metadata },
});

export const aNode = (name: string, podCIDRs?: string[]) => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: { name },
  spec: { podCIDRs },
});

export const anIngress = (namespace: string, name: string, spec: object, annotations = {}) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "Ingress",
  metadata: { namespace, name, annotations },
  spec: {
    rules: [
      { http: { paths: [{ path: "/", pathType: "Prefix", backend: { service: { name, port: { number: 80 } } } }] } },
    ],
    ...spec,
  },
});

/** Applies a Tenant with a budget, and waits until both are Ready. */
export async function addTenant(cluster: TestCluster, name: string, size: number | string = 10, hard = {}) {
  await cluster.apply([aBudget(name, size, hard), aTenant(name)]);
  for (const kind of [Tenant, TenantResourceQuota, TenantNetworkPolicy] as Kind[])
    await cluster.waitFor(kind, { name });
}

/** Applies an Environment, and waits until its Ready condition has this reason. */
export async function addEnvironment(cluster: TestCluster, environment: Obj, reason = "Ready") {
  await cluster.apply([environment]);
  return cluster.waitFor(Environment, environment.metadata, reason);
}

/** Stores an object again in another place, with all its marks, as `kubectl get -o yaml` and an editor would. */
export async function copyObject(cluster: TestCluster, kind: Kind, from: NamespacedName, to: Partial<NamespacedName>) {
  const { metadata, status: _status, ...content } = await cluster.get(kind, from);
  const { labels, annotations, ownerReferences, finalizers } = metadata;
  await cluster.apply([{ ...content, metadata: { ...from, ...to, labels, annotations, ownerReferences, finalizers } }]);
}

export const resize = (cluster: TestCluster, name: string, size: number | string) =>
  cluster.patch(Environment, { name }, { spec: { resourceQuota: { [CPU]: String(size) } } });

export const quotaIn = async (cluster: TestCluster, namespace: string, key = CPU) =>
  (await cluster.find(ResourceQuota, { namespace, name: "default" }))?.spec?.hard?.[key];

/** Waits until Kubernetes admits Pods against this limit. */
export const enforcedAt = (cluster: TestCluster, namespace: string, size: number, name = "default") =>
  cluster.until(
    `a limit of ${size} in ${namespace}`,
    async () => (await cluster.find(ResourceQuota, { namespace, name }))?.status?.hard?.[CPU] === String(size),
  );

/** An Environment in which Pods fit. */
export const aHabitable = (tenant: string, name: string, size: number, spec = {}) =>
  anEnvironment(tenant, name, size, {
    resourceQuota: { [CPU]: String(size), "requests.cpu": "100" },
    limitRange: [{ type: "Container", default: { memory: "0" }, defaultRequest: { memory: "0" } }],
    ...spec,
  });

/** Creates a Pod with this CPU limit, as soon as its namespace has a ServiceAccount. */
export async function addPod(cluster: TestCluster, namespace: string, name: string, size: number) {
  await cluster.until("a ServiceAccount", () => cluster.find(ServiceAccount, { namespace, name: "default" }));
  const containers = [{ name: "main", image: "app", resources: { limits: { cpu: String(size) } } }];
  await cluster.apply([{ apiVersion: "v1", kind: "Pod", metadata: { namespace, name }, spec: { containers } }]);
}

/** The size of each grant, by Environment. */
export async function grantsOf(cluster: TestCluster, name: string) {
  const { status } = await cluster.get(TenantResourceQuota, { name });
  return Object.fromEntries((status?.grants ?? []).map(({ environment, resources }) => [environment, resources[CPU]]));
}

export const messageOf = (object: Obj) => conditionOf(object, "Ready")?.message;

export const gone = (cluster: TestCluster, kind: Kind<unknown>, name: string, namespace?: string) =>
  cluster.until(`${kind.kind} ${name} to go`, async () => !(await cluster.find(kind, { namespace, name })), 100_000);

export const anIsolation = (name: string) => aRoot("TenantNetworkPolicy", name, { tenantIsolated: true });
