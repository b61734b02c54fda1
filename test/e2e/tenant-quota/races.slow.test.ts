import { setTimeout as sleep } from "node:timers/promises";
import { conditionOf, fieldSelector } from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import type { ApiCall } from "../../../testing/proxy.ts";
import { SEED, seeded } from "../../support/seeded.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { addEnvironment, addTenant, anEnvironment, enforcedAt, grantsOf, NAME, quotaIn, resize } from "./builders.ts";
import { watchBudget } from "./invariant.ts";

const cluster = useCluster({ functions: NAME });
beforeAll(() => {
  cluster.dev.serving.get(NAME).replicas = 2;
});

const environmentsOf = (tenant: string) => cluster.list(Environment, { fields: fieldSelector("spec.tenant", tenant) });

function reasonOf(environment: Environment) {
  const ready = conditionOf(environment, "Ready");
  return ready?.observedGeneration === environment.metadata.generation ? ready?.reason : undefined;
}

/** Kills the caller just before or just after some of its writes. */
function killAtWrites(random: () => number, chance: number, most: number) {
  const tally = { kills: 0 };
  cluster.proxy.intercept(async (call, forward) => {
    if (!call.isWrite || tally.kills >= most || random() >= chance) return forward();
    tally.kills++;
    if (random() < 0.5) await forward();
    await cluster.kill(NAME, call.replica);
    return undefined;
  });
  return tally;
}

describe("a pass that stalls just before its write", () => {
  /** With events lost, passes run only when and where the test says. */
  async function takeControl() {
    await cluster.settled();
    cluster.dev.broker.transit = () => [];
    const { running } = cluster.dev.serving.get(NAME);
    await cluster.until("both replicas", async () => (await cluster.fetch(NAME, "/metrics")).ok && running.size === 2);
    return async (replica: number, ...roots: string[]) => {
      for (const root of roots) {
        const answer = await fetch(`http://127.0.0.1:${running.get(replica)?.port}/reconcile/${root}`, {
          method: "POST",
        });
        expect(answer.status, await answer.text()).toBe(200);
      }
    };
  }

  const writeTo = (resource: string) => (call: ApiCall) => call.isWrite && call.resource === resource;

  it("cannot raise a quota whose grant has gone to another Environment", async () => {
    const [budget, a, b] = ["TenantResourceQuota/late", "Environment/late-a", "Environment/late-b"];
    await addTenant(cluster, "late");
    for (const name of ["late-a", "late-b"]) await addEnvironment(cluster, anEnvironment("late", name, 2));
    const watcher = await watchBudget(cluster, "late", 10);
    const run = await takeControl();

    await resize(cluster, "late-a", 8);
    await run(1, budget);
    const { reached, release } = cluster.proxy.stall(writeTo("resourcequotas"));
    const stalled = run(0, a);
    const raise = await reached;
    // Back to the size that is enforced, so that only the stamp tells the stalled pass of it.
    await resize(cluster, "late-a", 2);
    await resize(cluster, "late-b", 8);
    await run(1, budget);
    expect(await grantsOf(cluster, "late")).toEqual({ "late-a": "8", "late-b": "2" });
    await run(1, a, budget, b);
    release();
    await stalled;

    expect(raise.status).toBe(409);
    expect([await quotaIn(cluster, "late-a"), await quotaIn(cluster, "late-b")]).toEqual(["2", "8"]);
    await expect.poll(() => watcher.total).toBe(10);
    expect(watcher.breaches).toEqual([]);
  });

  it("cannot hand out a grant that its Environment has taken back", async () => {
    const [budget, a, b] = ["TenantResourceQuota/back", "Environment/back-a", "Environment/back-b"];
    await addTenant(cluster, "back");
    await addEnvironment(cluster, anEnvironment("back", "back-a", 8));
    await addEnvironment(cluster, anEnvironment("back", "back-b", 8), "QuotaExceeded");
    const watcher = await watchBudget(cluster, "back", 10);
    const run = await takeControl();

    await resize(cluster, "back-a", 2);
    await run(1, a);
    await enforcedAt(cluster, "back-a", 2);
    const { reached, release } = cluster.proxy.stall(writeTo("tenantresourcequotas"));
    const stalled = run(0, budget);
    const handOver = await reached;
    await resize(cluster, "back-a", 8);
    await run(1, a);
    expect(await quotaIn(cluster, "back-a")).toBe("2");
    await run(1, budget, a);
    release();
    await stalled;
    await run(1, b);

    expect(handOver.status).toBe(409);
    expect([await quotaIn(cluster, "back-a"), await quotaIn(cluster, "back-b")]).toEqual(["8", "0"]);
    await expect.poll(() => watcher.total).toBe(8);
    expect(watcher.breaches).toEqual([]);
  });
});

