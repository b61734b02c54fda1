import fc from "fast-check";
import { expect, it } from "vitest";
import { completeStatus } from "../../../shared/reconcile/status.ts";
import { deepFreeze } from "../../../test/support/data.ts";
import { resourcesOf } from "../resources.ts";
import {
  aBudget,
  aGrant,
  anEnvironment,
  aQuota,
  aTenant,
  CPU,
  ctx,
  deleted,
  now,
  paused,
  readyOf,
  refsOf,
  restored,
  roundOf,
} from "../testing/builders.ts";
import { budgetRoot } from "./index.ts";
import { plan } from "./plan.ts";

const planned = (root, holders, tenant = aTenant(), reservations = []) =>
  plan(deepFreeze({ root, tenant, holders, reservations }), ctx);
const sizesIn = ({ status }) => status.grants.map(({ resources }) => Number(resources[CPU]));

interface Row {
  asks: number | string;
  grant?: number;
  enforces?: number;
  stamp?: number;
  /** This is the quota's `status.used`. Null leaves the key out. */
  uses?: number | null;
  /** This is the quota's `status.hard`, where that lags behind. Null leaves the whole status out. */
  inForce?: number | null;
  /** This is the use that the stored grant records. */
  overQuota?: number;
  spec?: object;
  metadata?: object;
}

/** A budget and its holders, whose Environments are at generation 2 and whose grants are of generation 1. */
function world(hard: number, rows: Row[]) {
  const holders = rows.map(({ asks, enforces, stamp, uses = 0, inForce = enforces, spec, metadata }, i) => {
    const environment = anEnvironment(`e${i}`, asks, spec, { generation: 2, ...metadata });
    const status = inForce === null ? {} : { hard: { [CPU]: inForce }, used: uses === null ? {} : { [CPU]: uses } };
    return { environment, quotas: enforces === undefined ? [] : [{ ...aQuota(environment, enforces, stamp), status }] };
  });
  const grants = rows.flatMap(({ grant, overQuota }, i) =>
    grant === undefined
      ? []
      : { ...aGrant(holders[i].environment, grant, 1), ...(overQuota && { overQuota: { [CPU]: overQuota } }) },
  );
  return [aBudget(hard, grants), holders] as const;
}

const fresh = (asks: number | string, more = {}): Row => ({ asks, enforces: 0, ...more });
const settled = (size: number, more = {}): Row => ({ asks: size, grant: size, enforces: size, ...more });
const born = (day: number) => ({ metadata: { creationTimestamp: `2029-01-0${day}T00:00:00Z` } });
const withMemory = (size: number) => ({ spec: { resourceQuota: { [CPU]: size, "limits.memory": "1Gi" } } });

it.each<[string, Row[], number[], string?]>([
  ["grants all that fit at once", [fresh(6), fresh(5), fresh(4)], [6, 0, 4]],
  ["serves the oldest first", [fresh(6, born(2)), fresh(6, born(1))], [0, 6]],
  ["grants nothing before there is a ResourceQuota", [{ asks: 1 }], []],
  ["keeps a grant whose ResourceQuota was deleted", [{ asks: 2, grant: 6 }], [6]],
  ["keeps what is held when a rise does not fit", [settled(6, { asks: 8 }), settled(4)], [6, 4]],
  ["grants no rise if another key's does not fit", [fresh(1, withMemory(1))], [0]],
  ["lowers one key though another's rise does not fit", [settled(6, { enforces: 1, ...withMemory(1) })], [1]],
  ["hands on what is seen to be given up", [settled(6, { asks: 8 }), settled(2, { grant: 4 })], [8, 2]],
  ["does not lower while the quota is high", [settled(6, { asks: 2 })], [6]],
  ["does not lower under an old stamp", [settled(2, { grant: 6, stamp: 1 })], [6]],
  ["does not follow a quota that was raised by hand", [settled(2, { enforces: 9 })], [2]],
  ["takes enforced quotas as grants", [fresh(6, { enforces: 6 }), fresh(6, { enforces: 6 })], [6, 6], "Overcommitted"],
  ["lets no newcomer in ahead of a takeover", [fresh(6), fresh(6, { enforces: 6 })], [0, 6]],
  ["raises nothing for a paused Environment", [fresh(1, { metadata: paused })], [0]],
  ["raises nothing for one that is being deleted", [fresh(1, { metadata: deleted })], [0]],
  ["lets an invalid one keep its grant, and block no other", [settled(3, { asks: "1e999" }), fresh(7)], [3, 7]],
  ["keeps a share that is still in use", [settled(0, { grant: 8, uses: 8 }), fresh(8)], [8, 0]],
  ["frees a share as its use falls", [settled(0, { grant: 8, uses: 3, overQuota: 8 }), fresh(7)], [3, 7]],
  ["frees no more than the request leaves", [settled(4, { grant: 8, uses: 1 }), fresh(7)], [4, 0]],
  ["waits until the lower limit is enforced", [settled(0, { grant: 8, inForce: 8 }), fresh(8)], [8, 0]],
  ["waits until a new ResourceQuota has a status", [settled(0, { grant: 8, inForce: null }), fresh(8)], [8, 0]],
  ["waits until the key is counted", [settled(0, { grant: 8, uses: null }), fresh(8)], [8, 0]],
  [
    "gives back what is still in use, ahead of an older one",
    [fresh(8, born(1)), { ...born(2), asks: 8, grant: 8, enforces: 0, uses: 8 }],
    [0, 8],
  ],
  ["counts use that was never granted", [settled(0, { uses: 8 }), fresh(3), fresh(2)], [0, 0, 2]],
  ["does not count an Environment's use against itself", [fresh(9, { uses: 8 })], [9]],
  ["does not turn use into a grant", [fresh(8, { uses: 8 }), settled(4)], [0, 4], "Overcommitted"],
  ["remembers use while the ResourceQuota is gone", [{ asks: 0, grant: 0, overQuota: 8 }, fresh(3)], [0, 0]],
  ["remembers use until it is counted again", [settled(0, { inForce: null, overQuota: 8 }), fresh(3)], [0, 0]],
  ["forgets use that has ended", [settled(0, { overQuota: 8 }), fresh(10)], [0, 10]],
  ["keeps the share of one that is being deleted", [{ asks: 0, grant: 8, metadata: deleted }, fresh(3)], [8, 0]],
])("%s", (_, rows, sizes, reason = "Ready") => {
  const result = planned(...world(10, rows));

  expect(sizesIn(result)).toEqual(sizes);
  expect(result.status.grants.every(({ generation }) => generation === 2)).toBe(true);
  expect(readyOf(result).reason).toBe(reason);
});

