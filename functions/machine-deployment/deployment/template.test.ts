import { expect, it } from "vitest";
import { normalForm } from "./template.ts";

const value = (provider: unknown) => ({ spec: { providerSpec: { value: provider } } });

it.each([
  ["the hash label", { metadata: { labels: { "machine-template-hash": "1" } } }, {}, true],
  ["key order", value({ a: 1, b: 2 }), value({ b: 2, a: 1 }), true],
  ["nulls", { metadata: { creationTimestamp: null }, ...value({ a: { b: null } }) }, value({ a: {} }), true],
  ["empty values", { spec: { metadata: {}, taints: [], versions: { kubelet: "" } } }, {}, true],
  [
    "an empty value in a taint",
    { spec: { taints: [{ key: "a", value: "" }] } },
    { spec: { taints: [{ key: "a" }] } },
    true,
  ],
  ["an unknown key of spec", { spec: { colour: "red" } }, {}, true],
  ["an empty value for the provider", value({ disks: [] }), value({}), false],
  ["false", value({ spot: false }), value({}), false],
  ["the order of a list", value({ zones: [1, 2] }), value({ zones: [2, 1] }), false],
  ["an empty label", { metadata: { labels: { gpu: "" } } }, {}, false],
  ["an empty annotation of the Node", { spec: { metadata: { annotations: { a: "" } } } }, {}, false],
  ["a key named __proto__", value(JSON.parse('{"__proto__":1}')), value({}), false],
])("templates that differ in %s", (_, a, b, equal) => {
  expect(normalForm(a) === normalForm(b)).toBe(equal);
});
