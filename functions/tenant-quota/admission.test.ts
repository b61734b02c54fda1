import { expect, it, vi } from "vitest";
import { admissionRulesOf } from "../../shared/api/admission.ts";
import { contextOf } from "../../shared/reconcile/client.ts";
import { tenantQuota } from "./index.ts";
import { aBudget, aGrant, anEnvironment, aTenant, restored, settings } from "./testing/builders.ts";

const rule = admissionRulesOf(tenantQuota).find(({ kind }) => kind.kind === "Environment");
const status = { resourceQuotaName: "q" };

it.each([
  ["stores the default name on a create", undefined, "default"],
  ["stores no name that an update drops", "7", undefined],
])("%s", async (_, resourceVersion, name) => {
  const { spec } = await rule.mutate(anEnvironment("dev", 1, {}, { resourceVersion }), { settings });
  expect([spec.resourceQuotaName, spec.resourceQuota.pods]).toEqual([name, "5120"]);
});

it.each([
  ["allows an update that only drops the name in use", undefined, []],
  ["refuses a new name", "other", ['spec.project: "a b" is not a label value']],
])("for an invalid Environment, %s", async (_, name, errors) => {
  const named = (resourceQuotaName) => ({ ...anEnvironment("dev", 1, { project: "a b", resourceQuotaName }), status });
  expect(await rule.validate({ object: named(name), old: named("q") }, { settings })).toMatchObject({ errors });
});

it("stores no name on a restore, which finds the one in use", async () => {
  const object = restored(anEnvironment("dev", 1, {}, { resourceVersion: undefined }));
  expect((await rule.mutate(object, { settings })).spec.resourceQuotaName).toBeUndefined();
});

it.each([
  { name: "counts a small tenant's requests", granted: 20, living: 30, size: 1, lists: 1, left: [0] },
  { name: "admits what fits beside a large tenant's grants", granted: 21, living: 21, size: 9, lists: 0, left: [] },
  { name: "refuses what does not fit in a large tenant", granted: 21, living: 21, size: 10, lists: 1, left: [9] },
  { name: "admits what fits once outdated grants are left out", granted: 30, living: 29, size: 1, lists: 1, left: [] },
])("$name", async ({ granted, living, size, lists, left }) => {
  const others = Array.from({ length: 30 }, (_, i) => anEnvironment(`other-${i}`, 1));
  const grants = others.slice(0, granted).map((each) => aGrant(each, 1));
  const stored = { Tenant: aTenant(), TenantResourceQuota: aBudget(30, grants) };
  const read = { get: async ({ kind }) => stored[kind], list: vi.fn(async () => others.slice(0, living)) };

  const { errors } = await rule.validate({ object: anEnvironment("dev", size) }, contextOf({ read, settings }));

  expect(errors).toEqual(left.map((n) => `spec.resourceQuota.limits.cpu: need ${size}, tenant has ${n} left`));
  expect(read.list).toHaveBeenCalledTimes(lists);
});
