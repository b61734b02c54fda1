import {
  ConfigMap,
  conditionOf,
  controllerReference,
  Deployment,
  IngressClass,
  type Kind,
  LimitRange,
  Namespace,
  type NamespacedName,
  NetworkPolicy,
  nameOf,
  ResourceQuota,
  RoleBinding,
  Service,
} from "lull/kinds";
import { beforeAll, describe, it } from "vitest";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { TenantNetworkPolicy } from "../../../functions/tenant-quota/isolation/api.ts";
import { CLAIM_ANNOTATION, GATEWAY_NAMESPACE, TENANT_LABEL } from "../../../functions/tenant-quota/labels.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  addEnvironment,
  addTenant,
  aGateway,
  aNamespace,
  anEnvironment,
  aTenant,
  CPU,
  copyObject,
  gone,
  grantsOf,
  NAME,
  quotaIn,
  resize,
} from "./builders.ts";

const cluster = useCluster({ functions: NAME, admission: true });
const add = (...args: Parameters<typeof anEnvironment>) => addEnvironment(cluster, anEnvironment(...args));
const pass = (kind: Kind<unknown>, name: string) => cluster.reconcile(NAME, `${kind.kind}/${name}`);
const namesIn = async (kind: Kind, namespace?: string) => (await cluster.list(kind, { namespace })).map(nameOf);
const metadataOf = async (name: string) => (await cluster.get(Namespace, { name })).metadata;
const childIn = (namespace: string) => ({ namespace, name: "default" });
const policyIn = (namespace: string) => cluster.find(NetworkPolicy, childIn(namespace));
const pause = (name: string, value: "true" | null) =>
  cluster.patch(Environment, { name }, { metadata: { annotations: { "lull.dev/paused": value } } });
const DELETE = { deletePolicy: "delNamespace" };

const copy = (kind: Kind, from: NamespacedName, to: Partial<NamespacedName>) => copyObject(cluster, kind, from, to);

async function isolate(tenant: string, spec: object) {
  await cluster.patch(TenantNetworkPolicy, { name: tenant }, { spec });
  await pass(TenantNetworkPolicy, tenant);
  return cluster.get(TenantNetworkPolicy, { name: tenant });
}

beforeAll(async () => {
  const namespaces = ["kids", "old", "net-a", "net-b", "typo", "bare", "elsewhere"];
  await cluster.apply(namespaces.map((name) => aNamespace(name)));
  await Promise.all(["acme", "kids", "net", "typo", "bare", "twin", "drop"].map((name) => addTenant(cluster, name)));
});

