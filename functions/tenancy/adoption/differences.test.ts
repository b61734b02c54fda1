import { expect, it } from "vitest";
import { differencesFrom } from "./differences.ts";

const filesOf = (files: Record<string, string>) =>
  new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
const files = { "templates/a.yaml": "a: 1\n", "motd.txt": "hello\n" };
const same = {
  description: { name: "web", version: "1.0" },
  defaults: { replicas: 1, db: { host: "db" } },
  values: { db: { password: "hunter2" } },
};
const helm = { ...same, defaults: { ...same.defaults, subchart: { port: 80 } }, files: filesOf(files), documents: [] };

it.each([
  ["nothing", {}, []],
  ["a default that is given again", { values: { ...same.values, replicas: 1, empty: {} } }, []],
  ["a version that YAML reads as a number", { description: { version: 1 } }, []],
  ["CRLF, a BOM and a further file", { tree: filesOf({ ...files, "motd.txt": "\uFEFFhello\r\n", "b.md": "" }) }, []],
  ["a version", { description: { version: "1.1.0" } }, ["the chart's version"]],
  ["a value that is left out", { values: {} }, ["the value db.password"]],
  ["a value of another type", { values: { ...same.values, replicas: "1" } }, ["the value replicas"]],
  ["a default that a null removes", { values: { ...same.values, replicas: null } }, ["the value replicas"]],
  ["an edited default", { defaults: { replicas: 2 } }, ["the value replicas"]],
  ["an edited file", { tree: filesOf({ ...files, "motd.txt": "bye" }) }, ["the file motd.txt"]],
  ["a new template", { tree: filesOf({ ...files, "templates/b.yaml": "" }) }, ["the file templates/b.yaml"]],
])("compares an entry that has changed %s", (_, change, differences) => {
  expect(differencesFrom(helm, { ...same, tree: filesOf(files), ...change })).toEqual(differences);
});
