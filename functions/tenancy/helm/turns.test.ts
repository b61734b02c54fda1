import { expect, it } from "vitest";
import { NeedsRoom } from "./run.ts";
import { inTurn, takeRoom } from "./turns.ts";

const deadline = () => ({ startBy: Date.now() + 60_000, endBy: Date.now() + 60_000 });

it("runs one large render at a time, and small ones beside it", async () => {
  const steps: string[] = [];
  const render = (name: string, meanwhile = async () => {}) =>
    inTurn(name, deadline(), async (signal) => {
      await Promise.resolve();
      const hasRoom = name === "small" || takeRoom(signal);
      steps.push(`${name} ${hasRoom ? "prints" : "waits"}`);
      if (!hasRoom) throw new NeedsRoom();
      await meanwhile();
      steps.push(`${name} ends`);
    });
  let second: Promise<void> | undefined;
  await render("first", async () => {
    second = render("second");
    await render("small");
  });
  await second;
  expect(steps).toEqual([
    "first prints",
    "second waits",
    "small prints",
    "small ends",
    "first ends",
    "second prints",
    "second ends",
  ]);
});