it.each<[Row[], string]>([
  [[settled(0, { uses: 6 }), settled(6, { uses: 6 })], "limits.cpu: 12 in use, budget is 10"],
  [[settled(0, { uses: 6 }), settled(6)], "limits.cpu: 12 granted or in use, budget is 10"],
  [[settled(12, { uses: 3 })], "limits.cpu: 12 granted, budget is 10"],
  [[settled(12, { uses: 11 })], "limits.cpu: 12 granted, budget is 10, 11 in use"],
])("is not Ready with %j", (rows, message) => {
  expect(readyOf(planned(...world(10, rows)))).toMatchObject({ status: "False", reason: "Overcommitted", message });
});

it("records use in a grant only while it is above the quota", () => {
  const { grants } = planned(...world(10, [settled(4, { uses: 4 }), settled(1, { grant: 4, uses: 3 })])).status;
  expect(grants.map(({ overQuota }) => overQuota)).toEqual([undefined, { [CPU]: "3" }]);
});

it.each([
  ["once during a rename", "e0", "3"],
  ["in both namespaces during a move", "former", "6"],
])("counts use %s", (_, namespace, used) => {
  const [root, [{ environment, quotas }]] = world(10, [settled(4, { uses: 3 })]);
  const second = { ...quotas[0], metadata: { ...quotas[0].metadata, name: "old", namespace } };
  expect(planned(root, [{ environment, quotas: [...quotas, second] }]).status.used[CPU]).toBe(used);
});

it("frees a key that Kubernetes cannot count", () => {
  const key = "count/widgets.example.com";
  const environment = anEnvironment("dev", 0, { resourceQuota: { [key]: 1 } });
  const grant = { ...aGrant(environment, 0), resources: { [key]: "5" } };
  const root = { ...aBudget(0, [grant]), spec: { hard: { [key]: 5 } } };
  const quota = aQuota(environment, 0, 1, { [key]: "1" });
  const quotas = [{ ...quota, status: { ...quota.status, used: { [CPU]: "0" } } }];

  expect(planned(root, [{ environment, quotas }]).status.grants[0].resources[key]).toBe("1");
});

it("rounds a request up to 1m, as the API server will", () => {
  const { grants } = planned(...world(10, [fresh("1u"), fresh("9999.5m")])).status;
  expect(grants.map(({ resources }) => resources[CPU])).toEqual(["1m", "0"]);
});

it("drops the grant of an earlier Environment of the same name", () => {
  const environment = anEnvironment("dev", 10);
  const root = aBudget(10, [{ ...aGrant(environment, 10), uid: "earlier" }]);

  expect(planned(root, [{ environment, quotas: [aQuota(environment, 0)] }]).status.grants).toEqual([
    aGrant(environment, 10),
  ]);
});

it("raises nothing for a Tenant that is being deleted", () => {
  const result = planned(...world(10, [fresh(1)]), aTenant(deleted));
  expect([sizesIn(result), readyOf(result).reason]).toEqual([[0], "TenantNotFound"]);
});

