import { expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { TENANT_LABEL } from "../labels.ts";
import {
  anEnvironment,
  aTenant,
  ctx,
  deleted,
  outline,
  ownedBy,
  readyOf,
  roundOf,
  stored,
} from "../testing/builders.ts";
import { tenantRoot } from "./index.ts";
import { finalize, plan } from "./plan.ts";

const root = aTenant();
const ours = { labels: { [TENANT_LABEL]: "acme" }, ...ownedBy(root) };
const budgetWith = (metadata: object) => stored("TenantResourceQuota", "acme", {}, metadata);
const settled = { root, budget: budgetWith(ours), isolation: stored("TenantNetworkPolicy", "acme", {}, ours) };
const observed = (changes: object) =>
  deepFreeze({ ...settled, environments: [], gateways: [], grants: [], graceMs: 0, ...changes });

it.each([
  ["writes nothing once settled", {}, [], "Ready"],
  ["makes a missing budget", { budget: undefined }, ["create TenantResourceQuota acme"], "Ready"],
  ["leaves another owner's", { budget: budgetWith(ownedBy(aTenant({ uid: "earlier" }))) }, [], "Conflict"],
  ["waits for one that is going", { budget: budgetWith(deleted) }, [], "Ready"],
  ["refuses a name that fits no label", { root: aTenant({ name: "a".repeat(64) }) }, [], "InvalidSpec"],
])("%s", async (_, changes, writes, reason) => {
  const result = await roundOf(tenantRoot, observed(changes));
  expect([outline(result.writes), readyOf(result).reason]).toEqual([writes, reason]);
});

it.each([
  [403, "WriteRefused"],
  [422, "InvalidSpec"],
])("reports a write that is refused with %i as %s", async (code, reason) => {
  const result = await roundOf(tenantRoot, observed({}), [{ outcome: "refused", code, message: "denied" }]);
  expect(readyOf(result)).toMatchObject({ status: "False", reason, message: "denied" });
});

it.each([
  ['TenantResourceQuota "acme" is invalid: spec', true],
  ["is forbidden: ValidatingAdmissionPolicy 'p' denied request", false],
])("after the 422 %j, is stalled: %s", async (message, isStalled) => {
  const { status } = await roundOf(tenantRoot, observed({}), [{ outcome: "refused", code: 422, message }]);
  expect(status.conditions.some(({ type }) => type === "Stalled")).toBe(isStalled);
});

it("adopts a budget without touching its spec", () => {
  const [{ body }] = plan(observed({ budget: budgetWith({}) }), ctx).writes;
  expect(body.map(({ path }) => path)).toEqual(["/metadata/labels", "/metadata/ownerReferences"]);
});

const since = (reason: string, lastTransitionTime: string) => ({
  ...root,
  status: {
    conditions: [{ type: "Ready", status: reason === "Ready" ? "True" : "False", reason, lastTransitionTime }],
  },
});

it.each([
  ["a new Tenant", root, [], "2030-01-01T12:00:10.000Z"],
  ["a Tenant that has just lost it", since("Ready", "2020-01-01T00:00:00Z"), [], "2030-01-01T12:00:10.000Z"],
  ["a Tenant that has waited 4 s", since("AwaitingObjects", "2030-01-01T11:59:56Z"), [], "2030-01-01T12:00:06.000Z"],
  ["one that has waited 10 s", since("AwaitingObjects", "2030-01-01T11:59:50Z"), ["create TenantNetworkPolicy acme"]],
])("gives the author of %s time to apply the policy", (_, root, writes, wakeAt = undefined) => {
  const result = plan(observed({ root, isolation: undefined, graceMs: 10_000 }), ctx);
  expect([outline(result.writes), result.wakeAt?.toISOString()]).toEqual([writes, wakeAt]);
  expect(readyOf(result).reason).toBe(wakeAt ? "AwaitingObjects" : "Ready");
  for (const { body } of result.writes) expect(body.spec).toBeUndefined();
});

it("gives up the spec fields that an earlier lull owned, and no one else's", () => {
  const fieldsV1 = { "f:metadata": {}, "f:spec": { "f:hard": {} } };
  const managedFields = ["helm", "lull-tenant-quota"].map((manager) => ({ manager, fieldsV1 }));
  expect(plan(observed({ budget: budgetWith({ ...ours, managedFields }) }), ctx).writes).toMatchObject([
    { body: [{ op: "remove", path: "/metadata/managedFields/1/fieldsV1/f:spec" }] },
  ]);
});

it("names no kind in a role without naming its objects", () => {
  const grants = [{ field: "admin" }, { field: "members" }];
  const rules = plan(observed({ grants }), ctx).writes.flatMap(({ body }) => body.rules ?? []);
  expect(rules.filter(({ resourceNames }) => !resourceNames?.length)).toEqual([
    { apiGroups: ["gems.kubegems.io"], resources: ["environments"], verbs: ["create", "self-serve"] },
  ]);
});

it("lists only namespaces that are claimed", () => {
  const environments = [anEnvironment("b", 1), { ...anEnvironment("a", 1), status: { namespace: "a" } }];
  expect(plan(observed({ environments }), ctx).status).toMatchObject({ environments: ["a", "b"], namespaces: ["a"] });
});

it.each([
  ["deletes an Environment", { environments: [anEnvironment("a", 1)] }, ["delete Environment a"], false, false],
  ["waits for it", { environments: [anEnvironment("a", 1, {}, deleted)] }, [], false, false],
  ["waits for a gateway by an alarm", { gateways: [stored("TenantGateway", "g", {}, deleted)] }, [], true, false],
  ["lets go once all have gone", {}, [], false, true],
])("on deletion, %s", (_, changes, writes, wakes, finalized) => {
  const result = finalize(observed(changes), ctx);
  expect([outline(result.writes), result.wakeAt !== undefined, result.finalized]).toEqual([writes, wakes, finalized]);
});
