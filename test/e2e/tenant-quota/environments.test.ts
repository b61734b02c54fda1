import {
  CustomResourceDefinition,
  controllerReference,
  crdNameOf,
  Event,
  isOwnedBy,
  LimitRange,
  Namespace,
  ResourceQuota,
  ServiceAccount,
} from "lull/kinds";
import { describe, expect, it } from "vitest";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment, specOf } from "../../../functions/tenant-quota/environment/api.ts";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { TenantNetworkPolicy } from "../../../functions/tenant-quota/isolation/api.ts";
import { CLAIM_ANNOTATION, DELETABLE_ANNOTATION, TENANT_LABEL } from "../../../functions/tenant-quota/labels.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { dataObjects, hasUpstream, upstreamJson, upstreamObjects } from "../../support/data.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  aBudget,
  addEnvironment,
  addTenant,
  aGateway,
  aNamespace,
  anEnvironment,
  aTenant,
  CPU,
  gone,
  grantsOf,
  messageOf,
  NAME,
  quotaIn,
  resize,
} from "./builders.ts";

const cluster = useCluster({ functions: NAME, settings: { LULL_PROTECTED_NAMESPACES: "vault" } });
const add = (...args: Parameters<typeof anEnvironment>) => addEnvironment(cluster, anEnvironment(...args));
const metadataOf = async (name: string) => (await cluster.get(Namespace, { name })).metadata;
const statusOf = async (kind, name: string) => (await cluster.get(kind, { name })).status;
const DELETE = { deletePolicy: "delNamespace" };

