import fc from "fast-check";
import { expect, it } from "vitest";
import { runs, SEED } from "../../test/support/seeded.ts";
import { type RolloutMember, stageRollout, type Turns } from "./staging.ts";

const NAMES = ["e", "a", "d", "b", "c"];
const member = fc.record({
  target: fc.constantFrom("x", "x", "x", "y"),
  isOutdated: fc.boolean(),
  starts: fc.boolean(),
  progress: fc.constantFrom(undefined, { is: "done" }, { is: "unready" }, { is: "failed", why: "it broke" }),
});
const step = fc.record({
  members: fc.array(member, { minLength: NAMES.length, maxLength: NAMES.length }),
  seconds: fc.constantFrom(1, 700),
  isEdited: fc.constantFrom(false, false, false, true),
  isSurveyed: fc.boolean(),
});
const policy = fc.record({
  maxUnavailable: fc.integer({ min: 1, max: 4 }),
  onFailure: fc.constantFrom("Halt", "Rollback"),
});

it("keeps to the bound, takes a turn away only when it is done, and starts nobody in a halt", () => {
  const property = fc.property(policy, fc.array(step, { minLength: 20 }), (rollout, steps) => {
    let [old, time, generation] = [{} as Turns, 0, 1];
    const underWay = new Set<string>();
    for (const [version, { seconds, isEdited, isSurveyed, ...seen }] of steps.entries()) {
      time += seconds * 1000;
      generation += Number(isEdited);
      const members = seen.members.map(({ starts, ...each }, i) => {
        const name = NAMES[i];
        if (starts && old[name]?.phase === "Upgrading") underWay.add(name);
        if (each.progress?.is === "done" || old[name]?.phase === "RolledBack") underWay.delete(name);
        return { ...each, name, isStarted: underWay.has(name) } as RolloutMember;
      });
      const root = {
        metadata: { generation, resourceVersion: String(version) },
        spec: { rollout },
        status: { rollout: old },
      };
      const { turns = {}, halt } = stageRollout(root as never, members, { now: new Date(time), isSurveyed });

      expect(Object.keys(turns).length).toBeLessThanOrEqual(rollout.maxUnavailable);
      for (const { name, progress, isStarted } of members) {
        if (old[name] && progress?.is !== "done") expect(turns).toHaveProperty(name);
        if (halt && !isStarted) expect(turns[name]?.phase).not.toBe("Upgrading");
        if (turns[name] && turns[name].phase !== old[name]?.phase) expect(turns[name].ticket).toBe(String(version));
      }
      old = turns;
    }
  });
  fc.assert(property, { seed: SEED, numRuns: runs(20, 2000) });
});
