import { expect, it } from "vitest";
import { pack, type Tree } from "./archive.ts";
import { openChart } from "./charts.ts";

const withSchema = (schema: string): Tree => new Map([["values.schema.json", Buffer.from(schema)]]);

it.each([
  ['{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/definitions/a"}', true],
  ['{"properties": {"$ref": {"type": "string"}}, "description": "say \\"$ref\\": \\"x\\""}', true],
  ['{"$ref": "https://other.example/schema.json"}', false],
  ['{"items": {"$ref"\r\n:"file:///schema.json"}}', false],
  ['{"$dynamicRef": "beside.json"}', false],
  ['{"\\u0024ref": "beside.json", "$ref": "#"}', false],
  ['{"$schema": "https://other.example/meta"}', false],
])("keeps the schema %s: %s", async (schema, isKept) => {
  const { tree, warnings } = await openChart(await pack(withSchema(schema)));

  expect([tree.has("values.schema.json"), warnings.length === 0]).toEqual([isKept, isKept]);
});

it("finds a schema in the archive of a subchart's subchart", async () => {
  const inner = withSchema('{"$ref": "beside.json"}');
  const { warnings } = await openChart(await pack(new Map([["charts/a/charts/b-1.tgz", inner]])));

  expect(warnings).toEqual([expect.stringContaining("charts/a/charts/b-1.tgz/values.schema.json")]);
});

it.each([
  ["a path that leaves the chart", new Map([["../../a", Buffer.from("")]]), "lies outside"],
  ["too many bytes", new Map([["zeros", Buffer.alloc(33 * 2 ** 20)]]), "larger than 32 MiB"],
])("refuses an archive with %s", async (_, tree, message) => {
  await expect(openChart(await pack(tree))).rejects.toThrow(message);
});
