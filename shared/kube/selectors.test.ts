import { describe, expect, it } from "vitest";
import { dataJson } from "../../test/support/data.ts";
import { fieldSelector, isEmptySelector, matches, selectorText, validateSelector } from "./selectors.ts";

const { labels, valid, invalid } = dataJson("bundle-state/selectors.json");
const expression = (key: string, operator: string, values?: string[]) => ({
  matchExpressions: [{ key, operator, values }],
});

describe("the vectors", () => {
  it.each(valid)("$query", ({ selector, query, matches: names }) => {
    expect(validateSelector(selector, "selector")).toEqual([]);
    expect(selectorText(selector)).toBe(query);
    expect(Object.keys(labels).filter((name) => matches(selector, labels[name]))).toEqual(names);
  });

  it.each(invalid)("%j is invalid", (selector) => {
    expect(validateSelector(selector, "selector")).toEqual([expect.stringMatching(/^selector\.match/)]);
  });
});

it.each([
  [{ matchLabels: { "": "x" } }, 's.matchLabels: "" is not a label key'],
  [{ matchLabels: { "Example.com/a": "x" } }, 's.matchLabels: "Example.com/a" is not a label key'],
  [{ matchLabels: { a: "x\n" } }, 's.matchLabels: "x\\n" is not a label value'],
  [JSON.parse('{"matchLabels": {"__proto__": "x"}}'), 's.matchLabels: "__proto__" is not a label key'],
  [expression("a", "In", ["x),b in (y"]), 's.matchExpressions[0]: "x),b in (y" is not a label value'],
  [expression("a", "NotIn", []), "s.matchExpressions[0].values: NotIn needs at least one value"],
  [expression("a", "DoesNotExist", ["x"]), "s.matchExpressions[0].values: DoesNotExist takes no values"],
  [expression("a", "Gt", ["1"]), 's.matchExpressions[0].operator: "Gt" is not In, NotIn, Exists or DoesNotExist'],
])("names the fault of %j", (selector, fault) => {
  expect(validateSelector(selector, "s")).toEqual([fault]);
});

it("allows 4,096 characters and no more", () => {
  const values = Array.from({ length: 818 }, (_, i) => String(1000 + i));
  const [longest, tooLong] = [expression("a", "In", values), expression("ab", "In", values)];

  expect(selectorText(longest)).toHaveLength(4096);
  expect(validateSelector(longest, "s")).toEqual([]);
  expect(validateSelector(tooLong, "s")).toEqual(["s: is longer than 4096 characters"]);
});

it("writes a repeated value once, since the API server cannot read two empty ones at the end", () => {
  expect(selectorText(expression("a", "In", ["x", "", ""]))).toBe("a in (x,)");
});

it("does not take what every object inherits for a label", () => {
  expect(matches(expression("constructor", "Exists"), {})).toBe(false);
  expect(matches(expression("constructor", "DoesNotExist"), {})).toBe(true);
  expect(matches(expression("constructor", "Exists"), { constructor: "" })).toBe(true);
});

it("matches an object with no labels at all only by what it lacks", () => {
  const selectors = [{}, expression("a", "NotIn", ["x"]), expression("a", "In", [""]), { matchLabels: { a: "" } }];

  expect(selectors.map((each) => matches(each, undefined))).toEqual([true, true, false, false]);
});

it("knows an empty selector in any spelling", () => {
  const selectors = [{}, { matchLabels: {}, matchExpressions: [] }, expression("a", "Exists")];

  expect(selectors.map(isEmptySelector)).toEqual([true, true, false]);
});

it("keeps a field's value one value", () => {
  expect(fieldSelector("spec.nodeName", "a,b=c\\")).toBe("spec.nodeName=a\\,b\\=c\\\\");
});
