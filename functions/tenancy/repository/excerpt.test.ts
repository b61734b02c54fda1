import { dump, load } from "js-yaml";
import { describe, expect, it } from "vitest";
import { excerptsOf } from "./excerpt.ts";

const entry = (name: string, version: string) => ({
  description: 'A "chart" with } and ] and \\\n- a list\nweb:',
  dependencies: [{ name: "web", version: "9.9.9" }],
  urls: [`${name}-${version}.tgz`],
  version,
});
const entries = Object.fromEntries(
  ["a-web", "web", "web-b"].map((name) => [name, ["1.2.30", "v1.2.3", "1.0.0"].map((each) => entry(name, each))]),
);
const index = { apiVersion: "v1", entries, generated: "today" };

describe.each([
  ["as helm writes it", dump(index, { noArrayIndent: true })],
  ["with deeper indents", dump(index, { indent: 4 })],
  ["with a BOM, CRLF and a comment", `\uFEFF# note\n---\n${dump(index)}`.replaceAll("\n", "\r\n")],
  ["that ends with the chart", dump({ entries: { web: entries.web.slice(0, 2) } }).trimEnd()],
  ["in JSON", JSON.stringify(index)],
  ["in indented JSON", JSON.stringify(index, undefined, 2)],
])("an index %s", (_, text) => {
  it.each([1, 7, 65_536])("gives only the wanted entry, in chunks of %i bytes", async (size) => {
    const bytes = Buffer.from(text);
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
      bytes.subarray(i * size, (i + 1) * size),
    );
    const [excerpt] = await excerptsOf(chunks, "web", "1.2.3");

    expect(load(excerpt)).toEqual({ entries: { web: [entry("web", "v1.2.3")] } });
  });
});

it("gives the whole of a small index in another style", async () => {
  const excerpts = await excerptsOf([Buffer.from(dump(index, { flowLevel: 1 }))], "web", "1.2.3");

  expect(excerpts.map((each) => load(each))).toEqual([index]);
});
