import { Pod, ResourceQuota } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import type { TestCluster } from "../../support/cluster.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  addEnvironment,
  addPod,
  addTenant,
  aHabitable,
  aNamespace,
  CPU,
  enforcedAt,
  gone,
  grantsOf,
  messageOf,
  NAME,
  quotaIn,
  resize,
} from "./builders.ts";

const lingersIn = (name: string) => `(use is still above the quota in Environment ${name})`;

/** Makes a tenant whose Environment `TENANT-a` uses all of a budget of 4, and then lowers that to 0. */
async function lowerWhileInUse(cluster: TestCluster, tenant: string, spec = {}) {
  const name = `${tenant}-a`;
  await addTenant(cluster, tenant, 4);
  await addEnvironment(cluster, aHabitable(tenant, name, 4, spec));
  await enforcedAt(cluster, name, 4);
  await cluster.settled();
  await addPod(cluster, name, "big", 3);
  await addPod(cluster, name, "small", 1);
  await resize(cluster, name, 0);
  await enforcedAt(cluster, name, 0);
  await cluster.until("the budget to record the use", async () =>
    (await cluster.get(TenantResourceQuota, { name: tenant })).status.grants.some(({ overQuota }) => overQuota),
  );
  return [name, `${tenant}-b`];
}

describe("without admission", () => {
  const cluster = useCluster({ functions: NAME });
  const readyMessage = async (name: string) => messageOf(await cluster.get(Environment, { name }));

  it("hands a share on only as its Pods end", async () => {
    const [a, b] = await lowerWhileInUse(cluster, "move");

    const waiting = await addEnvironment(cluster, aHabitable("move", b, 4), "QuotaExceeded");
    await cluster.settled();
    expect(messageOf(waiting)).toBe(`limits.cpu: need 4, tenant has 0 left ${lingersIn(a)}`);
    await enforcedAt(cluster, b, 0);
    await expect(addPod(cluster, b, "early", 4)).rejects.toThrow("exceeded quota");

    await cluster.delete(Pod, { namespace: a, name: "big" });
    await expect.poll(() => readyMessage(b)).toBe(`limits.cpu: need 4, tenant has 3 left ${lingersIn(a)}`);
    await cluster.delete(Pod, { namespace: a, name: "small" });
    await enforcedAt(cluster, b, 4);
    await addPod(cluster, b, "late", 4);
    expect(await grantsOf(cluster, "move")).toEqual({ [a]: "0", [b]: "4" });
  });

  it("keeps the share through a rename and a deleted ResourceQuota, and gives it back", async () => {
    const [a, b] = await lowerWhileInUse(cluster, "keep");
    await addEnvironment(cluster, aHabitable("keep", b, 4), "QuotaExceeded");
    await cluster.settled();

    await cluster.delete(ResourceQuota, { namespace: a, name: "default" });
    await enforcedAt(cluster, a, 0);
    await cluster.patch(Environment, { name: a }, { spec: { resourceQuotaName: "renamed" } });
    await gone(cluster, ResourceQuota, "default", a);
    await resize(cluster, a, 4);
    await enforcedAt(cluster, a, 4, "renamed");

    expect([await grantsOf(cluster, "keep"), await quotaIn(cluster, b)]).toEqual([{ [a]: "4", [b]: "0" }, "0"]);
  });

  it("frees the share of a deleted Environment once its namespace has gone", async () => {
    const [a, b] = await lowerWhileInUse(cluster, "bye", { deletePolicy: "delNamespace" });
    await addEnvironment(cluster, aHabitable("bye", b, 4), "QuotaExceeded");
    await cluster.settled();

    await cluster.delete(Environment, { name: a });
    await enforcedAt(cluster, b, 4);
    expect(await cluster.list(Pod, { namespace: a })).toEqual([]);
  });

  it("is not Ready while an adopted namespace uses more than the budget", async () => {
    await addTenant(cluster, "full", 4);
    await cluster.apply([aNamespace("full-a")]);
    await addPod(cluster, "full-a", "huge", 6);
    await addEnvironment(cluster, aHabitable("full", "full-a", 1));

    const budget = await cluster.waitFor(TenantResourceQuota, { name: "full" }, "Overcommitted");
    expect(messageOf(budget)).toBe("limits.cpu: 6 in use, budget is 4");
    await addEnvironment(cluster, aHabitable("full", "full-b", 1), "QuotaExceeded");
    await cluster.settled();

    await cluster.delete(Pod, { namespace: "full-a", name: "huge" });
    await cluster.waitFor(TenantResourceQuota, { name: "full" });
    await cluster.waitFor(Environment, { name: "full-b" });
  });

  it("changes no grant under Pod churn, and writes an Environment's use at most every 30 s", async () => {
    const name = "churn-a";
    await addTenant(cluster, "churn", 4);
    await addEnvironment(cluster, aHabitable("churn", name, 4));
    await addEnvironment(cluster, aHabitable("churn", "churn-b", 4), "QuotaExceeded");
    await enforcedAt(cluster, name, 4);
    await cluster.settled();
    const grants = async () => (await cluster.get(TenantResourceQuota, { name: "churn" })).status.grants;
    const [before, started] = [await grants(), Date.now()];
    const written: string[] = [];
    cluster.proxy.intercept((call, forward) => {
      if (call.isWrite && call.name?.startsWith("churn-")) written.push(call.name);
      return forward();
    });

    for (let i = 0; i < 10; i++) {
      await addPod(cluster, name, `job-${i}`, 1);
      await cluster.settled();
      await cluster.delete(Pod, { namespace: name, name: `job-${i}` });
    }
    await addPod(cluster, name, "last", 2);
    // This may take a full count by Kubernetes, the interval, and a minute more if the alarm's first ring is missed.
    const use = async () => (await cluster.get(Environment, { name })).status.used[CPU];
    await expect.poll(use, { timeout: 180_000 }).toBe("2");

    expect(await grants()).toEqual(before);
    expect(new Set(written)).toEqual(new Set([name]));
    expect(written.length).toBeLessThanOrEqual(1 + Math.ceil((Date.now() - started) / 30_000));
  }, 300_000);
});

describe("with admission", () => {
  const cluster = useCluster({ functions: NAME, admission: true });

  it("refuses a share that is still in use, except to the Environment that uses it", async () => {
    const [a, b] = await lowerWhileInUse(cluster, "ask");

    await expect(cluster.apply([aHabitable("ask", b, 1)])).rejects.toThrow(`need 1, tenant has 0 left ${lingersIn(a)}`);
    await resize(cluster, a, 3);
    await cluster.delete(Pod, { namespace: a, name: "small" });
    await expect.poll(() => grantsOf(cluster, "ask")).toEqual({ [a]: "3" });
    await addEnvironment(cluster, aHabitable("ask", b, 1));
  });
});
