import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { deepFreeze } from "../../test/support/data.ts";
import { CONVERSION_ANNOTATION } from "./conversion.ts";
import { NodeGroup } from "./group/api.ts";
import { aUnit } from "./testing/objects.ts";
import { NodeUnit } from "./unit/api.ts";

/** Map keys include the names of fields that are respelled. */
const word = fc.constantFrom("", "a", "setNode", "setnode", "nodeUnits", "readyunit", "constructor");
const plain = { noNullPrototype: true };

/** Any value that a schema allows. */
function valueFor(schema): fc.Arbitrary<unknown> {
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([name, field]) => [name, valueFor(field)]);
    return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [], ...plain });
  }
  if (schema.additionalProperties) return fc.dictionary(word, valueFor(schema.additionalProperties), plain);
  if (schema.items) return fc.array(valueFor(schema.items), { maxLength: 2 });
  return { integer: fc.nat(9), boolean: fc.boolean() }[schema.type] ?? word;
}

/** The paths that the API server would prune. */
function unknownFields(schema, value, path = ""): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => unknownFields(schema.items, item, path));
  if (!schema.properties) return [];
  return Object.entries(value).flatMap(([name, field]) =>
    schema.properties[name] ? unknownFields(schema.properties[name], field, `${path}.${name}`) : [`${path}.${name}`],
  );
}

describe.each([NodeUnit, NodeGroup])("$kind", ({ kind, crd }) => {
  const [older] = crd.older;
  it.each([
    { version: "v1alpha2", from: crd.schema, to: older.schema, there: older.fromStored, back: older.toStored },
    { version: "v1alpha1", from: older.schema, to: crd.schema, there: older.toStored, back: older.fromStored },
  ])("round-trips from $version, through fields that the other version has", ({ version, from, to, there, back }) => {
    const annotations = fc.dictionary(word, word, { minKeys: 1, ...plain });
    const metadata = fc.record({ name: word, annotations }, { requiredKeys: ["name"], ...plain });
    const property = fc.property(metadata, valueFor(from), (metadata, fields) => {
      const object = deepFreeze({ apiVersion: `site.superedge.io/${version}`, kind, metadata, ...fields });
      const converted = deepFreeze(there(object));
      const { apiVersion, kind: _kind, metadata: _metadata, ...convertedFields } = converted;

      expect(apiVersion).not.toBe(object.apiVersion);
      expect(unknownFields(to, convertedFields)).toEqual([]);
      expect(back(converted)).toEqual(object);
      expect(there(back(converted))).toEqual(converted);
    });
    fc.assert(property, { seed: 5, numRuns: 150 });
  });
});

it.each(["{", "null", '{"spec":[1]}', '{"spec":{"nodes":["n"]},"status":{"applied":["x"]}}'])(
  "takes nothing from the annotation %s",
  (text) => {
    const unit = { ...aUnit("east"), status: {} };
    const given = { ...unit, metadata: { name: "east", annotations: { [CONVERSION_ANNOTATION]: text } } };
    expect(NodeUnit.crd.older[0].toStored(given)).toEqual(unit);
  },
);
