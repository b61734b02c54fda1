import { describe, expect, it } from "vitest";
import { ConfigMap } from "../kube/kinds.ts";
import type { Reader } from "../kube/reader.ts";
import { estimateBytes } from "../util/memory.ts";
import { PassMemory, ReadBudget, TooLarge } from "./budget.ts";

const TENTH = { data: { text: "x".repeat(2 ** 20 / 10) } };
/** Its lists give `pageSize` items, each a little over a tenth of a MiB. */
const items = {
  list: async (_kind, { pageSize }, pick) => Array.from({ length: pageSize }, () => pick(TENTH)),
  as: () => items,
  until: () => items,
} as unknown as Reader;

const listing = (budget: ReadBudget, tenths: number, more = {}) =>
  budget.round(() => budget.meter(items).list(ConfigMap, { namespace: "a", pageSize: tenths, ...more }));

it.each([
  ["Latin text", "é".repeat(1000), 1016],
  ["wide text", `💤${"x".repeat(998)}`, 2016],
  ["empty objects", [{}, {}], 128],
  ["a set", new Set(["ab"]), 66],
])("estimates the memory of %s", (_, value, bytes) => expect(estimateBytes(value)).toBe(bytes));

describe("a pass's budget", () => {
  it("holds for each round, and names the list that passes it", async () => {
    const budget = new ReadBudget(1);
    for (let round = 0; round < 3; round++) expect(await listing(budget, 9)).toHaveLength(9);
    await expect(listing(budget, 10)).rejects.toThrow("over 1 MiB of memory, with the configmaps in a");
  });

  it("counts only what is picked", async () => {
    const read = new ReadBudget(1).meter(items);
    expect(await read.list(ConfigMap, { pageSize: 100 }, () => "name")).toHaveLength(100);
  });

  it.each([{}, { shared: "all" }])("fails a round that caught the failure of a list %o", async (more) => {
    const budget = new ReadBudget(1);
    const read = budget.meter(items).as("someone").until(AbortSignal.any([]));
    const observe = () => read.list(ConfigMap, { pageSize: 10, ...more }).catch(() => []);
    await expect(budget.round(observe)).rejects.toThrow(TooLarge);
  });
});

it("starts a large pass again by itself while others hold the shared memory, but no small one", async () => {
  const memory = new PassMemory(1);
  const triesOf = async (tenths: number) => {
    let tries = 0;
    await memory.run("b", (budget) => {
      tries++;
      return listing(budget, tenths);
    });
    return tries;
  };
  const beside = await memory.run("a", async (budget) => {
    await listing(budget, 9);
    return [await triesOf(9), await triesOf(2)];
  });
  expect([...beside, await triesOf(9)]).toEqual([2, 1, 1]);
});

it("counts what a pass keeps beside its lists against the shared memory alone", async () => {
  const memory = new PassMemory(1);
  const tries = { a: 0, b: 0 };
  const keeping = (name: "a" | "b", budget: ReadBudget) => {
    tries[name]++;
    budget.keep(2 * 2 ** 20);
  };
  await memory.run("a", async (budget) => {
    keeping("a", budget);
    await memory.run("b", async (other) => keeping("b", other));
  });
  expect(tries).toEqual({ a: 1, b: 2 });
});

it("calls a namespace heavy only while one of its passes holds much", async () => {
  const memory = new PassMemory(1);
  const heavyAfter = (tenths: number) =>
    memory.run("a", async (budget) => {
      await listing(budget, tenths);
      return ["a", "b"].filter((namespace) => memory.isHeavy(namespace));
    });
  expect([await heavyAfter(1), await heavyAfter(9), memory.isHeavy("a")]).toEqual([[], ["a"], false]);
});
