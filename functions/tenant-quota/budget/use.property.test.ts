import { expect, it } from "vitest";
import { runs, SEED, seeded } from "../../../test/support/seeded.ts";
import { aBudget, anEnvironment, aTenant, CPU } from "../testing/builders.ts";
import { World } from "../testing/world.ts";

const BUDGET = 6;
const NAMES = ["a", "b", "c"];

const useIn = (world: World, namespace: string) => Number(world.use.get(namespace)?.[CPU] ?? 0);
const quotasIn = (world: World, namespace: string) =>
  world.objects.filter(({ kind, metadata }) => kind === "ResourceQuota" && metadata.namespace === namespace);
const resize = (world: World, name: string, size: number) =>
  world.patch("Environment", { name }, { spec: { resourceQuota: { [CPU]: size } } });

/** Starts Pods of 1 CPU until one is refused. Like the API server, it goes by each ResourceQuota's status alone. */
function fill(world: World, namespace: string): void {
  for (let pods = 0; pods <= BUDGET; pods++) {
    const enforced = quotasIn(world, namespace).filter(({ status }) => status?.hard);
    if (enforced.some(({ status }) => Number(status.used[CPU]) >= Number(status.hard[CPU]))) return;
    world.use.set(namespace, { [CPU]: String(useIn(world, namespace) + 1) });
    for (const { metadata, status } of enforced)
      world.patch("ResourceQuota", metadata, { status: { used: { [CPU]: String(Number(status.used[CPU]) + 1) } } });
  }
}

it("keeps the use within the budget while shares move, quotas are renamed and Kubernetes counts late", async () => {
  let peak = 0;
  for (let seed = SEED; seed < SEED + runs(4, 100); seed++) {
    const random = seeded(seed);
    const below = (bound: number) => Math.floor(random() * bound);
    const world = new World();
    for (const root of [aTenant(), aBudget(BUDGET), ...NAMES.map((name) => anEnvironment(name, 2))]) world.add(root);
    await world.settle(random);

    for (let step = 0; step < 250; step++) {
      const [name, roll, jobs] = [NAMES[below(NAMES.length)], below(40), world.jobs()];
      if (roll < 4) resize(world, name, below(2) * below(BUDGET + 1));
      else if (roll < 5) world.patch("Environment", { name }, { spec: { resourceQuotaName: `q${step}` } });
      else if (roll < 7) world.use.set(name, { [CPU]: String(below(useIn(world, name))) });
      else if (roll < 14) fill(world, name);
      else await jobs[below(jobs.length)]();
      const total = NAMES.reduce((sum, each) => sum + useIn(world, each), 0);
      expect(total, `seed ${seed}, step ${step}`).toBeLessThanOrEqual(BUDGET);
      peak = Math.max(peak, total);
    }

    // Nothing is leaked: once the Pods have gone, one Environment can have the whole budget.
    world.use.clear();
    for (const name of NAMES) resize(world, name, name === "a" ? BUDGET : 0);
    await world.settle(random);
    expect(
      quotasIn(world, "a").map(({ spec }) => spec.hard[CPU]),
      `seed ${seed}`,
    ).toEqual([String(BUDGET)]);
  }
  expect(peak).toBe(BUDGET);
});