// These need only events on cluster-scoped kinds, which no new namespace interrupts.
describe.concurrent("side by side", () => {
  it("gives a lone Tenant an empty budget and a TenantNetworkPolicy", async ({ expect }) => {
    await cluster.apply([aTenant("lone")]);
    const at = { name: "lone" };
    const [tenant, budget, isolation] = await Promise.all(
      [Tenant, TenantResourceQuota, TenantNetworkPolicy].map((kind) => cluster.waitFor(kind, at)),
    );

    expect(budget.status.hard).toEqual({ [CPU]: "0", "limits.memory": "0", "requests.storage": "0" });
    for (const child of [budget, isolation]) {
      expect(child.spec).toBeUndefined();
      expect(isOwnedBy(child, tenant)).toBe(true);
      expect(child.metadata.labels).toEqual({ [TENANT_LABEL]: "lone" });
    }
    await cluster.delete(TenantNetworkPolicy, at);
    await expect
      .poll(async () => (await cluster.get(TenantNetworkPolicy, at)).metadata.uid)
      .not.toBe(isolation.metadata.uid);
  });

  it.for(["lowered", "deleted"])("grants a waiting rise once another Environment is %s", async (how, { expect }) => {
    const [a, b] = [`${how}-a`, `${how}-b`];
    await addTenant(cluster, how);
    await Promise.all([add(how, a, 6), add(how, b, 4)]);

    await resize(cluster, a, 8);
    const waiting = await cluster.waitFor(Environment, { name: a }, "QuotaExceeded");
    expect(messageOf(waiting)).toBe(
      "limits.cpu: need 8, tenant has 6 left, including the 6 that this Environment holds",
    );
    expect(await quotaIn(cluster, a)).toBe("6");

    await (how === "lowered" ? resize(cluster, b, 2) : cluster.delete(Environment, { name: b }));
    await cluster.waitFor(Environment, { name: a });
    expect(await quotaIn(cluster, a)).toBe("8");
    expect(await grantsOf(cluster, how)).toEqual(how === "lowered" ? { [a]: "8", [b]: "2" } : { [a]: "8" });
  });

  it("revokes nothing when the budget falls below the grants", async ({ expect }) => {
    await addTenant(cluster, "shrunk");
    await Promise.all([add("shrunk", "shrunk-a", 6), add("shrunk", "shrunk-b", 4)]);

    await cluster.apply([aBudget("shrunk", 5)]);
    const budget = await cluster.waitFor(TenantResourceQuota, { name: "shrunk" }, "Overcommitted");
    for (const name of ["shrunk-a", "shrunk-b"]) await cluster.reconcile(NAME, `Environment/${name}`);

    expect(messageOf(budget)).toBe("limits.cpu: 10 granted, budget is 5");
    expect([await quotaIn(cluster, "shrunk-a"), await quotaIn(cluster, "shrunk-b")]).toEqual(["6", "4"]);
  });

  it("counts a key that is added to the budget", async ({ expect }) => {
    const GPU = "requests.nvidia.com/gpu";
    await addTenant(cluster, "gpu");
    await add("gpu", "gpu-none", 1);

    await cluster.apply([aBudget("gpu", 10, { [GPU]: 1 })]);
    await expect.poll(() => quotaIn(cluster, "gpu-none", GPU)).toBe("0");
    const greedy = anEnvironment("gpu", "gpu-two", 0, { resourceQuota: { [CPU]: 1, [GPU]: 2 } });

    expect(messageOf(await addEnvironment(cluster, greedy, "QuotaExceeded"))).toBe(`${GPU}: need 2, tenant has 1 left`);
    expect([await quotaIn(cluster, "gpu-two"), await quotaIn(cluster, "gpu-two", GPU)]).toEqual(["0", "0"]);
  });

  it("deletes only a namespace that it made or that opted in, and releases the others", async ({ expect }) => {
    await addTenant(cluster, "bye");
    await cluster.apply([
      aNamespace("bye-adopted"),
      aNamespace("bye-opted", { annotations: { [DELETABLE_ANNOTATION]: "true" } }),
    ]);
    const policies = { "bye-made": DELETE, "bye-adopted": DELETE, "bye-opted": DELETE, "bye-labels": {} };
    const names = Object.keys(policies);
    await Promise.all(names.map((name) => add("bye", name, 1, policies[name])));
    await expect.poll(async () => (await statusOf(Tenant, "bye")).namespaces).toEqual(names.toSorted());

    for (const name of names) await cluster.delete(Environment, { name });
    for (const name of names) await gone(cluster, Environment, name);

    for (const name of ["bye-made", "bye-opted"]) expect(await cluster.find(Namespace, { name })).toBeUndefined();
    for (const namespace of ["bye-adopted", "bye-labels"]) {
      const { labels, annotations, deletionTimestamp } = await metadataOf(namespace);
      expect([labels, annotations, deletionTimestamp]).toEqual([
        { "kubernetes.io/metadata.name": namespace },
        undefined,
        undefined,
      ]);
      for (const kind of [ResourceQuota, LimitRange]) expect(await cluster.list(kind, { namespace })).toEqual([]);
    }
    const kept = await cluster.list(Event, { namespace: "default", fields: "reason=NamespaceKept" });
    expect(kept.filter(({ involvedObject }) => names.includes(involvedObject.name))).toMatchObject([
      { type: "Warning", involvedObject: { name: "bye-adopted" } },
    ]);
    await expect.poll(() => statusOf(Tenant, "bye")).toMatchObject({ environments: [], namespaces: [] });
    await expect.poll(() => grantsOf(cluster, "bye")).toEqual({});
  });

  it("deletes a Tenant's Environments, gateways, budget and TenantNetworkPolicy with it", async ({ expect }) => {
    await addTenant(cluster, "over");
    await add("over", "over-a", 1);
    await cluster.apply([aGateway("over", "over")]);

    await cluster.delete(Tenant, { name: "over" });

    for (const kind of [Tenant, TenantGateway, TenantResourceQuota, TenantNetworkPolicy])
      await gone(cluster, kind, "over");
    expect(await cluster.find(Environment, { name: "over-a" })).toBeUndefined();
    expect((await metadataOf("over-a")).labels[TENANT_LABEL]).toBeUndefined();
  });

  it("leaves protected and claimed namespaces alone", async ({ expect }) => {
    await addTenant(cluster, "bold");
    await add("bold", "bold-first", 1, DELETE);
    const labels = (await metadataOf("bold-first")).labels;
    await cluster.patch(Namespace, { name: "kube-system" }, { metadata: { labels } });
    const before = await Promise.all(["kube-system", "bold-first"].map(metadataOf));
    const refused = [
      ["bold-system", "kube-system", "NamespaceProtected"],
      ["bold-vault", "vault", "NamespaceProtected"],
      ["bold-second", "bold-first", "NamespaceConflict"],
    ];

    for (const [name, namespace, reason] of refused)
      await addEnvironment(cluster, anEnvironment("bold", name, 1, { ...DELETE, namespace }), reason);
    await expect.poll(async () => (await statusOf(Tenant, "bold")).environments).toHaveLength(4);
    expect((await statusOf(Tenant, "bold")).namespaces).toEqual(["bold-first"]);
    expect(await grantsOf(cluster, "bold")).toEqual({ "bold-first": "1" });
    for (const [name] of refused) await cluster.delete(Environment, { name });
    for (const [name] of refused) await gone(cluster, Environment, name);

    expect(await Promise.all(["kube-system", "bold-first"].map(metadataOf))).toEqual(before);
    expect(await cluster.find(Namespace, { name: "vault" })).toBeUndefined();
  });

  it("takes over KubeGems' Environments with the quotas that they enforce", async ({ expect }) => {
    const names = ["old-a", "old-b"];
    const finalizers = ["namespace", "resourcequota", "limitrange"].map((each) => `finalizer.gems.kubegems.io/${each}`);
    // Paused, since lull is running already.
    const metadata = { finalizers, annotations: { "lull.dev/paused": "true" } };
    for (const name of names) {
      const [stored] = await cluster.apply([anEnvironment("old", name, 6, DELETE, metadata)]);
      const ownerReferences = [controllerReference(stored)];
      await cluster.apply([
        aNamespace(name, { ownerReferences }),
        {
          apiVersion: "v1",
          kind: "ResourceQuota",
          metadata: { namespace: name, name: "default", ownerReferences },
          spec: { hard: specOf(stored).resourceQuota },
        },
      ]);
    }
    await cluster.apply([aBudget("old", 10), aTenant("old")]);
    for (const name of names) await cluster.patch(Environment, { name }, { metadata: { annotations: null } });

    for (const name of names) {
      const { metadata } = await cluster.waitFor(Environment, { name });
      expect(await quotaIn(cluster, name)).toBe("6");
      expect((await metadataOf(name)).ownerReferences).toBeUndefined();
      expect((await metadataOf(name)).annotations).toEqual({ [CLAIM_ANNOTATION]: metadata.uid });
    }
    await cluster.waitFor(TenantResourceQuota, { name: "old" }, "Overcommitted");
    expect(await grantsOf(cluster, "old")).toEqual({ "old-a": "6", "old-b": "6" });

    await cluster.delete(Environment, { name: "old-a" });
    await gone(cluster, Environment, "old-a");
    expect((await metadataOf("old-a")).deletionTimestamp).toBeUndefined();
    await cluster.waitFor(TenantResourceQuota, { name: "old" });
  });

  it.skipIf(!hasUpstream)("runs KubeGems' own examples", async ({ expect }) => {
    for (const file of ["tenantnetworkpolicy", "environment", "tenant", "tenantgateway"])
      await cluster.apply(upstreamObjects(`tenant-quota/examples/upstream/${file}.yaml`));
    const at = { name: "test-environment" };

    const waiting = await cluster.waitFor(Environment, at, "QuotaExceeded");
    expect(messageOf(waiting)).toBe("requests.storage: need 10Gi, tenant has 0 left");
    await cluster.patch(
      TenantResourceQuota,
      { name: "test-tenant" },
      { spec: { hard: { "requests.storage": "10Gi" } } },
    );
    await cluster.waitFor(Environment, at);

    const defaults = upstreamJson("tenant-quota/defaults.json").Environment;
    const child = { namespace: "dytest2", name: "default" };
    expect((await cluster.get(ResourceQuota, child)).spec.hard).toEqual({
      ...defaults.resourceQuota,
      cpu: "2",
      memory: "2Gi",
      "requests.storage": "10Gi",
    });
    expect((await cluster.get(LimitRange, child)).spec.limits).toEqual(defaults.limitRange);
    await cluster.reconcile(NAME, "TenantGateway/mytg");
    await cluster.waitFor(TenantGateway, { name: "mytg" }, "TenantNotFound");
  });

  it("takes its grant along to another namespace and another quota name", async ({ expect }) => {
    await addTenant(cluster, "move");
    await add("move", "move-from", 10, DELETE);

    await add("move", "move-from", 10, { ...DELETE, namespace: "move-to" });
    expect([await quotaIn(cluster, "move-from"), await quotaIn(cluster, "move-to")]).toEqual([undefined, "10"]);
    expect((await metadataOf("move-from")).annotations).toBeUndefined();

    await add("move", "move-from", 10, { namespace: "move-to", resourceQuotaName: "q", limitRangeName: "l" });
    expect(await cluster.list(ResourceQuota, { namespace: "move-to" })).toMatchObject([
      { metadata: { name: "q" }, spec: { hard: { [CPU]: "10" } } },
    ]);
    expect(await cluster.list(LimitRange, { namespace: "move-to" })).toMatchObject([{ metadata: { name: "l" } }]);
  });

  it("names the field of a quantity that is malformed, negative or huge", async ({ expect }) => {
    await addTenant(cluster, "bad");
    await expect(cluster.apply([anEnvironment("bad", "bad", "lots")])).rejects.toThrow("spec.resourceQuota.limits.cpu");
    for (const size of ["-1", "1e999999999"]) {
      const invalid = await addEnvironment(cluster, anEnvironment("bad", "bad", size), "InvalidSpec");
      expect(messageOf(invalid)).toContain(`spec.resourceQuota.limits.cpu: "${size}"`);
    }
    expect(await cluster.find(Namespace, { name: "bad" })).toBeUndefined();

    await cluster.apply([aBudget("bad", "1e999999999")]);
    expect(messageOf(await cluster.waitFor(TenantResourceQuota, { name: "bad" }, "InvalidSpec"))).toContain(
      "spec.hard.limits.cpu",
    );
  });

  it("still limits a namespace whose request the API server refuses", async ({ expect }) => {
    await addTenant(cluster, "typo");
    const typo = anEnvironment("typo", "typo", 0, { resourceQuota: { [CPU]: "1", pods: "1.5" } });

    expect(messageOf(await addEnvironment(cluster, typo, "InvalidSpec"))).toContain("must be an integer");
    expect(await quotaIn(cluster, "typo")).toBe("0");
    await add("typo", "typo", 1);
  });

  it("allows no rise while the budget is paused, and keeps a tenant fixed", async ({ expect }) => {
    const pause = (value) =>
      cluster.patch(
        TenantResourceQuota,
        { name: "still" },
        { metadata: { annotations: { "lull.dev/paused": value } } },
      );
    await addTenant(cluster, "still");
    await add("still", "still", 4);

    await pause("true");
    await add("still", "still", 2);
    await addEnvironment(cluster, anEnvironment("still", "still", 5), "QuotaExceeded");
    expect(await quotaIn(cluster, "still")).toBe("2");
    await pause(null);
    await cluster.waitFor(Environment, { name: "still" });

    expect(await quotaIn(cluster, "still")).toBe("5");
    await expect(cluster.apply([anEnvironment("other", "still", 5)])).rejects.toThrow("tenant is immutable");
  });
});

