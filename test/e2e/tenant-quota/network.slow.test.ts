import {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  controllerOf,
  Deployment,
  IngressClass,
  isOwnedBy,
  Namespace,
  NetworkPolicy,
  Node,
  placeOf,
  RoleBinding,
  Service,
  ServiceAccount,
  withLabelKeys,
} from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { TenantNetworkPolicy } from "../../../functions/tenant-quota/isolation/api.ts";
import { GATEWAY_NAMESPACE, PLUGINS_LABEL, TENANT_LABEL } from "../../../functions/tenant-quota/labels.ts";
import { dataObjects, hasUpstream, upstreamObjects } from "../../support/data.ts";
import { outrun } from "../../support/outrun.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { addEnvironment, aGateway, aNode, anEnvironment, gone, messageOf, NAME } from "./builders.ts";

const cluster = useCluster({ functions: NAME, simulate: true });
const acme = { name: "acme" };

beforeAll(async () => {
  await cluster.apply(dataObjects("tenant-quota/acme.yaml"));
  for (const name of ["acme-dev", "acme-prod"]) await cluster.waitFor(Environment, { name });
  await cluster.settled();
});

/** The events on a kind that reached the function while `change` ran. */
async function eventsDuring(kind: string, change: () => Promise<unknown>) {
  await cluster.settled();
  cluster.attempts = [];
  await change();
  await cluster.settled();
  return cluster.attempts.map(({ event }) => event.attributes).filter((attributes) => attributes.kind === kind);
}

