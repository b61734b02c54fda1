import { expect, it } from "vitest";
import { create } from "../shared/api/writes.ts";
import { ready } from "../shared/kube/conditions.ts";
import { ConfigMap } from "../shared/kube/kinds.ts";
import { checkRow, stored } from "./plan-table.ts";

const page = stored(ConfigMap, { metadata: { name: "page" }, data: { text: "a" } });
const write = create(ConfigMap, page);
const planned = { writes: [write], status: { conditions: [ready("")] } };
const row = { name: "", observed: { page }, writes: ["create ConfigMap/default/page"], reason: "Ready" };

it("takes a write whole or in short", () => {
  for (const writes of [row.writes, [write]]) expect(() => checkRow(() => planned, { ...row, writes })).not.toThrow();
});

it.each([
  { name: "an extra write", plan: () => ({ ...planned, writes: [write, write] }) },
  { name: "a missing write", plan: () => ({ ...planned, writes: [] }) },
  { name: "another body", plan: () => planned, writes: [create(ConfigMap, { ...page, data: {} })] },
  { name: "another reason", plan: () => planned, reason: "Progressing" },
  { name: "an alarm", plan: () => ({ ...planned, wakeAt: new Date() }) },
  { name: "an Event", plan: () => ({ ...planned, events: [{ type: "Normal", reason: "A", message: "" }] }) },
  { name: "an end of the clean-up", plan: () => ({ ...planned, finalized: true }) },
  { name: "a change to what was observed", plan: ({ page }) => Object.assign(page.data, { text: "b" }) && planned },
])("fails a plan with $name", ({ plan, ...expected }) => {
  expect(() => checkRow(plan, { ...row, ...expected })).toThrow();
});

it("fails a plan that changes something inside a frozen object", () => {
  const observed = Object.freeze({ names: ["a"] });
  const plan = ({ names }) => names.push("b") && planned;
  expect(() => checkRow(plan, { ...row, observed })).toThrow("not extensible");
});
