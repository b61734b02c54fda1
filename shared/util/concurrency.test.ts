import { setImmediate as turn } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { gates } from "../../test/support/gates.ts";
import { mapLimit, Slots } from "./concurrency.ts";

describe("mapLimit", () => {
  it("keeps to its width, and to the order of the items", async () => {
    const { work, started, finish } = gates<string>();
    const mapped = mapLimit(["a", "b", "c"], 2, work);
    expect(started).toEqual(["a", "b"]);

    await finish(1, "B");
    expect(started).toEqual(["a", "b", "c"]);
    await finish(2, "C");
    await finish(0, "A");
    expect(await mapped).toEqual(["A", "B", "C"]);
  });

  it("starts nothing after a failure, and throws it only once the rest has ended", async () => {
    const { work, started, finish, fail } = gates<string>();
    let thrown: unknown;
    void mapLimit(["a", "b", "c"], 2, work).catch((error) => {
      thrown = error;
    });

    await fail(0, "first");
    expect(thrown).toBeUndefined();
    await finish(1);
    expect([thrown, started]).toEqual(["first", ["a", "b"]]);
  });

  it("maps nothing to nothing", async () => {
    expect(await mapLimit([], 4, gates().work)).toEqual([]);
  });
});

describe("Slots", () => {
  it("serves those who wait in order, also after a failure", async () => {
    const { work, started, finish, fail } = gates<string>();
    const slots = new Slots(1);
    const all = Promise.allSettled(["a", "b", "c"].map((name) => slots.hold(() => work(name))));
    expect(started).toEqual(["a"]);

    await fail(0, "broken");
    expect(started).toEqual(["a", "b"]);
    await finish(1);
    await finish(2);
    expect((await all).map(({ status }) => status)).toEqual(["rejected", "fulfilled", "fulfilled"]);
  });

  it("lends a slot during a wait, and is back within its bound before another starts", async () => {
    const { work, started, finish } = gates<string>();
    const slots = new Slots(1);
    void slots.hold(() => slots.lend(work("a waits")).then(() => work("a goes on")));
    for (const name of ["b", "c"]) void slots.hold(() => work(name));
    await turn();
    expect(started).toEqual(["a waits", "b"]);

    await finish(0);
    await finish(1);
    expect(started).toEqual(["a waits", "b", "a goes on"]);
    await finish(2);
    expect(started.at(-1)).toBe("c");
  });
});

describe("Slots with shares", () => {
  function holding(slots: Slots, ...names: string[]) {
    const gated = gates<string>();
    for (const name of names) void slots.hold(() => gated.work(name), name[0]);
    return gated;
  }

  it("keeps room for another share, and counts those who wait", () => {
    const slots = new Slots(3, 2);
    expect(holding(slots, "a1", "a2", "a3", "a4", "b1").started).toEqual(["a1", "a2", "b1"]);
    expect(slots.waiting).toBe(2);
  });

  it("gives a free slot to the share that holds the fewest", async () => {
    const { started, finish } = holding(new Slots(2), "a1", "a2", "a3", "b1");
    await finish(0);
    expect(started.at(-1)).toBe("b1");
  });

  it("lets equal shares take turns, until all are served", async () => {
    const { started, finish } = holding(new Slots(1), "a1", "a2", "a3", "b1", "b2", "c1");
    for (let i = 0; i < 5; i++) await finish(i);
    expect(started).toEqual(["a1", "a2", "b1", "c1", "a3", "b2"]);
  });
});