describe("acme", () => {
  const dev = { namespace: "acme-dev", name: "default" };

  it("gives each Environment its namespace, and then writes nothing", async () => {
    await cluster.apply(dataObjects("tenant-quota/acme.yaml"));
    for (const name of ["acme-dev", "acme-prod"]) {
      await cluster.waitFor(Environment, { name });
      const { labels, ownerReferences } = await metadataOf(name);
      expect(ownerReferences).toBeUndefined();
      expect(labels).toMatchObject({
        [TENANT_LABEL]: "acme",
        "gems.kubegems.io/project": "shop",
        "gems.kubegems.io/environment": name,
      });
    }
    await expect
      .poll(async () => (await statusOf(TenantResourceQuota, "acme")).allocated)
      .toMatchObject({ [CPU]: "6500m", "limits.memory": "12800Mi", "limits.storage": "60Gi" });

    // The catch-up makes up for the events that a new namespace costs.
    await cluster.until("the ServiceAccount", () => cluster.find(ServiceAccount, dev));
    await cluster.settled();
    await cluster.sweep(NAME);
    await cluster.settled();
    expect((await cluster.get(ServiceAccount, dev)).imagePullSecrets).toEqual([{ name: "main" }, { name: "mirror" }]);

    const writesOfPasses = async () => {
      cluster.proxy.reset();
      for (const root of ["Environment/acme-dev", "Environment/acme-prod", "Tenant/acme", "TenantResourceQuota/acme"])
        await cluster.reconcile(NAME, root);
      return cluster.proxy.calls.filter(({ isWrite }) => isWrite).map(({ path }) => path);
    };
    // Polled, since the quota controller may still be counting what is used.
    await expect.poll(writesOfPasses).toEqual([]);
  });

  it("undoes drift in a ResourceQuota, and sums what is used", async () => {
    const grants = await grantsOf(cluster, "acme");
    const isRestored = async () => {
      const { metadata, spec } = await cluster.get(ResourceQuota, dev);
      return spec.hard[CPU] === "2500m" && metadata.labels[TENANT_LABEL] === "acme";
    };
    for (const tamper of [
      () => cluster.patch(ResourceQuota, dev, { spec: { hard: { [CPU]: "100" } } }),
      () => cluster.patch(ResourceQuota, dev, { metadata: { labels: { [TENANT_LABEL]: "other" } } }),
      () => cluster.delete(ResourceQuota, dev),
    ]) {
      await tamper();
      await cluster.until("the ResourceQuota to be restored", isRestored);
      expect(await grantsOf(cluster, "acme")).toEqual(grants);
    }

    const claim = {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "data" },
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    };
    await cluster.until("the quota to admit a claim", () => cluster.apply([claim], "acme-dev"));
    await expect
      .poll(async () => (await statusOf(TenantResourceQuota, "acme")).used)
      .toMatchObject({ "requests.storage": "1Gi", "limits.storage": "1Gi" });
  });

  it("stores a LimitRange's default, and does not take what the API server adds for drift", async () => {
    const limitRange = [{ type: "Container", default: { cpu: "0.25" }, max: { cpu: "2", memory: "1024Mi" } }];
    const limitsNow = async () => (await cluster.get(LimitRange, dev)).spec.limits;
    await cluster.patch(Environment, { name: "acme-dev" }, { spec: { limitRange } });
    await cluster.waitFor(Environment, { name: "acme-dev" });
    const limits = await limitsNow();
    expect(limits[0].default).toEqual({ cpu: "250m", memory: "1Gi" });

    await cluster.patch(LimitRange, dev, { spec: { limits: [{ type: "Pod", max: { cpu: "99" } }] } });
    await expect.poll(limitsNow).toEqual(limits);
    expect(await cluster.reconcile(NAME, "Environment/acme-dev?dryRun=true")).toMatchObject({ writes: [] });
  });

  it("leaves a foreign ResourceQuota alone, and moves in once it has gone", async () => {
    const namespace = await cluster.namespace("acme-taken");
    const foreign = {
      apiVersion: "v1",
      kind: "ResourceQuota",
      metadata: { name: "default" },
      spec: { hard: { [CPU]: "7" } },
    };
    await cluster.apply([foreign], namespace);

    await addEnvironment(cluster, anEnvironment("acme", namespace, 1), "Conflict");
    expect(await quotaIn(cluster, namespace)).toBe("7");
    await cluster.delete(ResourceQuota, { namespace, name: "default" });
    await cluster.waitFor(Environment, { name: namespace });
    expect(await quotaIn(cluster, namespace)).toBe("1");
  });
});