it("keeps the grants while its own spec is invalid", async () => {
  const [{ status }, holders] = world(10, [settled(4)]);
  const result = await roundOf(budgetRoot, { root: aBudget("-1", status.grants), tenant: aTenant(), holders });
  expect([result.status.grants, readyOf(result).reason]).toEqual([status.grants, "InvalidSpec"]);
});

it.each(["limit.cpus", "__proto__", "constructor"])("reports the key %s, and grants as if it were not there", (key) => {
  const [budget, holders] = world(10, [fresh(4)]);
  const result = planned({ ...budget, spec: { hard: { [CPU]: 10, [key]: 1 } } }, holders);

  const message = `spec.hard: "${key}" is not a quota key that Kubernetes knows`;
  expect(result.status.grants).toEqual([aGrant(holders[0].environment, 4)]);
  expect([readyOf(result), refsOf(result)]).toMatchObject([
    { reason: "InvalidSpec", stalled: true, message },
    { message },
  ]);
});

it("never counts limits.storage", () => {
  const environment = anEnvironment("dev", 0, { resourceQuota: { [CPU]: 1, "limits.storage": "9" } });
  const root = { ...aBudget(0), spec: { hard: { [CPU]: 1, "limits.storage": "1" } } };

  const result = planned(root, [{ environment, quotas: [aQuota(environment, 0)] }]);
  expect([result.status.grants, readyOf(result).reason]).toEqual([[aGrant(environment, 1)], "Ready"]);
});

it("names a missing Tenant", () => {
  expect(refsOf(planned(aBudget(1), [], null)).message).toBe("metadata.name: Tenant acme does not exist");
});

it.each([
  ["keeps a reserved share from a newcomer", 6, 1, [0, 6]],
  ["grants what a reservation leaves", 4, 1, [6, 4]],
  ["is not overcommitted by a reservation", 11, 1, [0, 11]],
  ["frees a reservation when time is up", 6, 0, [6]],
])("%s", (_, size, msLeft, sizes) => {
  const until = new Date(now.getTime() + msLeft);
  const reservation = { environment: "late", uid: "former", resources: resourcesOf({ [CPU]: size }), until };
  const result = planned(...world(10, [fresh(6)]), aTenant(), [reservation]);

  expect([sizesIn(result), readyOf(result).reason, result.wakeAt]).toEqual([
    sizes,
    "Ready",
    msLeft ? until : undefined,
  ]);
});

it.each([
  ["grants a restored Environment what it had, and not what it was waiting for", 1, 2],
  ["grants it what a new spec asks for", 2, 6],
])("%s", (_, generation, size) => {
  const { metadata, ...fields } = restored(anEnvironment("dev", 6));
  const environment = { ...fields, metadata: { ...metadata, generation } };
  expect(sizesIn(planned(aBudget(10), [{ environment, quotas: [aQuota(environment, 2, 5)] }]))).toEqual([size]);
});

const size = fc.nat(8);
const rows = fc.array(
  fc.record(
    { asks: size, grant: size, enforces: size, stamp: fc.constantFrom(1, 2), uses: size, inForce: size },
    { requiredKeys: ["asks"] },
  ),
  { maxLength: 6 },
);

it("never raises a grant above what the others leave, nor lowers a grant below what is enforced, asked or used", () => {
  const safe = fc.property(fc.nat(20), rows, (hard, rows) => {
    const holding = rows.filter(({ grant, enforces }) => (grant ?? enforces) !== undefined);
    const before = holding.map(({ grant, enforces }) => grant ?? enforces);
    const after = sizesIn(planned(...world(hard, rows)));

    const taken = holding.map(({ enforces, uses = 0 }, i) => Math.max(after[i], enforces === undefined ? 0 : uses));

    for (const [i, size] of after.entries())
      if (size > before[i]) expect(taken.with(i, size).reduce((a, b) => a + b)).toBeLessThanOrEqual(hard);
    for (const [i, { asks, enforces = Number.POSITIVE_INFINITY, uses = 0, inForce = 0 }] of holding.entries())
      expect(after[i]).toBeGreaterThanOrEqual(Math.min(before[i], Math.max(asks, enforces, uses, inForce)));
  });
  fc.assert(safe, { seed: 4, numRuns: 300 });
});

it("changes nothing in a second pass, not even lastUpdateTime", () => {
  const steady = fc.property(fc.nat(20), rows, (hard, rows) => {
    const [root, holders] = world(hard, rows);
    const once = { ...root, status: completeStatus(budgetRoot, root, planned(root, holders), ctx).status };
    const later = { ...ctx, now: new Date(now.getTime() + 60_000) };

    expect(once.status.lastUpdateTime).toBe("2030-01-01T12:00:00Z");
    expect(completeStatus(budgetRoot, once, planned(once, holders), later).status).toEqual(once.status);
  });
  fc.assert(steady, { seed: 4, numRuns: 100 });
});