it("grants exactly 10 of 20 Environments made at once, while two replicas are killed at writes", async () => {
  await addTenant(cluster, "rush");
  const watcher = await watchBudget(cluster, "rush", 10);
  const tally = killAtWrites(seeded(20_003), 0.05, 5);
  const names = Array.from({ length: 20 }, (_, i) => `rush-${i}`);

  await Promise.all(names.map((name) => cluster.apply([anEnvironment("rush", name, 1)])));

  const outcomes = async () =>
    (
      await Promise.all(
        (
          await environmentsOf("rush")
        ).map(async (each) => `${reasonOf(each)} ${await quotaIn(cluster, each.spec.namespace)}`),
      )
    ).sort();
  await expect
    .poll(outcomes, { timeout: 100_000, interval: 500 })
    .toEqual([...Array(10).fill("QuotaExceeded 0"), ...Array(10).fill("Ready 1")]);
  await expect.poll(() => watcher.total).toBe(10);
  expect(watcher.breaches).toEqual([]);
  expect(tally.kills).toBeGreaterThan(0);
});

it(`keeps the quotas within the budget while passes stall and die, with seed ${SEED}`, {
  timeout: 240_000,
}, async () => {
  const [choose, fate] = [seeded(SEED), seeded(SEED + 1)];
  const below = (bound: number) => Math.floor(choose() * bound);
  const names = ["a", "b", "c", "d"].map((letter) => `storm-${letter}`);
  await addTenant(cluster, "storm");
  await Promise.all(names.map((name) => addEnvironment(cluster, anEnvironment("storm", name, 2))));
  const watcher = await watchBudget(cluster, "storm", 10);

  const tally = killAtWrites(fate, 0.04, 4);
  let stalls = 0;
  cluster.proxy.intercept(async (call, forward) => {
    if (!call.resource?.endsWith("resourcequotas") || fate() >= (call.isWrite ? 0.4 : 0.1)) return forward();
    stalls++;
    // A write lands late, even if its sender has died. A read is old by the time it is used.
    const read = call.isWrite ? undefined : await forward();
    await sleep(fate() * 1200);
    return read ?? forward();
  });
  for (let step = 0; step < 60; step++) {
    const name = names[below(names.length)];
    const [isDeletion, size] = [below(8) === 0, below(8)];
    await (isDeletion ? cluster.delete(Environment, { name }) : cluster.apply([anEnvironment("storm", name, size)]));
    await sleep(below(500));
  }
  cluster.proxy.reset();

  // Once all is calm, nothing is leaked either: the whole budget can be had.
  const sizes = [1, 2, 3, 4];
  await cluster.until("the deletions", async () =>
    (await environmentsOf("storm")).every(({ metadata }) => !metadata.deletionTimestamp),
  );
  await cluster.apply(names.map((name, i) => anEnvironment("storm", name, sizes[i])));
  for (const name of names) await cluster.waitFor(Environment, { name });
  expect(await Promise.all(names.map((name) => quotaIn(cluster, name)))).toEqual(sizes.map(String));
  await expect.poll(() => watcher.total).toBe(10);
  expect(watcher.breaches).toEqual([]);
  expect(stalls).toBeGreaterThan(0);
  expect(tally.kills).toBeGreaterThan(0);
});
