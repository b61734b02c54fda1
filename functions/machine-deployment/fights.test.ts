import { conditionOf } from "lull/kinds";
import { expect, it } from "vitest";
import { mergePatch } from "../../shared/util/json.ts";
import { aTemplate } from "./testing/builders.ts";
import { World } from "./testing/world.ts";

const reasonOf = ({ root }: World) => conditionOf(root, "Ready")?.reason;
const warningsOf = ({ events }: World) => events.filter(({ type }) => type === "Warning").map(({ reason }) => reason);

async function settled() {
  const world = new World({});
  await world.settle();
  return world.copy();
}

it.each([10, 45, 60])(
  "creates one Machine each %d s while a webhook changes them, and then the rest",
  async (seconds) => {
    const world = await settled();
    world.settings = { LULL_FIGHT_RETRY: `${seconds}s` };
    world.admit = (machine) => mergePatch(machine, { spec: { versions: { kubelet: "0.1.0" } } });
    world.edit(world.root, { spec: { replicas: 15 } });
    for (let tries = 1; tries <= 8; tries++) {
      await world.reconcile();
      world.wait(seconds - 1);
      const { version } = world;
      await world.reconcile();
      expect([world.created, reasonOf(world)]).toEqual([tries, "Contested"]);
      expect(world.version - version).toBeLessThanOrEqual(1);
      for (const machine of world.machines) world.boot(machine);
      world.wait(1);
    }
    expect(warningsOf(world)).toEqual(["Contested"]);

    world.admit = (machine) => machine;
    await world.reconcile();
    expect([world.created, reasonOf(world), world.violations]).toEqual([12, "NotComplete", []]);
  },
);

it.each([
  { name: "at rest", template: aTemplate(1), created: 0 },
  { name: "in a rollout", template: aTemplate(2), created: 1 },
])("loses no Machine to a writer that holds the newest set at 0, $name", async ({ template, created }) => {
  const world = await settled();
  world.edit(world.root, { spec: { template } });
  await world.reconcile();
  for (let turn = 0; turn < 8; turn++) {
    world.edit(world.sets.at(-1), { spec: { replicas: 0 } });
    await world.reconcile();
  }
  expect([world.created, world.deleted, reasonOf(world)]).toEqual([created, [], "Contested"]);

  // A Machine is still replaced while the set's patch is held.
  world.forget(world.machines.at(-1));
  await world.reconcile();
  expect([world.created, reasonOf(world), warningsOf(world)]).toEqual([created + 1, "Contested", ["Contested"]]);
});
