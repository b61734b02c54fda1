import fc from "fast-check";
import { expect, it } from "vitest";
import { runs } from "../../../test/support/seeded.ts";
import { Fleet, image } from "../testing/fleet.ts";

const SITES = ["a", "b", "c", "d", "e"];
const site = fc.constantFrom(...SITES);
const happening = fc.oneof(
  fc.record({ spec: fc.constantFrom("v1", "v2", "v3", "bad", "bad too").map(image) }),
  fc.record({
    spec: fc.oneof(fc.record({ replicas: fc.integer({ min: 1, max: 3 }) }), fc.record({ paused: fc.boolean() })),
  }),
  fc.record({ site, isOnline: fc.boolean() }),
  fc.record({ seconds: fc.constantFrom(1, 601) }),
  { weight: 4, arbitrary: fc.record({ running: fc.subarray(SITES) }) },
);
// A pass lives for so many writes, or to its end.
const lifetime = fc.option(fc.nat(4), { nil: undefined, freq: 2 });
const rollouts = fc.record({
  maxUnavailable: fc.integer({ min: 1, max: 3 }),
  onFailure: fc.constantFrom("Halt", "Rollback"),
});

it("keeps the sites' bound through any history, with passes that die, and ends rolled out", async () => {
  await fc.assert(
    fc.asyncProperty(
      rollouts,
      fc.array(fc.tuple(happening, lifetime), { maxLength: 40, size: "max" }),
      async (rollout, history) => {
        const fleet = await new Fleet(SITES, { rollout }).settle();
        for (const [{ spec, site, isOnline, seconds = 0, running = [] }, writes] of history) {
          if (spec) fleet.change(spec);
          if (site) fleet.setOnline(site, isOnline);
          for (const each of running) fleet.run(each);
          fleet.wait(seconds);
          await fleet.pass(writes);
        }
        for (const each of SITES) fleet.setOnline(each, true);
        fleet.change({ paused: false, ...image("last") });
        await fleet.settle();

        expect(fleet.peak).toBeLessThanOrEqual(rollout.maxUnavailable);
        expect(fleet.images).toEqual(SITES.map(() => "last"));
        expect([fleet.ready.status, fleet.root.status.rollout]).toEqual(["True", undefined]);
      },
    ),
    { seed: 11, numRuns: runs(25, 400) },
  );
});
