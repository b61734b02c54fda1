import { expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { labelsOf } from "../environment/api.ts";
import { CLAIM_ANNOTATION, MADE_AS_ANNOTATION } from "../labels.ts";
import {
  aNamespaceOf,
  anEnvironment,
  aTenant,
  ctx,
  deleted,
  orphaned,
  outline,
  ownedBy,
  readyOf,
  restored,
  roundOf,
  stored,
} from "../testing/builders.ts";
import { POD_CIDRS } from "./api.ts";
import { isolationRoot } from "./index.ts";
import { plan } from "./plan.ts";

const rootWith = (spec: object) => stored("TenantNetworkPolicy", "acme", { spec });
const root = rootWith({ tenantIsolated: true });
const dev = anEnvironment("dev", 1);
const observed = (changes = {}) =>
  deepFreeze({
    root,
    tenant: aTenant(),
    environments: [dev],
    namespaces: [aNamespaceOf(dev)],
    nodes: [{ podCIDRs: ["10.1.0.0/24"] }],
    policies: [],
    renamed: [],
    settingCIDRs: [],
    ...changes,
  });
const planned = (changes = {}) => plan(observed(changes), ctx);
const specFor = (changes = {}) => planned(changes).writes[0].body.spec;
const policyWith = (metadata: object) =>
  stored("NetworkPolicy", "default", { spec: specFor() }, { namespace: "dev", ...metadata });
const ours = [
  policyWith({ labels: labelsOf(dev), annotations: { [MADE_AS_ANNOTATION]: "dev/default" }, ...ownedBy(root) }),
];
const copied = [policyWith({ annotations: { [MADE_AS_ANNOTATION]: "prod/default" }, ...ownedBy(root) })];
const off = rootWith({ tenantIsolated: false });
const mistyped = rootWith({ tenantIsolated: false, environmentNetworkPolicies: [{ name: "dve" }] });
const settled = [{ ...dev, status: { namespace: "dev" } }];
const [CREATE, PATCH, DELETE] = ["create", "patch", "delete"].map((op) => [`${op} NetworkPolicy dev/default`]);

it.each([
  ["isolates a claimed namespace", {}, CREATE, "Ready"],
  ["writes nothing once settled", { policies: ours }, [], "Ready"],
  ["follows the pod CIDRs", { policies: ours, nodes: [] }, PATCH, "NoPodCIDRs"],
  ["adopts KubeGems' policy", { policies: [policyWith({ labels: labelsOf(dev) })] }, PATCH, "Ready"],
  ["leaves a foreign one", { policies: [policyWith({})] }, [], "Conflict"],
  [
    "skips a namespace that another claims",
    { namespaces: [aNamespaceOf(dev, { [CLAIM_ANNOTATION]: "x" })] },
    [],
    "Ready",
  ],
  ["makes none in a namespace that is going", { namespaces: [aNamespaceOf(dev, {}, deleted)] }, [], "Ready"],
  ["keeps one there", { policies: ours, namespaces: [aNamespaceOf(dev, {}, deleted)] }, [], "Ready"],
  ["removes one that is not wanted", { policies: ours, root: off }, DELETE, "Ready"],
  ["removes one whose Environment has gone", { policies: ours, environments: [] }, DELETE, "Ready"],
  ["keeps one when tenantIsolated is dropped", { policies: ours, root: rootWith({}) }, [], "IsolationKept"],
  ["keeps one while a name matches nothing", { policies: ours, root: mistyped }, [], "IsolationKept"],
  [
    "keeps one whose claim mark was removed",
    { policies: ours, environments: settled, namespaces: [stored("Namespace", "dev")] },
    [],
    "Ready",
  ],
  [
    "keeps one whose claim mark was overwritten",
    { policies: ours, environments: settled, namespaces: [aNamespaceOf(dev, { [CLAIM_ANNOTATION]: "x" })] },
    [],
    "Ready",
  ],
  ["makes none for an Environment that is being restored", { environments: [restored(dev)] }, [], "Restoring"],
  ["takes a restored one back", { environments: [restored(dev)], policies: ours.map(orphaned) }, PATCH, "Ready"],
  ["goes on keeping a restored one", { policies: ours.map(orphaned), root: rootWith({}) }, PATCH, "IsolationKept"],
  ["detaches a copy", { policies: copied, root: off }, PATCH, "Ready"],
  ["removes none for an invalid spec", { policies: ours, root: rootWith({ tenant: "x" }) }, [], "InvalidSpec"],
  ["makes none without a Tenant", { tenant: undefined }, [], "TenantNotFound"],
])("%s", async (_, changes, writes, reason) => {
  const result = await roundOf(isolationRoot, observed(changes));
  expect([outline(result.writes), readyOf(result).reason]).toEqual([writes, reason]);
});

it.each([
  [{ tenantIsolated: true }, ["acme"]],
  [{ projectNetworkPolicies: [{ name: "shop" }] }, ["acme", "shop"]],
  [{ environmentNetworkPolicies: [{ name: "dev" }] }, ["acme", "dev"]],
  [
    { projectNetworkPolicies: [{ name: "shop" }], environmentNetworkPolicies: [{ name: "dev" }] },
    ["acme", "shop", "dev"],
  ],
])("under %j admits only namespaces labelled %j", (spec, labelValues) => {
  const { matchExpressions } = specFor({ root: rootWith(spec) }).ingress[2].from[0].namespaceSelector;
  expect(matchExpressions.flatMap(({ values }) => values)).toEqual(labelValues);
});

it("does not widen a policy while a name matches nothing, and names it", () => {
  const listing = (name: string) => rootWith({ tenantIsolated: true, environmentNetworkPolicies: [{ name }] });
  const policies = [{ ...ours[0], spec: specFor({ root: listing("dev") }) }];

  const { writes, status } = planned({ root: listing("dve"), policies });

  expect(writes).toEqual([]);
  expect(status.conditions[1]).toMatchObject({
    type: "ResolvedRefs",
    status: "False",
    message: 'spec.environmentNetworkPolicies[0].name: "dve" is not an Environment of this tenant',
  });
});

it.each([
  ["a dropped field", rootWith({}), true],
  ["a name, which may come to match", mistyped, undefined],
])("when %s keeps a policy, says whether only the spec can help", (_, root, stalled) => {
  expect(readyOf(planned({ root, policies: ours })).stalled).toBe(stalled);
});

it("joins the setting's CIDRs with the Nodes'", () => {
  const settingCIDRs = POD_CIDRS.parse("10.1.0.0/24, fd00::/48, 10.0.0.0/16");
  expect(specFor({ settingCIDRs }).ingress[0].from).toEqual([
    { ipBlock: { cidr: "0.0.0.0/0", except: ["10.0.0.0/16", "10.1.0.0/24"] } },
    { ipBlock: { cidr: "::/0", except: ["fd00::/48"] } },
  ]);
});

it.each(["10.0.0.0", "10.0.0.0/33", "0.0.0.0/0", "pods/8", "fe80::1%eth0/64"])("refuses %s as a setting", (text) => {
  expect(() => POD_CIDRS.parse(text)).toThrow("is not a CIDR");
});

it.each([
  ["2030-01-01T11:56:00Z", new Date("2030-01-01T12:00:10Z")],
  ["2030-01-01T11:55:00Z", undefined],
])("for a Node of %s with no CIDR, wakes at %s", (created, wakeAt) => {
  expect(planned({ nodes: [{ created, podCIDRs: [] }] }).wakeAt).toEqual(wakeAt);
});
