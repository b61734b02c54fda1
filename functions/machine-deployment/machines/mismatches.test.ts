import { conditionOf, controllerOf, isTrue, type Obj } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { planSet } from "../set/plan.ts";
import { ago, aMachine, aSet, ctx, observed } from "../testing/builders.ts";
import { World } from "../testing/world.ts";

const failureOf = ({ root }: World) => conditionOf(root, "ReplicaFailure")?.reason;
const label = (world: World, machine: Obj, pool: string) => world.edit(machine, { metadata: { labels: { pool } } });
const altering = (change: object) => (machine: Obj) => ({ ...machine, metadata: { ...machine.metadata, ...change } });
const ELSEWHERE = { labels: { pool: "other" } };

async function settled() {
  const world = new World({});
  await world.settle();
  return world;
}

describe("a Machine that comes back altered", () => {
  it.each([
    { name: "relabelled", change: ELSEWHERE },
    { name: "relabelled and without its owner", change: { ...ELSEWHERE, ownerReferences: [] } },
    { name: "renamed", change: { name: "renamed" } },
  ])("stops further creates, wherever a pass dies: $name", async ({ change }) => {
    const before = await settled();
    for (let calls = 1; calls < 20; calls++) {
      const world = before.copy();
      world.admit = altering(change);
      world.edit(world.root, { spec: { replicas: 4 } });
      await world.pass().advance(calls);
      await world.reconcile();
      world.wait(7 * 86_400);
      world.edit(world.root, { spec: { replicas: 6 } });
      await world.settle();
      expect([world.created, world.deleted, failureOf(world)]).toEqual([1, [], "SelectorMismatch"]);
    }
  });

  it.each([
    { cure: "its labels are restored", act: (world, machine) => label(world, machine, "md"), created: 1 },
    { cure: "it is deleted", act: (world, machine) => world.terminate(machine), created: 2 },
    {
      cure: "its owner reference is removed",
      act: (world, machine) => world.edit(machine, { metadata: { ownerReferences: [] } }),
      created: 2,
    },
  ])("stops nothing once $cure", async ({ act, created }) => {
    const world = (await settled()).copy();
    world.admit = (machine) => altering({ labels: { ...machine.metadata.labels, pool: "other" } })(machine);
    world.edit(world.root, { spec: { replicas: 4 } });
    await world.settle();
    world.admit = (machine) => machine;
    act(world, world.machines.at(-1));
    await world.settle();
    expect([world.created, failureOf(world), isTrue(world.root, "Ready")]).toEqual([created, undefined, true]);
  });

  it("stops a MachineSet on its own too", () => {
    const set = aSet(1, 2, { ownerReferences: [] });
    const claim = { id: "0", at: ago(1), create: [{ name: "md-1-x", setUid: set.metadata.uid }], delete: [] };
    const { writes, status } = planSet(
      observed({ ...set, status: { claim } }, [], [aMachine(set, "x", ELSEWHERE)]),
      ctx,
    );
    expect(writes).toEqual([]);
    expect(status.heldMachines).toMatchObject([{ uid: "uid-md-1-x" }]);
    expect(status.conditions.at(-1)).toMatchObject({
      reason: "SelectorMismatch",
      message: expect.stringContaining("md-1-x"),
    });
  });
});

describe("a Machine that is relabelled later", () => {
  it.each([1, 600, 7200])("is replaced only once, when a controller relabels one every %d s", async (seconds) => {
    const world = await settled();
    for (let turn = 0; turn < 10; turn++) {
      world.wait(seconds);
      const next = world.machines.find(({ metadata }) => metadata.labels.pool === "md");
      if (next) label(world, next, "other");
      await world.reconcile();
    }
    expect(world.machines.length).toBeLessThanOrEqual(7);
    expect([world.deleted, failureOf(world)]).toEqual([[], "SelectorMismatch"]);
  });

  it("is released and replaced, and so is its replacement a day later", async () => {
    const world = await settled();
    for (const _day of [1, 2]) {
      label(world, world.machines.at(-1), "aside");
      await world.pass().advance(8);
      await world.settle();
      world.wait(86_400);
    }
    expect(world.machines.filter((machine) => !controllerOf(machine))).toHaveLength(2);
    expect([world.machines.length, isTrue(world.root, "Ready")]).toEqual([5, true]);
  });
});
