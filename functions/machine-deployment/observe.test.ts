import { expect, it } from "vitest";
import { type ApiStep, World } from "./testing/world.ts";

const textOf = (step: ApiStep) => (typeof step === "string" ? step : `${step.op} ${step.kind.kind}`);

/** Lists a pass's calls. `meanwhile` runs just before the call of the name `before`. */
async function callsOf(world: World, before: string, meanwhile: () => Promise<unknown>) {
  const pass = world.pass();
  const calls: string[] = [];
  for (let step = await pass.advance(1); step; step = await pass.advance(1)) {
    if (textOf(step) === before && !calls.includes(before)) await meanwhile();
    calls.push(textOf(step));
  }
  return calls;
}

it.each(["create MachineSet", "patch MachineDeployment", "status MachineDeployment"])(
  "counts again if another pass builds the pool before its %s",
  async (before) => {
    const world = new World({ replicas: 2 });
    const calls = await callsOf(world, before, () => world.reconcile());

    expect(calls.slice(calls.indexOf(before))).toContain("list");
    expect(calls).not.toContain("create Machine");
    expect(world.created).toBe(2);
  },
);
