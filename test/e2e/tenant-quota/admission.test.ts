import { ConfigMap, Namespace, Node, Service } from "lull/kinds";
import { beforeAll, expect, it } from "vitest";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { TenantNetworkPolicy } from "../../../functions/tenant-quota/isolation/api.ts";
import { CLASS_LABEL, GATEWAY_NAMESPACE, TENANT_LABEL } from "../../../functions/tenant-quota/labels.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { dataObjects } from "../../support/data.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  aBudget,
  addTenant,
  aGateway,
  aNode,
  anEnvironment,
  anIngress,
  CPU,
  copyObject,
  gone,
  NAME,
  resize,
} from "./builders.ts";

const cluster = useCluster({ functions: NAME, admission: true });
const dryRun = async (object: object) =>
  JSON.parse(await cluster.kubectl(["create", "--dry-run=server", "-o", "json", "-f", "-"], JSON.stringify(object)));
const GRPC = { "nginx.org/grpc-services": "api" };

beforeAll(async () => {
  await cluster.apply(dataObjects("tenant-quota/acme.yaml"));
  for (const name of ["acme-dev", "acme-prod"]) await cluster.waitFor(Environment, { name });
});

it("admits exactly 10 of 20 Environments that come one after another", async () => {
  await addTenant(cluster, "queue");
  const answers = [];
  for (let i = 0; i < 20; i++) {
    const applied = cluster.apply([anEnvironment("queue", `queue-${i}`, 1)]);
    answers.push(await applied.then(() => "created").catch(({ message }) => message));
  }
  const refused = expect.stringContaining("limits.cpu: need 1, tenant has 0 left");
  expect(answers).toEqual([...Array(10).fill("created"), ...Array(10).fill(refused)]);

  await expect(resize(cluster, "queue-0", 2)).rejects.toThrow("limits.cpu: need 2, tenant has 1 left");
  await cluster.apply([aBudget("queue", 1)]);
  await resize(cluster, "queue-0", "500m");
});

it("judges a dry run, fills in its defaults, and stores nothing", async () => {
  await addTenant(cluster, "dry");

  expect((await dryRun(anEnvironment("dry", "dry", 10))).spec).toMatchObject({
    resourceQuota: { [CPU]: "10", pods: "5120" },
    resourceQuotaName: "default",
    limitRange: [{ type: "Container" }, { type: "Pod" }, { type: "PersistentVolumeClaim" }],
  });
  await expect(dryRun(anEnvironment("dry", "dry", 11))).rejects.toThrow("limits.cpu: need 11, tenant has 10 left");
  await dryRun(anEnvironment("dry", "dry", 10));
  expect((await cluster.get(TenantResourceQuota, { name: "dry" })).status.grants).toEqual([]);
});

it.each([
  [
    'namespaceMetadata.labels: "gems.kubegems.io/plugins" is reserved',
    anEnvironment("acme", "e", 0, { namespaceMetadata: { labels: { "gems.kubegems.io/plugins": "x" } } }),
  ],
  ["spec.namespace: Namespace kube-system is protected", anEnvironment("acme", "e", 0, { namespace: "kube-system" })],
  ["is claimed by Environment acme-dev", anEnvironment("acme", "e", 0, { namespace: "acme-dev" })],
  ['spec.deletePolicy: "burn"', anEnvironment("acme", "e", 0, { deletePolicy: "burn" })],
  ['spec.resourceQuota.limits.cpu: "1e999999999" has an exponent', anEnvironment("acme", "e", "1e999999999")],
  ['spec.resourceQuota.limits.cpu: "-1" is negative', anEnvironment("acme", "e", -1)],
  ["spec.resourceQuota.limits.cpu", anEnvironment("acme", "e", "1.1.M")],
  ['spec.hard.limits.cpu: "1e999999999" has an exponent', aBudget("huge", "1e999999999")],
  ['spec.tenant: "other" is not its name', { ...aGateway("other", "acme"), kind: TenantNetworkPolicy.kind }],
  ["spec.configMapData.ssl-ciphers", aGateway("acme", "g", { configMapData: { "ssl-ciphers": "a;\nb" } })],
  ["spec.image.repository", aGateway("acme", "g", { image: { repository: "someone/nginx" } })],
])("refuses with %s", async (message, object) => {
  await expect(cluster.apply([object])).rejects.toThrow(message);
});

