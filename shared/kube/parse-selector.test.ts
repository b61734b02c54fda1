import { expect, it } from "vitest";
import { parseSelector } from "./parse-selector.ts";
import { selectorText } from "./selectors.ts";

it.each([
  ["", ""],
  ["  ", ""],
  ["a=b", "a in (b)"],
  ["example.com/a == b", "example.com/a in (b)"],
  ["a=", "a in ()"],
  ["a!=b,a!=c", "a notin (b),a notin (c)"],
  ["a in (b, c), d notin(e),f, ! g", "a in (b,c),d notin (e),f,!g"],
  ["in in (in)", "in in (in)"],
])("reads %j", (text, same) => {
  expect(selectorText(parseSelector(text))).toBe(same);
});

it.each([
  ["a=b,", '"" is not key=value'],
  ["a b", '"a b" is not key=value'],
  ["a>1", '"a>1" is not key=value'],
  ["a in b", '"a in b" is not key=value'],
  ["a in (b", '"a in (b" is not key=value'],
  ["!a=b", '"!a=b" is not key=value'],
  ["=b", '"=b" is not key=value'],
  ["a=(b,c)", '"(b" is not a label value'],
  ["a=b=c", '"b=c" is not a label value'],
  ["a/b/c", '"a/b/c" is not a label key'],
  ["a in (b c)", '"b c" is not a label value'],
])("refuses %j", (text, error) => {
  expect(() => parseSelector(text)).toThrow(error);
});
