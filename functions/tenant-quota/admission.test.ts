import { expect, it } from "vitest";
import { admissionRulesOf } from "../../shared/api/admission.ts";
import { tenantQuota } from "./index.ts";
import { anEnvironment, restored, settings } from "./testing/builders.ts";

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
