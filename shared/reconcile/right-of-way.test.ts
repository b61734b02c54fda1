import { setImmediate } from "node:timers/promises";
import { expect, it } from "vitest";
import { ConfigMap } from "../kube/kinds.ts";
import type { Reader } from "../kube/reader.ts";
import { RightOfWay } from "./right-of-way.ts";

it.each([
  { passes: 3, order: ["busy", "busy", "busy", "lone"] },
  { passes: 4, order: ["lone", "busy", "busy", "busy", "busy"] },
])("orders the reads of $passes passes in one namespace and one in another", async ({ passes, order }) => {
  const reads: string[] = [];
  const reader = { get: async (_, { name }) => void reads.push(name), as: () => reader } as unknown as Reader;
  const way = new RightOfWay();
  const start = (name: string, turns: number) =>
    way.run(name, reader, async (read) => {
      for (let turn = 0; turn < turns; turn++) await setImmediate();
      await read.as("someone").get(ConfigMap, { name });
    });

  await Promise.all([...Array.from({ length: passes }, () => start("busy", 1)), start("lone", 3)]);

  expect(reads).toEqual(order);
});
