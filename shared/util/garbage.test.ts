import { setImmediate } from "node:timers/promises";
import { expect, it } from "vitest";
import { makeRoom } from "./garbage.ts";

it("collects the garbage once 32 MiB have been taken", async () => {
  const garbage = new WeakRef({});
  // A WeakRef keeps its target until the current job ends.
  await setImmediate();
  for (let i = 0; i < 4; i++) makeRoom(8 * 2 ** 20);
  expect(garbage.deref()).toBeUndefined();
});
