import fc from "fast-check";
import { expect, it } from "vitest";
import { fieldSelector, matches, selectorText } from "../../shared/model/selectors.ts";
import { meetsFields, meetsLabels } from "./selectors.ts";

const key = fc.constantFrom("a", "example.com/b", "in");
const value = fc.constantFrom("", "x", "y");
const labels = fc.dictionary(key, value);
const requirement = fc.oneof(
  fc.record({ key, operator: fc.constantFrom("In", "NotIn"), values: fc.array(value, { minLength: 1 }) }),
  fc.record({ key, operator: fc.constantFrom("Exists", "DoesNotExist") }),
);
const objectWith = (metadata: object, spec?: object) => ({
  apiVersion: "v1",
  kind: "Thing",
  metadata: { name: "x", ...metadata },
  spec,
});

it("reads a label selector's text as the selector that it came from", () => {
  const selectors = fc.record({ matchLabels: labels, matchExpressions: fc.array(requirement, { maxLength: 2 }) });
  const property = fc.property(selectors, labels, (selector, labels) => {
    expect(meetsLabels(objectWith({ labels }), selectorText(selector))).toBe(matches(selector, labels));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it("compares a field with any text", () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom("a", ",", "=", "\\", "!") }), (tenant) => {
    const selector = `metadata.name=x,${fieldSelector("spec.tenant", tenant)}`;
    expect(meetsFields(objectWith({}, { tenant }), selector)).toBe(true);
    expect(meetsFields(objectWith({}, { tenant: `${tenant}a` }), selector)).toBe(false);
  });
  fc.assert(property, { seed: 1 });
});
