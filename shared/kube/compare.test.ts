import { expect, it } from "vitest";
import { fieldText, firstLack } from "./compare.ts";

it.each([
  { name: "added defaults", asked: { a: { b: 1 } }, stored: { a: { b: 1, c: 2 }, d: 3 } },
  { name: "dropped empty values", asked: { a: "", b: 0, c: false, d: null, e: {}, f: [] }, stored: {} },
  { name: "a filled empty value", asked: { clusterIP: "" }, stored: { clusterIP: "10.0.0.1" } },
  { name: "a rewritten quantity", asked: { cpu: 0.5, memory: "1024Mi" }, stored: { cpu: "500m", memory: "1Gi" } },
  { name: "a rewritten duration", asked: { duration: "2160h" }, stored: { duration: "2160h0m0s" } },
  { name: "base64 in lines", asked: { key: "YWJj\nZGVm\n" }, stored: { key: "YWJjZGVm" } },
  { name: "an injected item", asked: [{ name: "app" }], stored: [{ name: "proxy" }, { name: "app", image: "a" }] },
  {
    name: "a capped quantity",
    asked: { "limits.cpu": "1" },
    stored: { "limits.cpu": "500m" },
    lacks: '["limits.cpu"]',
  },
  { name: "a pruned map", asked: { status: { applied: { a: "b" } } }, stored: {}, lacks: "status.applied.a" },
  { name: "an inherited key", asked: { constructor: "x" }, stored: {}, lacks: "constructor" },
  { name: "a lost item", asked: { args: ["a", "b"] }, stored: { args: ["a"] }, lacks: "args[1]" },
  {
    name: "a changed item behind an injected one",
    asked: { containers: [{ name: "app", image: "a" }] },
    stored: { containers: [{ name: "proxy" }, { name: "app", image: "mirror/a" }] },
    lacks: "containers[1].image",
  },
])("judges $name", ({ asked, stored, lacks }) => {
  const path = firstLack(asked, stored);
  expect(path && fieldText(path)).toBe(lacks);
});
