import { isTrue } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { runs } from "../../../test/support/seeded.ts";
import { aTemplate } from "../testing/builders.ts";
import { type ApiStep, World } from "../testing/world.ts";

/* Two passes, A and B. A is stopped before each of its calls in turn, and for each, B before each call but a list. */

const rolling = (maxSurge: number, maxUnavailable: number) => ({
  strategy: { rollingUpdate: { maxSurge, maxUnavailable } },
});

const JOBS = [
  { job: "scaling up", from: { replicas: 1 }, to: { replicas: 4 }, creates: 3 },
  { job: "scaling down", from: { replicas: 4 }, to: { replicas: 2 }, creates: 0 },
  { job: "a rolling update", from: rolling(1, 1), to: { template: aTemplate(2) }, creates: 3 },
  { job: "Recreate", from: { strategy: { type: "Recreate" } }, to: { template: aTemplate(2) }, creates: 3 },
];

const UPSETS = {
  "replicas fall": (world: World) => world.edit(world.root, { spec: { replicas: 1 } }),
  "replicas rise": (world: World) => world.edit(world.root, { spec: { replicas: 5 } }),
  "the template changes": (world: World) => world.edit(world.root, { spec: { template: aTemplate(3) } }),
  "the first Node fails": (world: World) => world.readySince.delete(world.live[0]?.metadata.name),
  "the last Node fails": (world: World) => world.readySince.delete(world.live.at(-1)?.metadata.name),
  "the claim runs out": (world: World) => world.wait(61),
};

const isCreate = (step?: ApiStep) => typeof step === "object" && step.op === "create" && step.kind.kind === "Machine";

async function expectComplete(world: World) {
  await world.settle();
  expect(isTrue(world.root, "Ready")).toBe(true);
  expect(world.machines).toHaveLength(world.root.spec.replicas);
}

describe.each(JOBS)("$job", async ({ from, to, creates }) => {
  const before = new World(from);
  await before.settle();

  function begin() {
    const world = before.copy();
    world.edit(world.root, { spec: to });
    return { world, a: world.pass(), b: world.pass() };
  }

  // These are the calls of a pass that is left alone.
  const calls: ApiStep[] = [];
  const alone = begin().a;
  for (let call = await alone.advance(1); call; call = await alone.advance(1)) calls.push(call);
  const everyStep = calls.map((_, i) => i + 1);
  const sampleOf = (all: number[]) => all.filter((_, i) => i % runs(4, 1) === 0);
  const steps = sampleOf(everyStep);
  const afterReading = sampleOf(everyStep.filter((step) => calls[step - 1] !== "list"));

  /** Many interleavings leave the same objects behind, and each such state needs to be finished only once. */
  const finished = new Set<string>();

  it.each([
    { ending: "both go on", survivors: ["a", "b"] },
    { ending: "A dies", survivors: ["b"] },
    { ending: "B dies", survivors: ["a"] },
    { ending: "both die", survivors: [] },
  ])("is exact wherever they stall, when $ending", async ({ survivors }) => {
    expect(everyStep.length).toBeGreaterThan(10);
    for (const i of steps) {
      for (const j of afterReading) {
        const { world, ...passes } = begin();
        await passes.a.advance(i);
        await passes.b.advance(j);
        for (const name of survivors) await passes[name].advance();
        const state = JSON.stringify([world.root, world.sets, world.machines, world.created, world.violations]);
        if (finished.has(state)) continue;
        finished.add(state);
        await world.reconcile();
        await expectComplete(world);
        expect({ i, j, created: world.created, broken: world.violations }).toEqual({
          i,
          j,
          created: creates,
          broken: [],
        });
      }
    }
  });

  it.each(Object.keys(UPSETS))("keeps the bounds if A dies, and then %s", async (upset) => {
    for (const i of steps) {
      const { world, a } = begin();
      await a.advance(i);
      UPSETS[upset](world);
      await world.reconcile();
      await expectComplete(world);
      expect({ i, broken: world.violations }).toEqual({ i, broken: [] });
    }
  });

  it.each(Object.keys(UPSETS))(
    "keeps the bounds if A stalls, %s, and B runs, but for a create on its way",
    async (upset) => {
      for (const i of steps) {
        const { world, a, b } = begin();
        const stalledAt = await a.advance(i);
        UPSETS[upset](world);
        await b.advance();
        await a.advance();
        await expectComplete(world);
        const isExcused = (fault: string) => isCreate(stalledAt) && fault.endsWith(`created ${stalledAt.at.name}`);
        expect({ i, broken: world.violations.filter((each) => !isExcused(each)) }).toEqual({ i, broken: [] });
      }
    },
  );
});
