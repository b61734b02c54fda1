import fc from "fast-check";
import { controllerOf, type Obj } from "lull/kinds";
import { expect, it } from "vitest";
import { runs, SEED } from "../../test/support/seeded.ts";
import {
  CHILD_NAME,
  DELETE_ANNOTATION,
  DESIRED_REPLICAS,
  MAX_REPLICAS,
  MAX_SIZE,
  REVISION,
  ROLLBACK_TO,
} from "./api.ts";
import { aTemplate } from "./testing/builders.ts";
import { World } from "./testing/world.ts";

/* None of these slips gives up a Machine or a MachineSet, so lull may delete nothing. */

const isCopy = ({ metadata }: Obj) => metadata.name.startsWith("copy-");
const pick = <T extends Obj>(objects: T[], n: number) => {
  const originals = objects.filter((each) => !isCopy(each) && controllerOf(each));
  return originals[n % originals.length];
};
const annotate = (world: World, object: Obj | undefined, annotations: object) =>
  object && world.edit(object, { metadata: { annotations } });
const copy = (world: World, object: Obj | undefined, metadata: object = {}) =>
  object && world.add({ ...object, metadata: { ...object.metadata, name: `copy-${world.version}`, ...metadata } });

const SLIPS: Record<string, (world: World, n: number) => unknown> = {
  "drops replicas": (world) => world.edit(world.root, { spec: { replicas: null } }),
  "drops a set's replicas": (world, n) => world.edit(pick(world.sets, n), { spec: { replicas: null } }),
  "mistypes the maximum": (world, n) => annotate(world, world.root, { [MAX_SIZE]: ["", "l0", "-1", "0.5"][n % 4] }),
  "mistypes a revision": (world, n) => annotate(world, world.root, { [ROLLBACK_TO]: ["99", "one", ""][n % 3] }),
  "marks a Machine": (world, n) => annotate(world, pick(world.machines, n), { [DELETE_ANNOTATION]: "yes" }),
  "mistypes a Machine's label": (world, n) => {
    const machine = pick(world.machines, n);
    if (machine) world.edit(machine, { metadata: { labels: { pool: "dm" } } });
  },
  "copies a Machine": (world, n) => copy(world, pick(world.machines, n)),
  "copies a Machine without its owner": (world, n) => copy(world, pick(world.machines, n), { ownerReferences: [] }),
  "copies a set": (world, n) => copy(world, pick(world.sets, n)),
  "copies a set without its annotations": (world, n) => copy(world, pick(world.sets, n), { annotations: {} }),
  "removes a Machine's mark": (world, n) => annotate(world, pick(world.machines, n), { [CHILD_NAME]: null }),
  "removes a set's mark": (world, n) =>
    annotate(world, pick(world.sets, n), { [[CHILD_NAME, DESIRED_REPLICAS, MAX_REPLICAS, REVISION][n % 4]]: null }),
  "removes the revision": (world) => annotate(world, world.root, { [REVISION]: null }),
};

const starts = fc.record({
  replicas: fc.integer({ min: 2, max: 5 }),
  strategy: fc.constantFrom({}, { rollingUpdate: { maxUnavailable: 1 } }, { type: "Recreate" }, { type: "OnDelete" }),
});
/** A slip, which object it hits, and for how many calls the next pass lives. */
const slips = fc.tuple(fc.constantFrom(...Object.keys(SLIPS)), fc.nat(11), fc.integer({ min: 1, max: 30 }));

it("deletes nothing after any slips, keeps its size, and owns no copy", async () => {
  await fc.assert(
    fc.asyncProperty(starts, fc.array(slips, { minLength: 1, maxLength: 8 }), async (spec, history) => {
      const world = new World(spec);
      await world.settle();
      // A second set, which under OnDelete shares the Machines with the first.
      world.edit(world.root, { spec: { template: aTemplate(2) } });
      world.terminate(world.machines[0]);
      await world.settle();
      world.deleted.length = 0;

      for (const [slip, n, calls] of history) {
        world.wait(1);
        SLIPS[slip](world, n);
        await world.pass().advance(calls);
      }
      await world.settle();

      expect(world.deleted.map(({ metadata }) => metadata.name)).toEqual([]);
      expect(world.root.spec.replicas).toBe(spec.replicas);
      expect([...world.sets, ...world.machines].filter(isCopy).filter(controllerOf)).toEqual([]);
    }),
    { seed: SEED, numRuns: runs(15, 500) },
  );
});
