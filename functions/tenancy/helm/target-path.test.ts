import { expect, it } from "vitest";
import { isTargetPath, withText } from "./target-path.ts";

it.each([
  ["a.c", { a: { b: 1, c: "x,y" }, list: [{ k: 1 }] }],
  ["a\\.b", { a: { b: 1 }, "a.b": "x,y", list: [{ k: 1 }] }],
  ["list[0].v", { a: { b: 1 }, list: [{ k: 1, v: "x,y" }] }],
  ["list[2]", { a: { b: 1 }, list: [{ k: 1 }, null, "x,y"] }],
  ["__proto__.a", JSON.parse('{"a": {"b": 1}, "list": [{"k": 1}], "__proto__": {"a": "x,y"}}')],
])("sets %s", (path, expected) => {
  expect(isTargetPath(path)).toBe(true);
  expect(JSON.parse(JSON.stringify(withText({ a: { b: 1 }, list: [{ k: 1 }] }, path, "x,y")))).toEqual(expected);
});

it.each(["a..b", ".a", "a.", "[0]", "a[x]", "a[99999999]", "a\\"])("refuses the path %s", (path) => {
  expect(isTargetPath(path)).toBe(false);
});
