import fc from "fast-check";
import { expect, it } from "vitest";
import { fieldSelector } from "../../../shared/kube/selectors.ts";
import { meetsFields } from "./selectors.ts";

const objectWith = (metadata: object, spec?: object) => ({
  apiVersion: "v1",
  kind: "Thing",
  metadata: { name: "x", ...metadata },
  spec,
});

it("compares a field with any text", () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom("a", ",", "=", "\\", "!") }), (tenant) => {
    const selector = `metadata.name=x,${fieldSelector("spec.tenant", tenant)}`;
    expect(meetsFields(objectWith({}, { tenant }), selector)).toBe(true);
    expect(meetsFields(objectWith({}, { tenant: `${tenant}a` }), selector)).toBe(false);
  });
  fc.assert(property, { seed: 1 });
});
