import { expect, it } from "vitest";
import { aBudget, aGrant, anEnvironment, aTenant, CPU } from "../../../functions/tenant-quota/testing/builders.ts";
import { bar, tenantsText } from "./report.ts";
import { usageOf } from "./usage.ts";

const conditions = [{ type: "Ready", status: "True", reason: "Ready" }];
const sized = (name: string, granted: string, status = {}) => ({
  ...anEnvironment(name, granted),
  status: { namespace: name, granted: { [CPU]: granted }, conditions, ...status },
});
const dev = sized("dev", "1", { used: { [CPU]: "1" } });
const waiting = [{ type: "Ready", status: "False", reason: "QuotaExceeded", message: "need\u001b[2J 9" }];
const prod = sized("prod", "2", { conditions: waiting });
const grants = [{ ...aGrant(dev, 1), overQuota: { [CPU]: "1500m" } }, aGrant(prod, 2)];
const objects = {
  tenant: { ...aTenant(), status: { environments: ["dev", "prod"], conditions } },
  budget: { ...aBudget(4), status: { grants, allocated: { [CPU]: "3" }, used: { [CPU]: "2" }, conditions } },
  environments: [{ environment: dev, quota: { status: { used: { [CPU]: "1500m" } } } }, { environment: prod }],
};
const textOf = (changes = {}, bars = false) =>
  tenantsText({ tenants: [usageOf({ ...objects, ...changes })], forbidden: [] }, { bars });

it("prints a row for the tenant and for each Environment, and then what is not Ready", () => {
  expect(textOf().split("\n")).toEqual([
    "TENANT   RESOURCE     ENVIRONMENT   BUDGET   GRANTED   USED    FREE",
    "acme     limits.cpu   (all)         4        3         1500m   500m",
    "acme     limits.cpu   dev           -        1         1500m   -",
    "acme     limits.cpu   prod          -        2         -       -",
    "",
    "Environment prod: QuotaExceeded: need [2J 9",
  ]);
});

it("adds bars and their legend for a terminal", () => {
  expect(textOf({}, true)).toMatch(/500m {3}█{7}▒{8}·{5}\n.*█ used/s);
});

it("takes the totals from the budget if an Environment could not be read", () => {
  const { granted, used } = usageOf({ ...objects, environments: [{ environment: dev }] });
  expect([granted[CPU], used[CPU]]).toEqual(["3", "2"]);
});

it("shows a tenant that has no budget yet", () => {
  expect(textOf({ tenant: aTenant(), budget: undefined, environments: [] })).toMatch(
    /^acme +- +\(all\)( +-){4}\n\nTenant acme: Pending/m,
  );
});

it.each([
  ["4", "2", "1", [5, 5, 10]],
  ["1Ti", "1Mi", "0", [0, 1, 19]],
  ["4", "4", "3999m", [19, 1, 0]],
  ["4", "0", "8", [20, 0, 0]],
  ["0", "0", "0", [0, 0, 20]],
  ["0", "1", "0", [0, 20, 0]],
])("draws a budget of %s with %s granted and %s used", (budget, granted, used, cells) => {
  expect(bar(budget, granted, used)).toBe(["█", "▒", "·"].map((mark, i) => mark.repeat(cells[i])).join(""));
});
