import { notReady } from "lull";
import { ConfigMap, conditionOf, matches, nameOf, sameKind } from "lull/kinds";
import { Settings } from "lull/schema";
import { expect, it } from "vitest";
import { planRound } from "../../shared/reconcile/round.ts";
import { deepFreeze } from "../../test/support/data.ts";
import { bundleState } from "./index.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";
import { aBundle, aConfigMap, SHOP } from "./testing/builders.ts";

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
  const root = {
    ...aBundle("shop", {}, { namespace: "demo", annotations }),
    status: { resourceCount: 0, csrStatuses, ...status },
  };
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

const tier = (operator: string, values?: string[]) => [{ key: "tier", operator, values }];
const THEIRS = { ready: false, resourceCount: 0 };

it.each([
  {
    name: "keeps the members that matchExpressions would drop",
    members: ["a", "b"],
    reason: "TakeoverHeld",
    says: "ConfigMap b",
  },
  {
    name: "runs with malformed matchExpressions",
    expressions: tier("In"),
    members: ["a", "b"],
    reason: "TakeoverHeld",
    says: "In needs",
  },
  {
    name: "holds nothing if they drop no member",
    expressions: tier("NotIn", ["x"]),
    members: ["a", "b"],
    reason: "AllReady",
  },
  {
    name: "follows them once that is accepted",
    annotations: { "lull.dev/takeover": "accept" },
    members: ["a"],
    reason: "AllReady",
  },
  { name: "follows them in a new bundle", status: { observedGeneration: -1 }, members: ["a"], reason: "AllReady" },
])("$name", async ({ expressions = tier("Exists"), status = THEIRS, annotations, members, reason, says = "" }) => {
  const all = [aConfigMap("a", { labels: { ...SHOP, tier: "web" } }), aConfigMap("b")];
  const list = async (kind, { labels }, pick) =>
    sameKind(kind, ConfigMap) ? all.filter(({ metadata }) => matches(labels, metadata.labels)).map(pick) : [];
  const ctx = { read: { list }, settings: new Settings({}), now: () => new Date(), results: [] };
  const root = { ...aBundle("shop", { matchLabels: SHOP, matchExpressions: expressions }, { annotations }), status };
  const first = await planRound(bundleState.roots[0], deepFreeze(root), ctx);

  expect(first.status.configMapStatuses.map(nameOf)).toEqual(members);
  expect(conditionOf(first, "Ready")).toMatchObject({ reason, message: expect.stringContaining(says) });
  expect((await planRound(bundleState.roots[0], { ...root, status: first.status }, ctx)).status).toEqual(first.status);
});