describe.concurrent("copies", () => {
  it("takes the marks off a copy of a Namespace, and deletes nothing in it", async ({ expect }) => {
    await add("acme", "shop", 1, DELETE);
    const pause = (value: string | null) =>
      cluster.patch(Environment, { name: "shop" }, { metadata: { annotations: { "lull.dev/paused": value } } });
    // Paused, so that no pass comes between the two copies.
    await pause("true");
    await cluster.waitFor(Environment, { name: "shop" }, undefined, "Paused");
    await copy(Namespace, { name: "shop" }, { name: "shop-copy" });
    await copy(ResourceQuota, childIn("shop"), { namespace: "shop-copy" });
    await pause(null);

    await pass(Environment, "shop");
    const { labels, annotations } = await metadataOf("shop-copy");
    expect([labels, annotations]).toEqual([{ "kubernetes.io/metadata.name": "shop-copy" }, undefined]);

    await cluster.delete(Environment, { name: "shop" });
    await cluster.until("the deletion", async () => (await metadataOf("shop")).deletionTimestamp);
    expect((await metadataOf("shop-copy")).deletionTimestamp).toBeUndefined();
    expect((await cluster.get(ResourceQuota, childIn("shop-copy"))).metadata.ownerReferences).toBeUndefined();
  });

  it("keeps copied children through a resize, a rename and the Environment's deletion", async ({ expect }) => {
    const kinds = [ResourceQuota, LimitRange] as Kind[];
    await add("kids", "kids", 4);
    for (const kind of kinds) await copy(kind, childIn("kids"), { name: "copy" });

    await resize(cluster, "kids", 2);
    await expect.poll(() => grantsOf(cluster, "kids")).toEqual({ kids: "2" });
    expect((await cluster.get(TenantResourceQuota, { name: "kids" })).status.allocated[CPU]).toBe("2");

    await add("kids", "kids", 2, { resourceQuotaName: "new", limitRangeName: "new" });
    for (const kind of kinds) expect(await namesIn(kind, "kids")).toEqual(["copy", "new"]);
    await add("kids", "kids", 2);
    for (const kind of kinds) expect(await namesIn(kind, "kids")).toEqual(["copy", "new"]);

    await cluster.delete(Environment, { name: "kids" });
    await gone(cluster, Environment, "kids");
    for (const kind of kinds) {
      const left = await cluster.list(kind, { namespace: "kids" });
      expect(left.map(({ metadata }) => [metadata.name, metadata.ownerReferences])).toEqual([["copy", undefined]]);
    }
  });

  it("removes a child of KubeGems that was renamed before lull saw it", async ({ expect }) => {
    const paused = { annotations: { "lull.dev/paused": "true" } };
    const [stored] = await cluster.apply([anEnvironment("acme", "old", 1, {}, paused)]);
    const ownerReferences = [controllerReference(stored)];
    const metadata = { ...childIn("old"), ownerReferences };
    await cluster.apply([
      aNamespace("old", { ownerReferences }),
      { apiVersion: "v1", kind: "ResourceQuota", metadata, spec: { hard: { [CPU]: "1" } } },
    ]);

    await add("acme", "old", 1, { resourceQuotaName: "new" });

    expect(await namesIn(ResourceQuota, "old")).toEqual(["new"]);
  });

  it("keeps a NetworkPolicy that was copied to other namespaces", async ({ expect }) => {
    await Promise.all([add("net", "net-a", 0), add("net", "net-b", 0)]);
    await isolate("net", { environmentNetworkPolicies: [{ name: "net-a" }] });
    for (const namespace of ["net-b", "elsewhere"]) await copy(NetworkPolicy, childIn("net-a"), { namespace });
    await copy(NetworkPolicy, childIn("net-a"), { name: "copy" });

    await isolate("net", { environmentNetworkPolicies: [] });
    await cluster.delete(Environment, { name: "net-b" });
    await gone(cluster, Environment, "net-b");

    const policies = await Promise.all(["net-a", "net-b", "elsewhere"].map(policyIn));
    expect(policies.map(Boolean)).toEqual([false, true, true]);
    const renamed = await cluster.get(NetworkPolicy, { namespace: "net-a", name: "copy" });
    expect(renamed.metadata.ownerReferences).toBeUndefined();
  });

  it("keeps a copy of an IngressClass, and the class itself when its field is dropped", async ({ expect }) => {
    const classesAfter = async (spec: object) => {
      await cluster.apply([aGateway("acme", "door", spec)]);
      await pass(TenantGateway, "door");
      return (await namesIn(IngressClass)).filter((name) => name.startsWith("door"));
    };
    await classesAfter({ ingressClass: "door-a" });
    await copy(IngressClass, { name: "door-a" }, { name: "door-copy" });

    expect(await classesAfter({ ingressClass: "door-b" })).toEqual(["door-b", "door-copy"]);
    expect(await classesAfter({})).toEqual(["door-b", "door-copy"]);
  });

  it("keeps copies of a gateway's children when the gateway is deleted", async ({ expect }) => {
    const at = { namespace: GATEWAY_NAMESPACE, name: "gate" };
    const originals: [Kind, NamespacedName][] = [
      [ConfigMap, at],
      [Deployment, at],
      [RoleBinding, { ...at, name: "lull-gateway:gate" }],
      [IngressClass, { name: "gate-acme" }],
    ];
    await cluster.apply([aGateway("acme", "gate")]);
    await pass(TenantGateway, "gate");
    for (const [kind, from] of originals) await copy(kind, from, { name: "gate-copy" });
    await pass(TenantGateway, "gate");

    await cluster.delete(TenantGateway, at);

    for (const [kind, { name, namespace }] of originals) {
      await gone(cluster, kind, name, namespace);
      expect((await cluster.get(kind, { namespace, name: "gate-copy" })).metadata.ownerReferences).toBeUndefined();
    }
  });

  it("gives a budget that was copied from another Tenant's to the Tenant of its name", async ({ expect }) => {
    await copy(TenantResourceQuota, { name: "acme" }, { name: "heir" });
    await cluster.apply([aTenant("heir")]);

    const owners = async () => (await cluster.get(TenantResourceQuota, { name: "heir" })).metadata.ownerReferences;
    await expect.poll(owners).toMatchObject([{ name: "heir" }]);
  });

  it("takes nothing from a Tenant whose copy is deleted", async ({ expect }) => {
    await add("twin", "twin", 1, DELETE);
    await copy(Tenant, { name: "twin" }, { name: "twin-copy" });

    await cluster.delete(Tenant, { name: "twin-copy" });
    await gone(cluster, Tenant, "twin-copy");

    expect((await cluster.get(Environment, { name: "twin" })).metadata.deletionTimestamp).toBeUndefined();
    expect(await quotaIn(cluster, "twin")).toBe("1");
  });
});

