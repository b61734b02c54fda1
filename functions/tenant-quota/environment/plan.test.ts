import { describe, expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { Ledger, requestOf } from "../budget/ledger.ts";
import { CLAIM_ANNOTATION, DELETABLE_ANNOTATION, MADE_AS_ANNOTATION, PLUGINS_LABEL } from "../labels.ts";
import { toList } from "../resources.ts";
import {
  aBudget,
  aGrant,
  aNamespaceOf,
  anEnvironment,
  aQuota,
  aTenant,
  CPU,
  ctx,
  deleted,
  orphaned,
  outline,
  ownedBy,
  paused,
  readyOf,
  refsOf,
  restored,
  roundOf,
  stored,
} from "../testing/builders.ts";
import { labelsOf, specOf } from "./api.ts";
import { withNameInUse } from "./children.ts";
import { isClaimedBy } from "./claim.ts";
import { environmentRoot } from "./index.ts";
import { plan } from "./plan.ts";
import { finalize } from "./release.ts";
import { validateEnvironment } from "./validate.ts";
import { wouldChange } from "./watches.ts";

const root = anEnvironment("dev", 4, {}, { generation: 2 });
const other = anEnvironment("other", 8);
const quotaOf = (size: number | string, stamp?: number) => aQuota(root, size, stamp, toList(requestOf(root)));
const inDev = (kind: string, fields: object, metadata = {}) =>
  stored(kind, "default", fields, { namespace: "dev", ...metadata });
const limits = inDev(
  "LimitRange",
  { spec: { limits: specOf(root).limitRange } },
  { labels: labelsOf(root), annotations: { [MADE_AS_ANNOTATION]: "dev/default" }, ...ownedBy(root) },
);
const empty = { quotas: [], limitRanges: [] };
const upstream = stored("Namespace", "dev", {}, ownedBy(root));

/** A settled Environment, but for `changes`. */
function observed(changes = {}) {
  const world = {
    root,
    outdated: false,
    tenant: aTenant(),
    budget: aBudget(10, [aGrant(root, 4)]),
    namespace: aNamespaceOf(root),
    quotas: [quotaOf(4)],
    limitRanges: [limits],
    copies: [],
    policies: [],
    accounts: [],
    protectedNames: [],
    isTenantCrdTerminating: false,
    ...changes,
  };
  return deepFreeze({ claimed: [world.namespace].filter((each) => each && isClaimedBy(each, root)), ...world });
}

it.each([
  ["writes nothing once settled", {}, [], "Ready"],
  ["compares quantities by value", { quotas: [quotaOf("4000m")] }, [], "Ready"],
  ["makes nothing without a Tenant", { tenant: undefined, namespace: undefined }, [], "TenantNotFound"],
  ["makes nothing without a budget", { budget: undefined, namespace: undefined }, [], "TenantNotFound"],
  [
    "makes a missing namespace",
    { namespace: undefined, ...empty, budget: aBudget(10) },
    ["create Namespace dev", "create ResourceQuota dev/default", "create LimitRange dev/default"],
    "AwaitingGrant",
  ],
  ["adopts a free one", { namespace: stored("Namespace", "dev"), ...empty }, ["patch Namespace dev"], "Claiming"],
  ["leaves another's", { namespace: stored("Namespace", "dev"), rival: other }, [], "NamespaceConflict"],
  ["waits for one that is going", { namespace: aNamespaceOf(root, {}, deleted) }, [], "NamespaceTerminating"],
  [
    "leaves one of the platform",
    { namespace: stored("Namespace", "dev", {}, { labels: { [PLUGINS_LABEL]: "" } }) },
    [],
    "NamespaceProtected",
  ],
  [
    "disowns a namespace though no Tenant exists",
    { namespace: upstream, tenant: undefined },
    ["patch Namespace dev"],
    "Claiming",
  ],
  [
    "fills a claimed one",
    { ...empty, budget: aBudget(10) },
    ["create ResourceQuota dev/default", "create LimitRange dev/default"],
    "AwaitingGrant",
  ],
  ["leaves a foreign ResourceQuota", { quotas: [inDev("ResourceQuota", {})] }, [], "Conflict"],
  [
    "enforces its quota beside a foreign LimitRange",
    { quotas: [quotaOf(9)], limitRanges: [inDev("LimitRange", {})] },
    ["patch ResourceQuota dev/default"],
    "Conflict",
  ],
  [
    "keeps its namespace while the new one is protected",
    {
      root: { ...root, spec: { ...root.spec, namespace: "default" } },
      namespace: undefined,
      claimed: [aNamespaceOf(root)],
    },
    [],
    "NamespaceProtected",
  ],
])("%s", (_, changes, writes, reason) => {
  const result = plan(observed(changes), ctx);
  expect([outline(result.writes), readyOf(result).reason]).toEqual([writes, reason]);
});

describe("a ResourceQuota under another name", () => {
  const named = (name: string, madeAs?: string) => {
    const quota = quotaOf(4);
    return {
      ...quota,
      metadata: { ...quota.metadata, name, annotations: madeAs ? { [MADE_AS_ANNOTATION]: madeAs } : {} },
    };
  };
  const recorded = { ...root, status: { resourceQuotaName: "old" } };
  const renamed = { ...recorded, spec: { ...root.spec, resourceQuotaName: "default" } };
  const [DELETE, PATCH] = ["delete", "patch"].map((op) => `${op} ResourceQuota dev/old`);

  it.each([
    ["goes if it is the former child", { quotas: [quotaOf(4), named("old", "dev/old")] }, [DELETE]],
    ["goes if only the status knows it", { root: renamed, quotas: [quotaOf(4), named("old")] }, [DELETE]],
    [
      "is annotated before its successor is made",
      { quotas: [named("old")] },
      [PATCH, "create ResourceQuota dev/default"],
    ],
    ["is detached if it is a copy", { quotas: [quotaOf(4), named("old", "dev/default")] }, [PATCH]],
    ["is detached if it is a copy with no annotation", { quotas: [quotaOf(4), named("old")] }, [PATCH]],
  ])("%s", (_, changes, writes) => {
    expect(outline(plan(observed(changes), ctx).writes)).toEqual(writes);
  });

  it("stays the child when its name is dropped from the spec", () => {
    expect(specOf(recorded).resourceQuotaName).toBe("old");
  });

  it("is deleted with the new name as the reason", () => {
    const { writes } = plan(observed({ quotas: [quotaOf(4), named("old", "dev/old")] }), ctx);
    expect(writes).toMatchObject([{ reason: "spec.resourceQuotaName is now default" }]);
  });
});

it("starts over if the Environment changed during the reads", () => {
  expect(plan(observed({ outdated: true, quotas: [quotaOf(0)] }), ctx)).toEqual({ writes: [], more: true });
});

it("disowns a namespace of KubeGems even if its spec is invalid", async () => {
  const invalid = { ...root, spec: { ...root.spec, project: "a b" } };
  const result = await roundOf(environmentRoot, observed({ root: invalid, namespace: upstream }));
  expect([outline(result.writes), readyOf(result).reason]).toEqual([["patch Namespace dev"], "InvalidSpec"]);
});

it("creates a ResourceQuota with only the counted keys once a create was refused", () => {
  const [write] = plan(observed({ quotas: [] }), ctx).writes;
  const results = [{ outcome: "refused", write: { ...write, kind: { ...write.kind } } }];
  const [{ body }] = plan(observed({ quotas: [] }), { ...ctx, results }).writes;
  expect(body.spec.hard).toEqual({ [CPU]: "0", "limits.memory": "0", "requests.storage": "0" });
});

it("creates a ResourceQuota at 0, even with a grant", () => {
  const { writes } = plan(observed({ quotas: [] }), ctx);
  expect(writes).toMatchObject([{ op: "create", body: { spec: { hard: { [CPU]: "0", pods: "5120" } } } }]);
});

it("does not inherit permission to delete from an Environment that is gone", () => {
  const namespace = aNamespaceOf(root, { [CLAIM_ANNOTATION]: "earlier", [DELETABLE_ANNOTATION]: "true" });
  const [{ body }] = plan(observed({ namespace }), ctx).writes;
  expect(body.metadata.annotations).toEqual({ [CLAIM_ANNOTATION]: root.metadata.uid, [DELETABLE_ANNOTATION]: null });
});

it("names a missing Tenant and budget", () => {
  expect(refsOf(plan(observed({ tenant: undefined, budget: undefined }), ctx)).message).toBe(
    "spec.tenant: Tenant acme does not exist; spec.tenant: TenantResourceQuota acme does not exist",
  );
});

it("repairs its Namespace, ResourceQuota and LimitRange in a sequence each", () => {
  const namespace = aNamespaceOf(root, {}, { labels: {} });
  const { writes } = plan(observed({ namespace, quotas: [quotaOf(9)], limitRanges: [{ ...limits, spec: {} }] }), ctx);
  expect(new Set(writes.map(({ sequence }) => sequence)).size).toBe(3);
});

it("shows what is in force while a write to its ResourceQuota is held, and goes on wanting that write", () => {
  const capped = observed({ quotas: [quotaOf("500m")] });
  const { writes } = plan(capped, ctx);
  const result = plan(capped, { ...ctx, results: [{ outcome: "refused", write: writes[0], fight: {} }] });
  expect([result.writes, result.status.granted[CPU]]).toEqual([writes, "500m"]);
});

describe("a restored Environment", () => {
  const back = restored(root);
  const former = aNamespaceOf(root, { [CLAIM_ANNOTATION]: "former", [DELETABLE_ANNOTATION]: "true" });
  const isolationOf = (spec: object) => stored("TenantNetworkPolicy", "acme", { spec });
  const isolated = { isolation: isolationOf({ tenantIsolated: true }) };
  const planned = (changes = {}) => {
    const world = { root: back, budget: aBudget(10), isolation: isolationOf({}), quotas: [quotaOf(4, 1)] };
    return roundOf({ ...environmentRoot, finalizer: undefined }, observed({ ...world, ...changes }));
  };
  const orphans = { quotas: [orphaned(quotaOf(4, 5))], limitRanges: [orphaned(limits)] };
  const copy = orphaned({ ...limits, metadata: { ...limits.metadata, annotations: { [MADE_AS_ANNOTATION]: "a/b" } } });

  it.each([
    ["waits for its namespace", { namespace: undefined, ...empty }, [], "Restoring"],
    ["waits for its ResourceQuota", { quotas: [] }, [], "Restoring"],
    ["takes its children back", orphans, ["patch ResourceQuota dev/default", "patch LimitRange dev/default"], "Ready"],
    ["does not take a copy for its child", { limitRanges: [copy] }, [], "Conflict"],
    ["waits for its TenantNetworkPolicy", { isolation: undefined }, [], "Restoring"],
    ["waits for its NetworkPolicy", isolated, [], "Restoring"],
    ["is Ready once that is back", { ...isolated, policies: [inDev("NetworkPolicy", {})] }, [], "Ready"],
    ["leaves another's namespace", { namespace: aNamespaceOf(root, { [CLAIM_ANNOTATION]: "x" }) }, [], "Restoring"],
    ["waits for an increase that it had not got", { quotas: [quotaOf(1, 1)] }, [], "AwaitingGrant"],
  ])("%s", async (_, changes, writes, reason) => {
    const result = await planned(changes);
    expect([outline(result.writes), readyOf(result).reason]).toEqual([writes, reason]);
  });

  it("changes only the uid in its claim, even before its Tenant is back", async () => {
    const { writes } = await planned({ namespace: former, claimed: [former], tenant: undefined, ...empty });
    expect(writes.map(({ body }) => body)).toEqual([
      { metadata: { annotations: { [CLAIM_ANNOTATION]: root.metadata.uid } } },
    ]);
  });

  it("changes no spec of a child", async () => {
    const { writes } = await planned(orphans);
    expect(writes.flatMap(({ body }) => body).filter(({ path }) => !path.startsWith("/metadata/"))).toEqual([]);
  });

  it.each([
    ["dev/q", "q"],
    ["dev/other", "default"],
  ])("with an orphan q that was made as %s, names its ResourceQuota %s", (madeAs, name) => {
    const quota = inDev(
      "ResourceQuota",
      {},
      { name: "q", labels: labelsOf(root), annotations: { [MADE_AS_ANNOTATION]: madeAs } },
    );
    expect(specOf(withNameInUse(back, [quota], "resourceQuotaName")).resourceQuotaName).toBe(name);
  });
});

describe("the quota of an Environment that asks for 4", () => {
  it.each([
    ["rises to a present grant", 0, aBudget(10, [aGrant(root, 4)]), "4", "Ready"],
    ["does not rise under an older grant", 1, aBudget(10, [aGrant(root, 4, 1)]), "1", "AwaitingGrant"],
    ["falls without waiting for the ledger", 8, aBudget(10, [aGrant(root, 8, 1)]), "4", "Ready"],
    ["falls back to a smaller grant", 9, aBudget(10, [aGrant(root, 2), aGrant(other, 8)]), "2", "QuotaExceeded"],
    ["stays as enforced before any grant", 4, aBudget(0), "4", "Ready"],
    ["does not rise under a paused budget", 1, aBudget(10, [aGrant(root, 1)], paused), "1", "QuotaExceeded"],
  ])("%s", (_, enforced, budget, size, reason) => {
    const result = plan(observed({ budget, quotas: [quotaOf(enforced, 1)] }), ctx);
    const written = result.writes[0].body.find(({ path }) => path === "/spec")?.value.hard[CPU] ?? String(enforced);

    expect([written, result.status.granted[CPU], readyOf(result).reason]).toEqual([size, size, reason]);
    expect(wouldChange({ ...root, status: result.status }, new Ledger(budget))).toBe(false);
  });

  it("is looked at again only if the ledger now says something else", () => {
    const ledgerWith = (othersSize: number) => aBudget(10, [aGrant(root, 0), aGrant(other, othersSize)]);
    const { status } = plan(observed({ budget: ledgerWith(8), quotas: [quotaOf(0)] }), ctx);

    expect(status.conditions[0].message).toBe("limits.cpu: need 4, tenant has 2 left");
    expect([8, 7].map((size) => wouldChange({ ...root, status }, new Ledger(ledgerWith(size))))).toEqual([false, true]);
  });
});

it.each([
  ["a, b,,a", undefined, [{ imagePullSecrets: [{ name: "a" }, { name: "b" }] }]],
  ["", [{ name: "a" }], [{ imagePullSecrets: [] }]],
  ["a", [{ name: "a" }], []],
])("sets pull secrets from %j", (list, imagePullSecrets, bodies) => {
  const annotations = { "application.kubegems.io/imagePullSecrets-default": list };
  const changes = {
    root: { ...root, metadata: { ...root.metadata, annotations } },
    accounts: [inDev("ServiceAccount", { imagePullSecrets })],
  };
  expect(plan(observed(changes), ctx).writes.map(({ body }) => body)).toEqual(bodies);
});

describe("deletion with delNamespace", () => {
  const leaving = anEnvironment("dev", 4, { deletePolicy: "delNamespace" }, deleted);
  const deletable = aNamespaceOf(root, { [DELETABLE_ANNOTATION]: "true" });
  const released = ["delete ResourceQuota dev/default", "delete LimitRange dev/default", "patch Namespace dev"];

  it.each([
    ["deletes a namespace that may go", { namespace: deletable }, ["delete Namespace dev"]],
    ["waits for it", { namespace: aNamespaceOf(root, { [DELETABLE_ANNOTATION]: "true" }, deleted) }, []],
    ["keeps one that did not opt in", {}, released],
    ["keeps one that has become protected", { namespace: deletable, protectedNames: ["dev"] }, released],
    ["keeps one while the Tenant CRD goes", { namespace: deletable, isTenantCrdTerminating: true }, released],
    ["first disowns one of KubeGems", { namespace: upstream }, ["patch Namespace dev"]],
    [
      "leaves foreign objects",
      { quotas: [], limitRanges: [], policies: [inDev("NetworkPolicy", {})] },
      ["patch Namespace dev"],
    ],
  ])("%s", (_, changes, writes) => {
    const result = finalize(observed({ root: leaving, ...changes }));

    expect([outline(result.writes), result.finalized]).toEqual([writes, false]);
    for (const write of result.writes) expect(write.resourceVersion).toBe("7");
  });

  it("is not what an empty policy means, which is valid", () => {
    const unset = anEnvironment("dev", 4, { deletePolicy: "" }, deleted);
    expect(validateEnvironment(unset)).toEqual([]);
    expect(outline(finalize(observed({ root: unset, namespace: deletable })).writes)).toEqual(released);
  });

  it("lets go, and writes nothing, if another claims the namespace", () => {
    const namespace = aNamespaceOf(root, { [CLAIM_ANNOTATION]: "another", [DELETABLE_ANNOTATION]: "true" });
    expect(finalize(observed({ root: leaving, namespace }))).toMatchObject({ writes: [], finalized: true });
  });
});

it.each([
  [{ project: "a b" }, 'spec.project: "a b" is not a label value'],
  [{ namespace: "../x" }, 'spec.namespace: "../x" is not a namespace name'],
  [{ resourceQuota: { "limit.cpu": 1 } }, 'spec.resourceQuota: "limit.cpu" is not a quota key that Kubernetes knows'],
  [{ limitRange: [{ type: "Pod", max: { cpu: "-1" } }] }, 'spec.limitRange[0].max.cpu: "-1" is negative'],
  [
    { limitRange: [{ type: "Container", default: { cpu: "500m" }, defaultRequest: { cpu: 1, memory: "1Gi" } }] },
    "spec.limitRange[0].defaultRequest.cpu: is above the default, 500m",
  ],
])("finds the error in %j", (spec, error) => {
  expect(validateEnvironment(anEnvironment("dev", 1, spec))).toEqual([error]);
});

describe("what a namespace has from the Tenant", () => {
  const LEVEL = "pod-security.kubernetes.io/enforce";
  const tenantWith = (spec: object) => ({ ...aTenant(), spec: { admin: [], ...spec } });
  const rootWith = (namespaceMetadata: object) => ({ ...root, spec: { ...root.spec, namespaceMetadata } });
  const kept = (labels: object, keys = Object.keys(labels).join()) =>
    aNamespaceOf(root, { "lull.dev/kept-labels": keys }, { labels: { ...labelsOf(root), ...labels } });
  const restricted = tenantWith({ namespaceMetadata: { labels: { [LEVEL]: "restricted" } } });

  it.each([
    ["writes nothing once settled", { tenant: restricted, namespace: kept({ [LEVEL]: "restricted" }) }, undefined],
    [
      "lets the Tenant's value win",
      { tenant: restricted, root: rootWith({ labels: { [LEVEL]: "privileged", team: "a" } }) },
      { labels: { [LEVEL]: "restricted", team: "a" }, annotations: { "lull.dev/kept-labels": `${LEVEL},team` } },
    ],
    [
      "removes a dropped label, and leaves another writer's",
      { namespace: kept({ [LEVEL]: "restricted", theirs: "x" }, LEVEL) },
      { labels: { [LEVEL]: null }, annotations: { "lull.dev/kept-labels": null } },
    ],
    [
      "keeps a label while its entry is mistyped",
      {
        tenant: tenantWith({ namespaceMetadata: { labels: { [LEVEL]: "no way" } } }),
        namespace: kept({ [LEVEL]: "a" }),
      },
      undefined,
    ],
    [
      "sets no reserved key",
      { tenant: tenantWith({ namespaceMetadata: { labels: { [PLUGINS_LABEL]: "x" } } }) },
      undefined,
    ],
    [
      "removes nothing while the Tenant is missing",
      { tenant: undefined, namespace: kept({ [LEVEL]: "a" }) },
      undefined,
    ],
  ])("%s", (_, changes, metadata) => {
    expect(plan(observed(changes), ctx).writes.map(({ body }) => body.metadata)).toEqual(metadata ? [metadata] : []);
  });

  const BOTH = ["create RoleBinding dev/lull-tenant:admin", "create RoleBinding dev/lull-tenant:members"];
  const bindingsOf = ({ writes }) => outline(writes).filter((write) => write.includes("RoleBinding"));

  it.each([
    ["once all is in place", {}, BOTH],
    ["not before the quota", { quotas: [] }, []],
    ["not before the LimitRange", { limitRanges: [] }, []],
    ["not before the Pod Security level", { tenant: restricted }, []],
  ])("lets people in %s", (_, changes, writes) => {
    const result = plan(observed({ bindings: [], ...changes }), ctx);
    expect([bindingsOf(result), result.statusFirst]).toEqual([writes, writes.length > 0]);
    // The status is stored before the bindings exist.
    if (result.statusFirst) expect(result.status.conditions[0]).toMatchObject({ status: "False", reason: "Claiming" });
  });

  it.each([
    ["an invalid spec", { root: { ...root, spec: { ...root.spec, project: "not valid" } } }],
    ["no budget", { budget: undefined }],
  ])("ends someone's access in spite of %s", async (_, changes) => {
    const [{ body }] = plan(observed({ bindings: [], tenant: tenantWith({ admin: ["ann"] }) }), ctx).writes;
    const binding = { ...body, metadata: { ...body.metadata, uid: "u", resourceVersion: "1" } };
    const { writes } = await roundOf(environmentRoot, observed({ bindings: [binding], ...changes }));
    expect(writes[0].body).toContainEqual({ op: "add", path: "/subjects", value: [] });
  });
});

it("goes on tending a claimed namespace that has the platform's label, and warns", () => {
  const namespace = aNamespaceOf(root, {}, { labels: { ...labelsOf(root), [PLUGINS_LABEL]: "x" } });
  const { writes, events } = plan(observed({ namespace, ...empty }), ctx);
  expect(outline(writes)).toEqual(["create ResourceQuota dev/default", "create LimitRange dev/default"]);
  expect(events).toMatchObject([{ type: "Warning", reason: "PluginsLabelled" }]);
});

it.each([
  ["adopts an older namespace", "2030-01-01T10:00:00Z", {}, "Claiming"],
  ["leaves one that someone has made since", "2030-01-01T11:00:01Z", {}, "NamespaceConflict"],
  ["adopts that once it is labelled", "2030-01-01T11:00:01Z", { "gems.kubegems.io/tenant": "acme" }, "Claiming"],
])("under self-service, %s", (_, creationTimestamp, labels, reason) => {
  const early = anEnvironment("dev", 4, { namespace: "acme-dev" }, { creationTimestamp: "2030-01-01T11:00:00Z" });
  const namespace = stored("Namespace", "acme-dev", {}, { creationTimestamp, labels });
  expect(readyOf(plan(observed({ root: early, namespace, bindings: [], ...empty }), ctx)).reason).toBe(reason);
});
