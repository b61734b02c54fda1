import { expect, it } from "vitest";
import { Ledger } from "../budget/ledger.ts";
import { resourcesOf } from "../resources.ts";
import { aBudget, aGrant, anEnvironment, aQuota, CPU, now } from "../testing/builders.ts";
import { awaitSuccessor, reportUse, shareOf } from "./quota.ts";

const [dev, other] = [anEnvironment("dev", 7), anEnvironment("other", 0)];
const over = (size: number) => ({ overQuota: { [CPU]: String(size) } });
const LINGERS = "(use is still above the quota in Environment other)";

it.each([
  [[aGrant(dev, 0), aGrant(other, 5)], "5 left"],
  [[aGrant(dev, 3), aGrant(other, 5)], "5 left, including the 3 that this Environment holds"],
  [[aGrant(dev, 0), { ...aGrant(other, 5), ...over(5) }], `5 left ${LINGERS}`],
  [[aGrant(dev, 0), { ...aGrant(other, 0), ...over(6) }], `4 left ${LINGERS}`],
  [[{ ...aGrant(dev, 0), ...over(2) }, aGrant(other, 5)], "5 left"],
])("says why an increase waits, case %#", (grants, text) => {
  const { condition } = shareOf(dev, new Ledger(aBudget(10, grants)), resourcesOf({}));
  expect(condition.message).toBe(`limits.cpu: need 7, tenant has ${text}`);
});

it.each([
  ["keeps the former ResourceQuota until the new one is enforced", {}, "AwaitingGrant"],
  ["lets it go then", aQuota(dev, 0).status, undefined],
])("%s", (_, status, reason) => {
  const quota = aQuota(dev, 7);
  const metadata = { ...quota.metadata, name: "old", annotations: { "lull.dev/made-as": "dev/old" } };
  expect(
    awaitSuccessor(dev, [
      { ...quota, metadata },
      { ...aQuota(dev, 0), status },
    ])?.reason,
  ).toBe(reason);
});

it.each([
  { name: "reports a change of use", used: "2", reported: "2" },
  { name: "puts one off soon after a write", used: "2", age: 10, reported: "1", wakeIn: 20 },
  { name: "adds it to a change of the grant", used: "2", age: 10, granted: "8", reported: "2" },
  { name: "sets no alarm while use is steady", used: "1000m", age: 10, reported: "1" },
  { name: "keeps the last use while none is counted", reported: "1" },
])("$name", ({ used, age = 30, granted = "7", reported, wakeIn }) => {
  const after = (seconds: number) => new Date(now.getTime() + seconds * 1000);
  const status = { granted: { [CPU]: "7" }, used: { [CPU]: "1" }, lastUpdateTime: after(-age).toISOString() };
  const quota = { ...aQuota(dev, 7), status: { used: used && { [CPU]: used } } };

  expect(reportUse({ ...dev, status }, [quota], { [CPU]: granted }, now)).toEqual({
    used: { [CPU]: reported },
    wakeAt: wakeIn && after(wakeIn),
  });
});
