import { expect, it, vi } from "vitest";
import { singleton } from "../api/crd.ts";
import { defineFunction } from "../api/define.ts";
import { Settings } from "../api/settings.ts";
import { keyFor } from "../kube/objects.ts";
import { Dispatcher } from "./dispatcher.ts";
import { NO_TRACER } from "./tracer.ts";

const Clock = singleton("clock");
const key = keyFor(Clock, { name: "clock" });

/** Runs one pass of a root that reads and writes nothing, and gives the calls that its hooks got. */
async function hookCalls(observe: () => Promise<unknown>) {
  const hooks = { beforeReconcile: vi.fn(), afterReconcile: vi.fn() };
  const fn = defineFunction({ name: "clock", roots: [{ kind: Clock, observe, plan: () => ({ writes: [] }) }], hooks });
  const client = { fn, tracer: NO_TRACER, read: { until: () => ({}) }, rest: {}, settings: new Settings({}) };
  const scheduler = { setAlarm: async () => false };
  await Promise.allSettled([new Dispatcher(client, scheduler, [fn.hooks]).run({ key, causes: ["all"] }, ["event-1"])]);
  return [hooks.beforeReconcile.mock.calls, hooks.afterReconcile.mock.calls];
}

it("calls the hooks around a pass", async () => {
  expect(await hookCalls(async () => ({}))).toEqual([
    [[key, { events: ["event-1"] }]],
    [[key, undefined, { events: ["event-1"], outcome: "done", changes: 0, seconds: expect.any(Number) }]],
  ]);
});

it("gives the hooks the error of a pass that failed", async () => {
  const error = new Error("no answer");
  const [, after] = await hookCalls(() => Promise.reject(error));
  expect(after).toEqual([[key, error, { events: ["event-1"], changes: 0, seconds: expect.any(Number) }]]);
});
