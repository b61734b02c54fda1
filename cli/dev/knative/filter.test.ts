import { expect, it } from "vitest";
import { compileCesql, compileTrigger } from "./filter.ts";

const event = { kind: "Pod", namespace: "", name: "web-1" };
const [yes, no] = [{ exact: { kind: "Pod" } }, { exact: { kind: "Node" } }];
const NOTHING = { attributes: { type: "none" } };

it.each([
  { name: "no filter at all", spec: {}, passes: true },
  { name: "`filter` alone", spec: { filter: NOTHING }, passes: false },
  { name: "`filters` over `filter`", spec: { filter: NOTHING, filters: [yes] }, passes: true },
  { name: "an empty `filters`", spec: { filters: [] }, passes: true },
  { name: "an empty `any`", spec: { filters: [{ any: [] }] }, passes: true },
  { name: "`exact` with an empty value", spec: { filters: [{ exact: { name: "" } }] }, passes: true },
  { name: "`exact` on a missing attribute", spec: { filters: [{ exact: { other: "x" } }] }, passes: false },
  { name: "several filters, of which one fails", spec: { filters: [yes, no] }, passes: false },
  { name: "`any`", spec: { filters: [{ any: [no, yes] }] }, passes: true },
  { name: "`all`", spec: { filters: [{ all: [yes, no] }] }, passes: false },
  { name: "`not`", spec: { filters: [{ not: no }] }, passes: true },
  { name: "both ends", spec: { filters: [{ prefix: { name: "web" } }, { suffix: { name: "-1" } }] }, passes: true },
  { name: "the wrong end", spec: { filters: [{ prefix: { name: "-1" } }] }, passes: false },
])("$name passes: $passes", ({ spec, passes }) => {
  expect(compileTrigger({ spec })(event)).toBe(passes);
});

it.each([
  ["kind IN ('Node', 'Pod')", true],
  ["kind NOT IN ('Node', 'Pod')", false],
  ["namespace NOT IN ('a')", true],
  ["missing NOT IN ('a')", false],
  ["name = 'a OR b'", false],
  ["(kind = 'Node' AND name = 'x') OR name = 'web-1'", true],
  // AND binds no tighter than OR.
  ["kind = 'Node' AND name = 'x' OR name = 'web-1'", false],
])("%s is %s", (cesql, passes) => {
  expect(compileCesql(cesql)(event)).toBe(passes);
});

it.each(["", "kind IN ()", "(kind = 'Pod'", "kind = Pod", "kind = 'Pod' kind", "kind LIKE 'P%'"])(
  "refuses to guess at %j",
  (cesql) => {
    expect(() => compileCesql(cesql)).toThrow("cannot read CESQL");
  },
);