it("refuses a budget that the Nodes cannot cover beside the other tenants'", async () => {
  await cluster.apply([aNode("only")]);
  await cluster.patch(Node, { name: "only" }, { status: { capacity: { cpu: "8" } } }, "status");
  await cluster.apply([aBudget("first", 100, { cpu: "5" })]);

  await expect(cluster.apply([aBudget("second", 0, { cpu: "4" })])).rejects.toThrow("need 4, cluster has 3 left");
  await cluster.apply([aBudget("second", 0, { cpu: "3" })]);
});

it("wakes the function for a new gateway and for a change to it, with no sweep", async () => {
  const edge = { namespace: GATEWAY_NAMESPACE, name: "edge" };
  await cluster.apply(dataObjects("tenant-quota/acme-gateway.yaml"));
  await expect.poll(() => cluster.find(Service, edge)).toBeDefined();
  expect((await cluster.get(TenantGateway, edge)).spec.image).toBeUndefined();

  await cluster.patch(TenantGateway, edge, { spec: { configMapData: { "worker-processes": "2" } } });
  await expect.poll(async () => (await cluster.get(ConfigMap, edge)).data["worker-processes"]).toBe("2");
});

it("gives a gateway's Ingress a host and labels, and leaves others as they are", async () => {
  const [ours, other] = await cluster.apply([
    anIngress("acme-dev", "ours", { ingressClassName: "edge-acme" }),
    anIngress("acme-dev", "other", { ingressClassName: "other", tls: [{ secretName: "any" }] }),
  ]);

  expect(ours.spec.rules[0].host).toMatch(/^[a-z]{5}\.acme\.example\.com$/);
  expect(ours.metadata.labels).toEqual({
    [TENANT_LABEL]: "acme",
    "gems.kubegems.io/project": "shop",
    "gems.kubegems.io/environment": "acme-dev",
    [CLASS_LABEL]: "edge-acme",
  });
  expect([other.spec.rules[0].host, other.metadata.labels]).toEqual([undefined, undefined]);
  const noHosts = anIngress("acme-dev", "tls", { ingressClassName: "edge-acme", tls: [{ secretName: "any" }] });
  await expect(cluster.apply([noHosts])).rejects.toThrow("spec.tls[0].hosts");
});

it("holds the gRPC rule from both sides", async () => {
  const ingress = anIngress("acme-dev", "grpc", { ingressClassName: "edge-acme" }, GRPC);
  const setHttp2 = (http2: string) =>
    cluster.patch(TenantGateway, { name: "edge" }, { spec: { configMapData: { http2 } } });

  await expect(cluster.apply([ingress])).rejects.toThrow("needs configMapData.http2");
  await setHttp2("True");
  await cluster.apply([ingress]);
  await expect(setHttp2("false")).rejects.toThrow("Ingress/acme-dev/grpc serves gRPC");
});

it("lets a copy of a claimed Namespace be deleted", async () => {
  const pause = (value: string | null) =>
    cluster.patch(Environment, { name: "acme-dev" }, { metadata: { annotations: { "lull.dev/paused": value } } });
  // Paused, so that the copy still has its marks.
  await pause("true");
  await copyObject(cluster, Namespace, { name: "acme-dev" }, { name: "acme-copy" });

  await cluster.delete(Namespace, { name: "acme-copy" });

  expect((await cluster.get(Namespace, { name: "acme-dev" })).status.phase).toBe("Active");
  await pause(null);
});

it("refuses to delete what a Tenant or an Environment needs, until that is deleted", async () => {
  const acme = { name: "acme" };
  await expect(cluster.delete(Namespace, { name: "acme-dev" })).rejects.toThrow("Environment acme-dev claims");
  for (const kind of [TenantResourceQuota, TenantNetworkPolicy])
    await expect(cluster.delete(kind, acme)).rejects.toThrow("Tenant acme needs");

  await cluster.delete(Tenant, acme);
  for (const kind of [Tenant, TenantResourceQuota, TenantNetworkPolicy]) await gone(cluster, kind, "acme");
  await gone(cluster, Service, "edge", GATEWAY_NAMESPACE);
  expect(await cluster.find(Namespace, { name: "acme-dev" })).toBeUndefined();
  expect((await cluster.get(Namespace, { name: "acme-prod" })).status.phase).toBe("Active");
});
