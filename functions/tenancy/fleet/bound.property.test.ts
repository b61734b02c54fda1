import { setImmediate } from "node:timers/promises";
import { Deployment } from "lull/kinds";
import { expect, it } from "vitest";
import { Conflict, Unavailable } from "../../../shared/util/errors.ts";
import { runs, SEED, seeded } from "../../../test/support/seeded.ts";
import { World } from "../testing/world.ts";

const STEPS = 1500;
const IMAGES = ["v1", "v1", "v2", "v3", "bad", "broken"];
const valuesFrom = [{ kind: "ConfigMap", name: "image" }];
const seeds = Array.from({ length: runs(2, 100) }, (_, n) => SEED + n);

/** A pass that makes each call only when the test lets it. One that is never let again has crashed. */
function startPass(world: World, causes: World["causes"]) {
  const pass = { waiting: [] as { isWrite: boolean; go(): void }[], isOver: false, stalledUntil: 0, error: undefined };
  world
    .pass(causes, (write) => new Promise((go) => pass.waiting.push({ isWrite: write !== undefined, go })))
    .catch((error) => {
      if (!(error instanceof Conflict || error instanceof Unavailable)) pass.error = error;
    })
    .finally(() => {
      pass.isOver = true;
    });
  return pass;
}

it.each(seeds)("holds maxUnavailable while passes race, stall and crash, and then ends (seed %i)", async (seed) => {
  const random = seeded(seed);
  const pick = <T>(items: T[]) => items[Math.floor(random() * items.length)];
  const maxUnavailable = pick([1, 1, 2]);
  const db = { chartName: "app", releaseName: "db", valuesFrom };
  const charts = pick([[db], [db, { ...db, releaseName: "web", dependsOn: pick([[], ["db"]]) }]]);
  const aSpec = () => ({
    charts,
    tenancies: ["e", "a", "d", "b", "c"].map((namespace) => ({ namespace })).sort(() => random() - 0.5),
    rollout: { maxUnavailable, onFailure: pick(["Halt", "Rollback"]) },
  });
  const world = new World(aSpec());
  await world.settle();
  world.peak = 0;
  world.setImage("v2");

  let passes: ReturnType<typeof startPass>[] = [];
  for (let step = 0; step < STEPS; step++) {
    const roll = random();
    if (roll < 0.008) world.setImage(pick(IMAGES));
    else if (roll < 0.01) world.setSpec(aSpec());
    else if (roll < 0.015) world.wait(400);
    else if (roll < 0.025) passes = passes.toSpliced(Math.floor(random() * passes.length), 1);
    else if (roll < 0.2) world.boot(pick(world.all(Deployment)));

    passes = passes.filter(({ isOver, error }) => (error ? expect.unreachable(error.stack) : !isOver));
    const awake = passes.filter(({ stalledUntil }) => stalledUntil <= step);
    if (awake.length < 2) passes.push(startPass(world, random() < 0.2 ? ["all"] : world.causes.splice(0)));
    const pass = pick(awake);
    const isWriting = pass?.waiting.some(({ isWrite }) => isWrite);
    if (pass && random() < (isWriting ? 0.1 : 0.005)) pass.stalledUntil = step + random() * 400;
    else for (const { go } of pass?.waiting.splice(0, 1 + Math.floor(random() * 6)) ?? []) go();
    await setImmediate();
    expect(world.peak, `at step ${step}`).toBeLessThanOrEqual(maxUnavailable);
  }

  world.setImage("last");
  await world.settle();
  expect(world.peak).toBeLessThanOrEqual(maxUnavailable);
  expect(new Set(Object.values(world.images))).toEqual(new Set(["last"]));
  expect(world.ready.status).toBe("True");
});
