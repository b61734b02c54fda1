import { setImmediate as turn } from "node:timers/promises";
import { expect, it } from "vitest";
import { gates } from "../../test/support/gates.ts";
import { Batcher, burstGapMs } from "./batcher.ts";
import { Slots } from "./concurrency.ts";

it("gives all who arrive during a run one trailing run, and never the result of the run they missed", async () => {
  const { work, started, finish } = gates<number[]>();
  const flight = new Batcher(work);
  const first = flight.join("key", 1);
  await turn();
  const later = [flight.join("key", 2), flight.join("key", 3)];
  await turn();
  expect(started).toEqual([[1]]);

  await finish(0, "old");
  expect(started).toEqual([[1], [2, 3]]);
  await finish(1, "new");
  expect(await Promise.all([first, ...later])).toEqual(["old", "new", "new"]);
});

it("runs different keys side by side", async () => {
  const { work, started } = gates<string[]>();
  const flight = new Batcher(work);
  for (const key of ["a", "constructor"]) void flight.join(key, key);
  await turn();

  expect(started).toEqual([["a"], ["constructor"]]);
});

it("fails only those who shared the failed run", async () => {
  const { work, finish, fail } = gates<number[]>();
  const flight = new Batcher(work);
  const failed = Promise.allSettled([flight.join("key", 1), flight.join("key", 2)]);
  await turn();
  const later = flight.join("key", 3);

  await fail(0, "broken");
  await finish(1, "mended");
  expect(await failed).toEqual(Array(2).fill({ status: "rejected", reason: "broken" }));
  expect(await later).toBe("mended");
});

it("goes on gathering while it waits for a slot", async () => {
  const { work, started, finish } = gates<string[]>();
  const flight = new Batcher(work, { slots: new Slots(1) });
  for (const item of ["a1", "b1", "b2"]) {
    void flight.join(item[0], item);
    await turn();
  }

  await finish(0);
  expect(started).toEqual([["a1"], ["b1", "b2"]]);
});

it("holds the next run back by the gap, even if nothing was waiting when the last one ended", async () => {
  const flight = new Batcher(async () => performance.now(), { gapMs: () => 100 });
  const first = await flight.join("key", 1);
  await turn();

  // A timer may fire a little early by this clock.
  expect((await flight.join("key", 2)) - first).toBeGreaterThan(90);
});

it("paces by the size of the burst", () => {
  expect([1, 2, 11, 1000].map(burstGapMs)).toEqual([0, 50, 500, 1000]);
});
