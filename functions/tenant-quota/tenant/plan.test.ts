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
const observed = (changes: object) => deepFreeze({ ...settled, environments: [], gateways: [], ...changes });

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
  const [{ body }] = plan(observed({ budget: budgetWith({}) })).writes;
  expect(body.map(({ path }) => path)).toEqual(["/metadata/labels", "/metadata/ownerReferences"]);
});

it("lists only namespaces that are claimed", () => {
  const environments = [anEnvironment("b", 1), { ...anEnvironment("a", 1), status: { namespace: "a" } }];
  expect(plan(observed({ environments })).status).toMatchObject({ environments: ["a", "b"], namespaces: ["a"] });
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
