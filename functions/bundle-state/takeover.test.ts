import { expect, it } from "vitest";
import { conditionOf, notReady, Settings } from "../../shared/index.ts";
import { deepFreeze } from "../../test/support/data.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";
import { aBundle } from "./testing/builders.ts";

const issued = { certificate: "Y2VydA==" };
const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "{}" };
const csrStatuses = [{ metadata: { name: "till", annotations }, spec: { request: null }, status: issued }, {}];
const kept = {
  apiVersion: "certificates.k8s.io/v1",
  kind: "CertificateSigningRequest",
  metadata: { name: "till" },
  status: issued,
};

it.each([
  { name: "keeps the CSRs that the monitor left", isHeld: true },
  { name: "goes on keeping them", status: { readyCount: 0, conditions: [notReady("TakeoverHeld", "")] }, isHeld: true },
  { name: "drops them once that is accepted", annotations: { "lull.dev/takeover": "accept" } },
  { name: "lists them afresh where it may", settings: { BUNDLE_CSR_NAMESPACES: "demo" } },
  { name: "drops those that lull listed under an earlier setting", status: { readyCount: 1 } },
])("$name", async ({ status, annotations, settings = {}, isHeld }) => {
  const root = { ...aBundle("shop", {}, { namespace: "demo", annotations }), status: { csrStatuses, ...status } };
  const observed = await observe(deepFreeze(root), {
    read: { list: async () => [] },
    settings: new Settings(settings),
  });
  const planned = plan(observed, { now: new Date() });

  expect(planned.status).toMatchObject({ resourceCount: 0 });
  expect(planned.status.csrStatuses).toEqual(isHeld ? [kept] : []);
  expect(conditionOf(planned, "Ready")).toMatchObject(
    isHeld
      ? { reason: "TakeoverHeld", message: expect.stringMatching(/till .* demo to the setting BUNDLE_CSR_NAMESPACES/) }
      : { reason: "NoMembers" },
  );
});