describe.concurrent("slips", () => {
  it("keeps a NetworkPolicy while a listed name matches nothing, and names it", async ({ expect }) => {
    await add("typo", "typo", 0);
    await isolate("typo", { environmentNetworkPolicies: [{ name: "typo" }] });
    const before = await policyIn("typo");

    const root = await isolate("typo", { environmentNetworkPolicies: [{ name: "tpyo" }] });
    expect(await policyIn("typo")).toEqual(before);
    expect(conditionOf(root, "ResolvedRefs")).toMatchObject({
      status: "False",
      message: expect.stringContaining("tpyo"),
    });

    await isolate("typo", { environmentNetworkPolicies: [] });
    expect(await policyIn("typo")).toBeUndefined();
  });

  it("keeps a Namespace its Environment's when its marks are removed", async ({ expect }) => {
    const { metadata } = await add("bare", "bare", 1);
    await isolate("bare", { tenantIsolated: true });
    const before = await policyIn("bare");
    await pause("bare", "true");

    await cluster.patch(Namespace, { name: "bare" }, { metadata: { annotations: null, labels: null } });
    await pass(TenantNetworkPolicy, "bare");
    expect(await policyIn("bare")).toEqual(before);
    await expect(cluster.apply([anEnvironment("bare", "rival", 0, { namespace: "bare" })])).rejects.toThrow(
      "is claimed by Environment bare",
    );

    await pause("bare", null);
    await pass(Environment, "bare");
    expect(await metadataOf("bare")).toMatchObject({
      labels: { [TENANT_LABEL]: "bare" },
      annotations: { [CLAIM_ANNOTATION]: metadata.uid },
    });
  });

  it("keeps a gateway's size when replicas is dropped, and then leaves it to an autoscaler", async ({ expect }) => {
    const at = { namespace: GATEWAY_NAMESPACE, name: "edge" };
    const sizeAfter = async (spec: object) => {
      await cluster.apply([aGateway("acme", "edge", spec)]);
      await pass(TenantGateway, "edge");
      return (await cluster.get(Deployment, at)).spec.replicas;
    };

    expect([await sizeAfter({ replicas: 3 }), await sizeAfter({})]).toEqual([3, 3]);
    await cluster.patch(Deployment, at, { spec: { replicas: 5 } }, "scale");
    expect([await sizeAfter({}), await sizeAfter({ replicas: 2 })]).toEqual([5, 2]);
  });

  it("keeps a LoadBalancer when type is dropped", async ({ expect }) => {
    for (const spec of [{ type: "LoadBalancer" }, {}]) {
      await cluster.apply([aGateway("acme", "cloud", spec)]);
      await pass(TenantGateway, "cloud");
    }

    expect((await cluster.get(Service, { namespace: GATEWAY_NAMESPACE, name: "cloud" })).spec.type).toBe(
      "LoadBalancer",
    );
  });

  it("keeps a NetworkPolicy when tenantIsolated is dropped, until it is false", async ({ expect }) => {
    await add("drop", "drop", 0);
    await isolate("drop", { tenantIsolated: true });

    expect(conditionOf(await isolate("drop", { tenantIsolated: null }), "Ready")?.reason).toBe("IsolationKept");
    expect(await policyIn("drop")).toBeDefined();
    await isolate("drop", { tenantIsolated: false });
    expect(await policyIn("drop")).toBeUndefined();
  });

  it("keeps the gateways of no tenant when a Tenant named notenant is deleted", async ({ expect }) => {
    await addTenant(cluster, "notenant");
    await cluster.apply([aGateway("notenant", "shared")]);

    await cluster.delete(Tenant, { name: "notenant" });
    await gone(cluster, Tenant, "notenant");

    expect(await cluster.find(TenantGateway, { name: "shared" })).toBeDefined();
  });
});