// Last, since it takes the kinds away.
it("keeps every namespace when the Tenant CRD or the Environment CRD is deleted", async () => {
  await addTenant(cluster, "last");
  await Promise.all([add("last", "last-a", 1, DELETE), add("last", "last-b", 1, DELETE)]);
  const living = async () =>
    (await cluster.list(Namespace)).flatMap(({ metadata }) => (metadata.deletionTimestamp ? [] : metadata.name));
  const before = await living();
  // A source restarts when one of its kinds goes, and events are lost. The sweep must work without that kind.
  const sweepUntilGone = (kind, name: string) =>
    cluster.until(`${name} to go`, async () => (await cluster.sweep(NAME)) && !(await cluster.find(kind, { name })));

  await cluster.delete(CustomResourceDefinition, { name: crdNameOf(Tenant) });
  await sweepUntilGone(CustomResourceDefinition, crdNameOf(Tenant));
  // As garbage collection does to an Environment that KubeGems gave an owner.
  await cluster.delete(Environment, { name: "last-a" });
  await sweepUntilGone(Environment, "last-a");
  await cluster.delete(CustomResourceDefinition, { name: crdNameOf(Environment) });
  await sweepUntilGone(CustomResourceDefinition, crdNameOf(Environment));

  expect(await living()).toEqual(before);
  expect(before).toEqual(expect.arrayContaining(["last-a", "last-b", "acme-dev"]));
});