describe("isolation", () => {
  const policyIn = (namespace: string) => cluster.find(NetworkPolicy, { namespace, name: "default" });
  const excepted = async () => (await policyIn("acme-dev"))?.spec.ingress[0].from[0].ipBlock.except;

  it("hears of no new Node while nothing is isolated", async () => {
    expect(await eventsDuring("Node", () => cluster.apply([aNode("early")]))).toEqual([]);
    await cluster.delete(Node, { name: "early" });
  });

  it("adopts KubeGems' policy, and writes policies even with no pod CIDR", async () => {
    const metadata = { name: "default", labels: { [TENANT_LABEL]: "acme" } };
    const spec = { podSelector: {} };
    await cluster.apply([{ apiVersion: NetworkPolicy.apiVersion, kind: "NetworkPolicy", metadata, spec }], "acme-prod");
    await cluster.apply(dataObjects("tenant-quota/acme-isolation.yaml"));

    const root = await cluster.waitFor(TenantNetworkPolicy, acme, "NoPodCIDRs");
    for (const namespace of ["acme-dev", "acme-prod"]) expect(isOwnedBy(await policyIn(namespace), root)).toBe(true);
  });

  it("stores each policy's `from` as planned, for both address families", async () => {
    await cluster.settled();
    await cluster.apply([aNode("first", ["10.244.0.0/24", "fd00:1::/64"])]);
    await cluster.waitFor(TenantNetworkPolicy, acme);

    const within = (...matchExpressions) => ({ from: [{ namespaceSelector: { matchExpressions } }] });
    expect((await policyIn("acme-prod")).spec.ingress).toEqual([
      {
        from: [
          { ipBlock: { cidr: "0.0.0.0/0", except: ["10.244.0.0/24"] } },
          { ipBlock: { cidr: "::/0", except: ["fd00:1::/64"] } },
        ],
      },
      within({ key: PLUGINS_LABEL, operator: "Exists" }, { key: TENANT_LABEL, operator: "DoesNotExist" }),
      within(
        { key: TENANT_LABEL, operator: "In", values: ["acme"] },
        { key: "gems.kubegems.io/environment", operator: "In", values: ["acme-prod"] },
      ),
    ]);
    expect(await cluster.reconcile(NAME, "TenantNetworkPolicy/acme?dryRun=true")).toMatchObject({ writes: [] });
  });

  it.skipIf(!hasUpstream)("writes the policies that KubeGems would, but admits no tenant as the platform", async () => {
    for (const { metadata, spec } of upstreamObjects("tenant-quota/expected/networkpolicy.yaml")) {
      const stored = await policyIn(metadata.namespace);
      spec.ingress[1].from[0].namespaceSelector.matchExpressions.push({ key: TENANT_LABEL, operator: "DoesNotExist" });
      expect([stored.metadata.labels, stored.spec]).toEqual([metadata.labels, spec]);
    }
  });

  it("names a policy that widens the isolation, for as long as it does", async () => {
    const aPolicy = (name: string, spec: object) => ({
      apiVersion: NetworkPolicy.apiVersion,
      kind: NetworkPolicy.kind,
      metadata: { namespace: "acme-dev", name },
      spec: { podSelector: {}, ...spec },
    });
    const widenedBy = async () => (await cluster.get(TenantNetworkPolicy, acme)).status.widenedBy;
    const db = aPolicy("db", { ingress: [{ ports: [{ port: 5432 }] }] });
    const local = { ingress: [{ from: [{ podSelector: {} }] }] };
    await cluster.apply([aPolicy("local", local), aPolicy("out", { policyTypes: ["Egress"], egress: [{}] }), db]);

    await expect.poll(widenedBy).toEqual([{ ...db.metadata, admits: "every source" }]);
    expect(messageOf(await cluster.waitFor(TenantNetworkPolicy, acme))).toContain("widen the isolation: acme-dev/db");

    await cluster.apply([aPolicy("db", local)]);
    await expect.poll(widenedBy).toBeUndefined();
    await cluster.apply([aPolicy("db", { ingress: [{ from: [{ ipBlock: { cidr: "10.0.0.0/8" } }] }] })]);
    await expect.poll(widenedBy).toEqual([{ ...db.metadata, admits: "Pod addresses in 10.0.0.0/8" }]);
    for (const name of ["db", "local", "out"]) await cluster.delete(NetworkPolicy, { namespace: "acme-dev", name });
    await expect.poll(widenedBy).toBeUndefined();
  });

  it("hears none of 100 Node status updates", async () => {
    const beat = (i: number) => cluster.patch(Node, { name: "first" }, { status: { capacity: { pods: i } } }, "status");
    const heard = await eventsDuring("Node", async () => {
      for (let i = 1; i <= 100; i++) await beat(i);
    });
    expect(heard).toEqual([]);
  });

  it("finds a CIDR that a Node gets late, and drops it with the Node", async () => {
    expect(await eventsDuring("Node", () => cluster.apply([aNode("second")]))).not.toEqual([]);
    await cluster.apply([aNode("second", ["10.244.1.0/24"])]);
    await expect.poll(excepted, { timeout: 100_000 }).toEqual(["10.244.0.0/24", "10.244.1.0/24"]);

    await cluster.delete(Node, { name: "second" });
    await expect.poll(excepted).toEqual(["10.244.0.0/24"]);
  });

  it("restores a deleted policy, covers a new Environment, and lets go of a released namespace", async () => {
    await cluster.delete(NetworkPolicy, { namespace: "acme-dev", name: "default" });
    await expect.poll(excepted).toEqual(["10.244.0.0/24"]);

    await addEnvironment(cluster, anEnvironment("acme", "acme-new", 1));
    await expect.poll(() => policyIn("acme-new")).toBeDefined();
    await cluster.delete(Environment, { name: "acme-new" });
    await gone(cluster, NetworkPolicy, "default", "acme-new");
  });

  it("spares the policy of an Environment that a stalled pass has not seen", async () => {
    await cluster.namespace("acme-late");
    const stalled = { name: NAME, root: "TenantNetworkPolicy/acme", resource: "environments" };
    const writes = await outrun(cluster, stalled, async () => {
      await addEnvironment(cluster, anEnvironment("acme", "acme-late", 0));
      await expect.poll(() => policyIn("acme-late")).toBeDefined();
    });

    expect(writes).toEqual([]);
    expect(await policyIn("acme-late")).toBeDefined();
  });

  it("removes the policies when isolation is turned off", async () => {
    await cluster.patch(TenantNetworkPolicy, acme, { spec: { tenantIsolated: false, environmentNetworkPolicies: [] } });
    expect((await cluster.waitFor(TenantNetworkPolicy, acme)).status.isolatedNamespaces).toBe(0);
    expect(await cluster.list(NetworkPolicy, { labels: withLabelKeys(TENANT_LABEL) })).toEqual([]);
  });
});

