import fc from "fast-check";
import { expect, it } from "vitest";
import { countValues, ListParser } from "./json-stream.ts";

function parse(text: string, sizes: number[]) {
  const items = [];
  const parser = new ListParser((item) => items.push(item));
  const bytes = Buffer.from(text);
  for (let [at, n] = [0, 0]; at < bytes.length; n++) {
    const size = sizes[n % sizes.length];
    parser.write(bytes.subarray(at, at + size));
    at += size;
  }
  return { list: parser.end(), items };
}

it("gives what JSON.parse gives, wherever the chunks end", () => {
  const text = fc.string({ unit: fc.constantFrom(...'"\\{}[],aé💤\n') });
  const item = fc.record({ note: text, spec: fc.jsonValue() });
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const property = fc.property(fc.array(item), text, fc.boolean(), sizes, (items, token, isFirst, sizes) => {
    const metadata = { continue: token, nested: [{}] };
    const json = JSON.stringify(isFirst ? { items, metadata } : { metadata, items }, undefined, isFirst ? 1 : 0);
    expect(parse(json, sizes)).toEqual({ list: { metadata, items: [] }, items: JSON.parse(json).items });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it("takes null for a list's items", () => {
  expect(parse('{"items":null}', [3])).toEqual({ list: { items: null }, items: [] });
});

it("throws for a list that is cut short anywhere", () => {
  const json = '{"metadata":{},"items":[{"a":"b"},{"c":[1]}]}';
  for (let end = 0; end < json.length; end++) expect(() => parse(json.slice(0, end), [4])).toThrow(SyntaxError);
});

it("counts no bracket or comma that is in a string", () => {
  expect(countValues(Buffer.from('[{"a":"{[,\\",{"},[],1]'))).toEqual({ containers: 3, commas: 2 });
});
