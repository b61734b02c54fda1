import { matches } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { labelsOf } from "../environment/api.ts";
import {
  CLAIM_ANNOTATION,
  ENVIRONMENT_LABEL,
  MADE_AS_ANNOTATION,
  PLUGINS_LABEL,
  PROJECT_LABEL,
  TENANT_LABEL,
} from "../labels.ts";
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
import { MAX_WIDENINGS, POD_CIDRS } from "./api.ts";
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
    admitting: [],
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

it("admits no platform namespace that has a tenant", () => {
  const { namespaceSelector } = specFor().ingress[1].from[0];
  const namespaces = [{ [PLUGINS_LABEL]: "x" }, { [PLUGINS_LABEL]: "x", [TENANT_LABEL]: "other" }];
  expect(namespaces.map((labels) => matches(namespaceSelector, labels))).toEqual([true, false]);
});

describe("another NetworkPolicy", () => {
  const aPolicy = (spec: object, name = "db", namespace = "dev") =>
    stored("NetworkPolicy", name, { spec }, { namespace });
  const from = (...peers: object[]) => ({ ingress: [{ from: peers }] });
  const labelled = (matchLabels: object) => from({ namespaceSelector: { matchLabels } });
  const requiring = (key: string, operator: string, ...values: string[]) =>
    from({ namespaceSelector: { matchExpressions: [{ key, operator, values }] } });
  const block = (cidr: string, ...except: string[]) => from({ ipBlock: { cidr, except } });
  const NAME = "kubernetes.io/metadata.name";
  const prod = anEnvironment("prod", 1);
  const both = { environments: [dev, prod], namespaces: [dev, prod].map((each) => aNamespaceOf(each)) };
  const alone = { root: rootWith({ environmentNetworkPolicies: [{ name: "dev" }] }) };
  const open = { ingress: [{}] };

  it.each<[string, object, string?, object?]>([
    ["a rule with only ports", { ingress: [{ ports: [{ port: 5432 }] }] }, "every source"],
    ["an empty from", from(), "every source"],
    ["an empty selector", from({ namespaceSelector: {}, podSelector: { matchLabels: { a: "b" } } }), "every namespace"],
    ["another tenant", labelled({ [TENANT_LABEL]: "bank" }), `namespaces with ${TENANT_LABEL}=bank`],
    ["two tenants", requiring(TENANT_LABEL, "In", "acme", "bank"), `namespaces with ${TENANT_LABEL} in (acme,bank)`],
    ["any tenant", requiring(TENANT_LABEL, "Exists"), `namespaces with ${TENANT_LABEL}`],
    ["a project of any tenant", labelled({ [PROJECT_LABEL]: "shop" }), `namespaces with ${PROJECT_LABEL}=shop`],
    ["a foreign namespace", labelled({ [NAME]: "bank" }), `namespaces with ${NAME}=bank`],
    ["the plugins label alone", requiring(PLUGINS_LABEL, "Exists"), `namespaces with ${PLUGINS_LABEL}`],
    ["a sibling outside the boundary", labelled({ [NAME]: "prod" }), `namespaces with ${NAME}=prod`, alone],
    ["a wider boundary", labelled({ [TENANT_LABEL]: "acme" }), `namespaces with ${TENANT_LABEL}=acme`, alone],
    ["every address", block("0.0.0.0/0"), "Pod addresses in 0.0.0.0/0"],
    ["one Pod's address", block("10.1.0.255/32"), "Pod addresses in 10.1.0.255/32"],
    ["half of the Pods", block("10.0.0.0/8", "10.1.0.0/25"), "Pod addresses in 10.0.0.0/8"],
    ["IPv6 Pods", block("fd00::/8"), "Pod addresses in fd00::/8", { settingCIDRs: ["fd00:1::/64"] }],
    ["its own namespace", from({ podSelector: {} })],
    ["its own tenant", labelled({ [TENANT_LABEL]: "acme", team: "x" })],
    ["its tenant's namespaces by name", requiring(NAME, "In", "dev", "prod")],
    ["its tenant's Environment", labelled({ [ENVIRONMENT_LABEL]: "prod" })],
    ["what lull's own admits", specFor()],
    ["addresses next to the Pods'", block("10.1.1.0/24")],
    ["all but the Pods", block("0.0.0.0/0", "10.1.0.128/25", "10.1.0.0/25")],
    ["IPv6 where Pods have none", block("::/0")],
    ["IPv6 next to the Pods'", block("fd00:2::/64"), undefined, { settingCIDRs: ["fd00:1::/64"] }],
    ["a malformed block", block("pods/8")],
    ["ingress rules that are not in force", { ...open, policyTypes: ["Egress"] }],
  ])("judges %s", (_, spec, admits, changes) => {
    const result = planned({ ...both, admitting: [aPolicy(spec)], ...changes });

    expect(result.status.widenedBy).toEqual(admits && [{ namespace: "dev", name: "db", admits }]);
    expect(readyOf(result).status).toBe("True");
  });

  it("is not named in a namespace that is not isolated, and lull's own never is", () => {
    const admitting = [aPolicy(open, "db", "prod"), { ...ours[0], spec: open }];
    expect(planned({ ...both, ...alone, admitting }).status.widenedBy).toBeUndefined();
  });

  it("is counted but not listed beyond a bound", () => {
    const admitting = Array.from({ length: 300 }, (_, i) => aPolicy(open, `p${999 - i}`));
    const result = planned({ admitting });

    expect([result.status.wideningPolicies, result.status.widenedBy.length]).toEqual([300, MAX_WIDENINGS]);
    expect(readyOf(result).message).toMatch(/widen the isolation: dev\/p700, .* and \d+ more$/);
  });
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
