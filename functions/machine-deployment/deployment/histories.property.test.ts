import fc from "fast-check";
import { isOwnedBy, isTerminating, isTrue } from "lull/kinds";
import { expect, it } from "vitest";
import { runs } from "../../../test/support/seeded.ts";
import { DELETE_ANNOTATION, type Machine, ROLLBACK_TO, UNHEALTHY_AFTER } from "../api.ts";
import { aTemplate } from "../testing/builders.ts";
import { World } from "../testing/world.ts";

const strategies = fc.constantFrom(
  ...[
    [1, 0],
    [0, 1],
    [3, 2],
    ["25%", "25%"],
    ["0%", "10%"],
    ["100%", "100%"],
  ].map(([maxSurge, maxUnavailable]) => ({ type: "RollingUpdate", rollingUpdate: { maxSurge, maxUnavailable } })),
  { type: "Recreate" },
  { type: "OnDelete" },
);

const TO_A_MACHINE = {
  boot: (world: World, machine: Machine) => world.boot(machine),
  fail: (world: World, machine: Machine) => world.fail(machine),
  lose: (world: World, machine: Machine) => world.readySince.delete(machine.metadata.name),
  mark: (world: World, machine: Machine) =>
    world.edit(machine, { metadata: { annotations: { [DELETE_ANNOTATION]: "1" } } }),
  delete: (world: World, machine: Machine) => world.terminate(machine),
  drain: (world: World, machine: Machine) => isTerminating(machine) && world.forget(machine),
};

const happenings = fc.oneof(
  fc.record({ spec: fc.record({ replicas: fc.nat(8) }) }),
  fc.record({ spec: fc.record({ template: fc.integer({ min: 1, max: 4 }).map((n) => aTemplate(n)) }) }),
  fc.record({ spec: fc.oneof(fc.record({ paused: fc.boolean() }), fc.record({ strategy: strategies })) }),
  fc.record({ rollback: fc.nat(3) }),
  fc.record({ seconds: fc.nat(70) }),
  {
    weight: 5,
    arbitrary: fc.record({
      act: fc.constantFrom("boot", "drain", "boot", "drain", "fail", "lose", "mark", "delete"),
      // Each bit chooses a Machine.
      which: fc.nat(2 ** 16),
    }),
  },
);

function happen(world: World, { spec, rollback, seconds = 0, act, which }) {
  if (spec) world.edit(world.root, { spec });
  if (rollback !== undefined) world.edit(world.root, { metadata: { annotations: { [ROLLBACK_TO]: `${rollback}` } } });
  if (act) for (const [i, machine] of world.machines.entries()) if ((which >> i) & 1) TO_A_MACHINE[act](world, machine);
  world.wait(seconds);
}

it("holds the ceiling, the floor and max-unhealthy while Nodes die during a rollout", async () => {
  const step = fc.record({
    act: fc.constantFrom("boot", "drain", "boot", "drain", "fail", "lose"),
    which: fc.oneof(
      fc.nat(2 ** 12),
      fc.nat(11).map((i) => 1 << i),
    ),
    seconds: fc.nat(90),
    calls: fc.option(fc.integer({ min: 1, max: 25 }), { nil: undefined, freq: 2 }),
  });
  const start = fc.record({ replicas: fc.integer({ min: 3, max: 10 }), strategy: strategies });
  let replaced = 0;

  await fc.assert(
    fc.asyncProperty(start, fc.array(step, { maxLength: 40, size: "max" }), async (spec, steps) => {
      const world = new World(spec, { [UNHEALTHY_AFTER]: "1m" });
      await world.settle();
      world.edit(world.root, { spec: { template: aTemplate(2) } });
      for (const { calls, ...happening } of steps) {
        happen(world, happening);
        await world.pass().advance(calls);
      }
      await world.settle();

      replaced += world.replaced;
      expect(world.violations).toEqual([]);
      expect(world.machines.map((each) => world.isAvailable(each))).toEqual(Array(spec.replicas).fill(true));
    }),
    { seed: 5, numRuns: runs(20, 200) },
  );
  expect(replaced).toBeGreaterThan(3);
});

it("holds both bounds through any history, with passes that die, and ends complete", async () => {
  const start = fc.record({ replicas: fc.nat(8), strategy: strategies, minReadySeconds: fc.constantFrom(0, 30) });
  // A pass lives for so many calls, or to its end.
  const lifetimes = fc.option(fc.integer({ min: 1, max: 25 }), { nil: undefined, freq: 2 });
  const histories = fc.array(fc.tuple(happenings, lifetimes), { maxLength: 40, size: "max" });

  await fc.assert(
    fc.asyncProperty(start, histories, fc.boolean(), async (spec, history, heals) => {
      const world = new World(spec, heals ? { [UNHEALTHY_AFTER]: "1m" } : {});
      await world.settle();
      for (const [happening, calls] of history) {
        happen(world, happening);
        await world.pass().advance(calls);
      }

      world.edit(world.root, { spec: { paused: false } });
      await world.settle();
      const { replicas, strategy, template } = world.root.spec;
      const isOld = (machine: Machine) => machine.spec.versions.kubelet !== template.spec.versions.kubelet;
      if (strategy.type === "OnDelete") {
        for (const machine of world.live.filter(isOld)) world.terminate(machine);
        await world.settle();
      }

      expect(world.violations).toEqual([]);
      expect(world.machines.map((each) => world.isAvailable(each) && !isOld(each))).toEqual(Array(replicas).fill(true));
      expect(isTrue(world.root, "Ready")).toBe(true);
      expect(world.root.status.claim).toBeUndefined();
      expect(world.sets.length).toBeLessThanOrEqual(2);
      expect(world.machines.every((each) => world.sets.some((set) => isOwnedBy(each, set)))).toBe(true);
    }),
    { seed: 3, numRuns: runs(15, 150) },
  );
});