describe("gateways, without admission", () => {
  const edge = { namespace: GATEWAY_NAMESPACE, name: "edge" };
  const statusNow = async () => (await cluster.get(TenantGateway, edge)).status;
  const CHILD_KINDS = [ServiceAccount, ClusterRoleBinding, RoleBinding, ConfigMap, Deployment, Service, IngressClass];
  const childrenOf = async (name: string) =>
    (await Promise.all(CHILD_KINDS.map((kind) => cluster.list(kind))))
      .flat()
      .filter((child) => controllerOf(child)?.kind === TenantGateway.kind && controllerOf(child).name === name);
  const reconciled = async (gateway, reason: string) => {
    await cluster.apply([gateway]);
    await cluster.reconcile(NAME, `TenantGateway/${gateway.metadata.name}`);
    return cluster.waitFor(TenantGateway, gateway.metadata, reason);
  };

  it("makes a gateway's children at the next sweep", async () => {
    await cluster.settled();
    const [gateway] = dataObjects("tenant-quota/acme-gateway.yaml");
    const image = { repository: "kubegems/ingress-nginx-controller" };
    await cluster.apply([{ ...gateway, spec: { ...gateway.spec, image } }]);
    await cluster.settled();
    expect(await childrenOf("edge")).toEqual([]);

    await cluster.sweep(NAME);
    const { metadata } = await cluster.waitFor(TenantGateway, edge);
    expect((await childrenOf("edge")).map(({ kind }) => kind)).toEqual(CHILD_KINDS.map(({ kind }) => kind));
    expect(metadata.labels).toEqual({ [TENANT_LABEL]: "acme", "networking.kubegems.io/ingressClass": "edge-acme" });
    expect((await cluster.get(Namespace, { name: GATEWAY_NAMESPACE })).metadata.labels[PLUGINS_LABEL]).toBe("gateway");
    expect(await cluster.reconcile(NAME, "TenantGateway/edge?dryRun=true")).toMatchObject({ writes: [] });
  });

  it.skipIf(!hasUpstream)("makes the children that KubeGems' operator would", async () => {
    for (const expected of upstreamObjects("tenant-quota/expected/gateway-children.yaml")) {
      const stored = await cluster.get(await cluster.dev.applier.kindOf(expected), placeOf(expected));
      expect(stored).toMatchObject(expected);
      expect(stored.metadata.labels).toEqual(expected.metadata.labels);
    }
    for (const { metadata, rules } of upstreamObjects("tenant-quota/expected/gateway-roles.yaml"))
      expect((await cluster.get(ClusterRole, metadata)).rules).toEqual(rules);
  });

  it("follows the Deployment and the node ports, and brings back a deleted Service", async () => {
    expect((await statusNow()).availableReplicas).toBe(2);
    await cluster.patch(TenantGateway, edge, { spec: { replicas: 3 } });
    await cluster.reconcile(NAME, "TenantGateway/edge");
    await expect.poll(async () => (await statusNow()).availableReplicas).toBe(3);

    // Ports this low are allocated last.
    await cluster.patch(Service, edge, [{ op: "replace", path: "/spec/ports/0/nodePort", value: 30001 }]);
    await expect.poll(async () => (await statusNow()).ports[0].nodePort).toBe(30001);

    const { metadata } = await cluster.get(Service, edge);
    await cluster.delete(Service, edge);
    await expect.poll(async () => (await cluster.get(Service, edge)).metadata.uid).not.toBe(metadata.uid);
  });

  it("hears nothing of a Deployment elsewhere", async () => {
    const labels = { app: "edge" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "nginx:1.27" }] } };
    const spec = { replicas: 0, selector: { matchLabels: labels }, template };
    const deployment = { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "edge" }, spec };
    const heard = await eventsDuring("Deployment", () => cluster.apply([deployment], "acme-dev"));
    expect(heard.filter(({ namespace }) => namespace === "acme-dev")).toEqual([]);
  });

  it("undoes a field that was added to the Deployment, and keeps node ports across a change of type", async () => {
    const podSpec = async () => (await cluster.get(Deployment, edge)).spec.template.spec;
    await cluster.patch(Deployment, edge, { spec: { template: { spec: { hostPID: true } } } });
    await expect.poll(async () => (await podSpec()).hostPID).toBeUndefined();

    const { ports } = (await cluster.get(Service, edge)).spec;
    for (const type of ["LoadBalancer", "NodePort"]) {
      await cluster.patch(TenantGateway, edge, { spec: { type } });
      await cluster.reconcile(NAME, "TenantGateway/edge");
      expect((await cluster.get(Service, edge)).spec).toMatchObject({ type, ports });
    }
  });

  it.each([
    ["spec.image.repository", { image: { repository: "someone/nginx" } }],
    ["spec.configMapData.http-snippet", { configMapData: { "http-snippet": "return 200;" } }],
  ])("makes nothing for a gateway with a forbidden %s", async (field, spec) => {
    expect(messageOf(await reconciled(aGateway("acme", "rogue", spec), "InvalidSpec"))).toContain(field);
    expect(await childrenOf("rogue")).toEqual([]);
  });

  it("leaves a class to the gateway that has it", async () => {
    const before = await cluster.get(IngressClass, { name: "edge-acme" });
    await reconciled(aGateway("acme", "thief", { ingressClass: "edge-acme" }), "Conflict");
    expect(await childrenOf("thief")).toEqual([]);

    await cluster.delete(TenantGateway, { name: "thief" });
    await cluster.sweep(NAME);
    expect(await cluster.get(IngressClass, { name: "edge-acme" })).toEqual(before);
  });

  it("takes over what the nginx operator made, and drops a class that is no longer wanted", async () => {
    const at = { namespace: GATEWAY_NAMESPACE, name: "legacy" };
    const operator = { apiVersion: "networking.kubegems.io/v1beta1", kind: "NginxIngressController", name: "legacy" };
    const ownerReferences = [{ ...operator, uid: "0b5ad4c6-57a0-4a0e-9f1b-5a1c7b6f0001", controller: true }];
    const [, service] = await cluster.apply([
      {
        apiVersion: IngressClass.apiVersion,
        kind: "IngressClass",
        metadata: { name: "legacy-notenant" },
        spec: { controller: "kubegems.io/ingress-nginx-legacy-notenant" },
      },
      {
        apiVersion: "v1",
        kind: "Service",
        metadata: { ...at, ownerReferences },
        spec: {
          type: "NodePort",
          selector: { app: "legacy" },
          ports: [
            { name: "http", port: 80, nodePort: 30002 },
            { name: "https", port: 443 },
          ],
        },
      },
    ]);

    const { status } = await reconciled(aGateway("notenant", "legacy"), "Ready");
    expect(await childrenOf("legacy")).toHaveLength(CHILD_KINDS.length);
    expect((await cluster.get(Service, at)).metadata.uid).toBe(service.metadata.uid);
    expect(status.ports[0].nodePort).toBe(30002);

    await reconciled(aGateway("notenant", "legacy", { ingressClass: "modern" }), "Ready");
    expect((await cluster.list(IngressClass)).map(({ metadata }) => metadata.name)).toEqual(["edge-acme", "modern"]);
  });
});
