import { setImmediate } from "node:timers/promises";
import { expect, it, onTestFinished, vi } from "vitest";
import { gates } from "../../test/support/gates.ts";
import { ConfigMap } from "../kube/kinds.ts";
import type { Reader } from "../kube/reader.ts";
import { RightOfWay } from "./right-of-way.ts";

it.each([
  { passes: 3, order: ["busy", "busy", "busy", "lone"] },
  { passes: 4, order: ["lone", "busy", "busy", "busy", "busy"] },
])("orders the reads of $passes passes in one namespace and one in another", async ({ passes, order }) => {
  const reads: string[] = [];
  const reader = { get: async (_, { name }) => void reads.push(name), as: () => reader } as unknown as Reader;
  const way = new RightOfWay(() => false);
  const start = (name: string, turns: number) =>
    way.run(name, reader, async (read) => {
      for (let turn = 0; turn < turns; turn++) await setImmediate();
      await read.as("someone").get(ConfigMap, { name });
    });

  await Promise.all([...Array.from({ length: passes }, () => start("busy", 1)), start("lone", 3)]);

  expect(reads).toEqual(order);
});

/** Starts passes of two reads each in one namespace. A read ends when the test says so. */
function startPasses(passes: number, isHeavy: boolean, shared?: string) {
  const { started, work, finish } = gates();
  const reader = { list: work } as unknown as Reader;
  const way = new RightOfWay(() => isHeavy);
  const pass = async (read: Reader) => {
    await setImmediate();
    await Promise.all([read.list(ConfigMap, { shared }), read.list(ConfigMap, { shared })]);
  };
  return { started, finish, ended: Promise.all(Array.from({ length: passes }, () => way.run("a", reader, pass))) };
}

it.each([
  { passes: 6, isHeavy: true, reads: 4 },
  { passes: 6, isHeavy: false, reads: 12 },
  { passes: 3, isHeavy: true, reads: 6 },
  { passes: 5, isHeavy: true, shared: "all", reads: 10 },
])("has $reads reads under way for $passes passes if heavy is $isHeavy", async ({ passes, isHeavy, shared, reads }) => {
  const { started, finish, ended } = startPasses(passes, isHeavy, shared);
  await expect.poll(() => started.length).toBe(reads);
  await setImmediate();
  expect(started).toHaveLength(reads);

  for (let read = 0; read < passes * 2; read++) await finish(read);
  await ended;
});

it("holds no read back for over 3 s, however slow the others are", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { started, finish, ended } = startPasses(6, true);
  while (started.length < 4) await setImmediate();
  await setImmediate();

  await vi.advanceTimersByTimeAsync(2999);
  expect(started).toHaveLength(4);
  await vi.advanceTimersByTimeAsync(1);
  expect(started).toHaveLength(12);
  for (const read of started.keys()) await finish(read);
  await ended;
});
