import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { parseObjects, readObjects, toYaml } from "./yaml.ts";

const page = (name: string, data: unknown = { text: "one\ntwo\n" }) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name },
  data,
});
const pages = [page("a"), page("b")];
const HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n";

it.each([
  { name: "several documents", text: toYaml(pages) },
  { name: "a BOM and CRLF", text: `\uFEFF${toYaml(pages).replaceAll("\n", "\r\n")}` },
  { name: "lines that end in CR", text: `# pages\n${toYaml(pages)}`.replaceAll("\n", "\r") },
  { name: "a key twice", text: `data: lost\n${toYaml(pages)}` },
  { name: "comments and empty documents", text: `# pages\n---\n---\n${toYaml(pages)}---\n# the end\n` },
  { name: "a List", text: toYaml([{ apiVersion: "v1", kind: "List", items: pages }]) },
  { name: "JSON with tabs", text: JSON.stringify({ kind: "ConfigMapList", items: pages }, null, "\t") },
])("reads a file with $name", ({ text }) => {
  const dir = mkdtempSync(join(tmpdir(), "lull-yaml-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "pages.yaml"), text);

  expect(readObjects(join(dir, "pages.yaml"))).toEqual(pages);
});

it.each([
  ["on", true],
  ["No", false],
  ["0644", 420],
  ["1e3", 1000],
  [".5", 0.5],
  ["{ <<: { a: 1 }, b: 2 }", { a: 1, b: 2 }],
  ...["2030-01-01", "2030-01-01T00:00:00Z", "12:30", "1:2.5", ".", "e3", "100m"].map((text) => [text, text]),
])("reads %s as kubectl does", (text, value) => {
  expect(parseObjects(`${HEAD}data: ${text}`, "f")[0]?.data).toEqual(value);
});

it("lets any number of entries share an anchor", () => {
  const [{ data }] = parseObjects(`${HEAD}std: &std [{ a: 1 }]\ndata: [${Array(500).fill("{ charts: *std }")}]`, "f");
  expect(data).toEqual(Array(500).fill({ charts: [{ a: 1 }] }));
});

it("keeps __proto__ as a key", () => {
  expect(Object.keys(parseObjects(`${HEAD}data: { __proto__: x }`, "f")[0]?.data)).toEqual(["__proto__"]);
});

it.each([
  ["just text", "f: document 1 is not a Kubernetes object"],
  [`${HEAD}---\nkind: Pod`, "f: document 2 needs apiVersion, as text"],
  [HEAD.replace("name: a", "name: 7"), "f: document 1 needs metadata.name, as text"],
  ["kind: List\nitems: [{ apiVersion: v1 }]", "f: document 1, item 1 needs kind, as text"],
  [`${HEAD}data: *nowhere`, "f: document 1: Unresolved alias"],
  [`${HEAD}a: &a [*a]`, "f: document 1: it is over 32 MiB"],
  [
    `${HEAD}a0: &a0 x\n${[1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => `a${n}: &a${n} [${Array(9).fill(`*a${n - 1}`)}]\n`).join("")}`,
    "f: document 1: it is over 32 MiB",
  ],
])("says where %j is wrong", (text, message) => {
  expect(() => parseObjects(text, "f")).toThrow(message);
});

it("does not quote the line at fault, which may hold a Secret", () => {
  expect(() => parseObjects(`${HEAD}data: { password: "hunter2 }`, "f")).toThrow(/^f: (?!.*hunter2).* line 4/s);
});

it("writes text that YAML 1.1 would misread in quotes, and no aliases", () => {
  const shared = { a: "on" };

  expect(toYaml([{ x: shared, y: shared, z: undefined }])).toBe('x:\n  a: "on"\n"y":\n  a: "on"\n');
});

it("reads back any text that it wrote", () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: fc.constantFrom(..."01.:e_-yn~#\n") }));
  const property = fc.property(fc.array(text), (data) => {
    expect(parseObjects(toYaml([page("a", data)]), "f")).toEqual([page("a", data)]);
  });
  fc.assert(property, { seed: 1 });
});
