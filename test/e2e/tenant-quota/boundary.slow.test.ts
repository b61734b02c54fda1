import { conditionOf, LimitRange, Namespace, ResourceQuota, RoleBinding } from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { TenantNetworkPolicy } from "../../../functions/tenant-quota/isolation/api.ts";
import { PLUGINS_LABEL, TENANT_LABEL } from "../../../functions/tenant-quota/labels.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  aBudget,
  addEnvironment,
  aGateway,
  aNamespace,
  aNode,
  anEnvironment,
  anIngress,
  anIsolation,
  aTenant,
  CPU,
  gone,
  NAME,
  quotaIn,
} from "./builders.ts";
import { ACCESS, actingAs, patching } from "./people.ts";

const LEVEL = "pod-security.kubernetes.io/enforce";
const ROOM = { "limits.memory": "2Gi", "requests.cpu": "1", "requests.memory": "1Gi" };
const RBAC = "rbac.authorization.k8s.io";

const own = (name: string, spec = {}, metadata = {}) =>
  anEnvironment("red", name, 0, { deletePolicy: "delNamespace", ...spec }, metadata);
const inDev = (kind: string, metadata: object, fields: object, apiVersion = "v1") => ({
  apiVersion,
  kind,
  metadata: { namespace: "red-dev", name: "mine", ...metadata },
  ...fields,
});
const aPod = (container: object) =>
  inDev("Pod", {}, { spec: { containers: [{ name: "c", image: "app", ...container }] } });
const ownerReferences = [{ apiVersion: "gems.kubegems.io/v1beta1", kind: "Environment", name: "x", uid: "none" }];
const everything = (namespace: string) => ({
  apiVersion: `${RBAC}/v1`,
  kind: "RoleBinding",
  metadata: { namespace, name: "everything" },
  roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "cluster-admin" },
  subjects: [{ apiGroup: RBAC, kind: "User", name: "lead" }],
});

describe.each([true, false])("with admission %s", (admission) => {
  const cluster = useCluster({ functions: NAME, admission, ...ACCESS });
  const lead = actingAs(cluster, "lead");

  beforeAll(async () => {
    const red = {
      admin: ["lead"],
      members: ["dev", "group:reds"],
      namespaceMetadata: { labels: { [LEVEL]: "baseline" }, annotations: { owner: "red" } },
    };
    await cluster.apply([
      aNode("only", ["10.244.0.0/24"]),
      aNamespace("red-legacy"),
      aNamespace("red-old"),
      aNamespace("loose"),
    ]);
    for (const name of ["red", "green", "red-team"])
      await cluster.apply([
        aBudget(name, 4, { "limits.memory": "8Gi" }),
        anIsolation(name),
        { ...aTenant(name), ...(name === "red" && { spec: red }) },
      ]);
    await addEnvironment(cluster, own("red-dev", { resourceQuota: { ...ROOM, [CPU]: "1" } }));
    await addEnvironment(cluster, own("red-old"));
    await addEnvironment(cluster, own("red-kept", { deletePolicy: "delLabels" }));
    for (const name of ["green", "red-team"]) await addEnvironment(cluster, anEnvironment(name, `${name}-dev`, 1));
    await cluster.apply([
      aGateway("green", "green"),
      aGateway("red", "red"),
      everything("red-dev"),
      everything("loose"),
    ]);
    await cluster.sweep(NAME);
    await cluster.until(
      "the classes",
      async () => (await cluster.get(TenantGateway, { name: "green" })).status.ingressClass,
    );
    await cluster.until(
      "the isolation",
      async () => (await cluster.get(TenantNetworkPolicy, { name: "red" })).status.isolatedNamespaces === 3,
    );
    await cluster.until("the roles", async () => (await lead("get tenv red-dev red-old red-kept")) === "done");
  });

  const MARKS = "lull's labels, annotations or owners";
  const CHILD = "this object is lull's";
  const NO_RIGHT = "cannot (get|list|patch|create|delete) resource";
  const METADATA = "cannot change finalizers, owners";
  const labelling = (labels: object, ...flags: string[]) => patching("ns red-dev", { metadata: { labels } }, ...flags);
  const changing = (body: object, name = "red-dev") => patching(`tenv ${name}`, body);

  it.each([
    [MARKS, labelling({ [PLUGINS_LABEL]: "x" })],
    [MARKS, labelling({ [TENANT_LABEL]: "green" })],
    [MARKS, labelling({ [TENANT_LABEL]: "green" }, "--subresource=status")],
    [MARKS, labelling({ "gems.kubegems.io/environment": null })],
    [MARKS, labelling({ "gems.kubegems.io/project": "other" })],
    [MARKS, "annotate ns red-dev lull.dev/environment-uid-"],
    [MARKS, "annotate ns red-dev lull.dev/deletable-"],
    [MARKS, "annotate ns red-dev lull.dev/kept-labels-"],
    [MARKS, patching("ns red-dev", { metadata: { ownerReferences } })],
    ["what namespaceMetadata keeps", labelling({ [LEVEL]: "privileged" })],
    ["what namespaceMetadata keeps", "annotate ns red-dev owner-"],
    ["right to patch all namespaces", `label ns loose ${PLUGINS_LABEL}=x`],
    ["right to patch all namespaces", `label ns loose ${TENANT_LABEL}=green`],
    ["right to delete all namespaces", "delete ns red-dev"],
    [CHILD, "delete -n red-dev quota default"],
    [CHILD, "delete -n red-dev quota --all"],
    [CHILD, "delete --raw /api/v1/namespaces/red-dev/resourcequotas"],
    [CHILD, "delete -n red-dev limitrange default"],
    [CHILD, "delete -n red-dev networkpolicy default"],
    [CHILD, "delete -n red-dev rolebinding lull-tenant:members"],
    [CHILD, patching("-n red-dev quota default", { spec: { hard: { [CPU]: "99" } } })],
    [CHILD, patching("-n red-dev quota default", { status: { hard: { [CPU]: "99" } } }, "--subresource=status")],
    [
      CHILD,
      patching("-n red-dev quota default", { metadata: { ownerReferences: null, annotations: null, labels: null } }),
    ],
    [CHILD, patching("-n red-dev networkpolicy default", { spec: { ingress: [{}] } })],
    [CHILD, "create -f -", inDev("ResourceQuota", { ownerReferences }, { spec: { hard: { [CPU]: "99" } } })],
    [
      CHILD,
      "create -f -",
      inDev("ResourceQuota", { labels: { "gems.kubegems.io/environment": "red-dev" } }, { spec: {} }),
    ],
    ["exceeded quota", "create -f -", aPod({ resources: { limits: { cpu: "2" } } })],
    ["violates PodSecurity", "create -f -", aPod({ securityContext: { capabilities: { add: ["SYS_ADMIN"] } } })],
    ["tenant", "create -f -", anIngress("red-dev", "shop", { ingressClassName: "green-green" })],
    [NO_RIGHT, patching("tquota red", { spec: { hard: { [CPU]: "99" } } })],
    [NO_RIGHT, patching("tnetpol red", { spec: { tenantIsolated: false } })],
    [NO_RIGHT, patching("tenant red", { spec: { namespaceMetadata: null } })],
    [NO_RIGHT, patching("tenv red-dev", { status: { deletable: true } }, "--subresource=status")],
    [NO_RIGHT, "create -f -", aGateway("red", "second")],
    [NO_RIGHT, "create namespace red-free"],
    [NO_RIGHT, "get tenv"],
    [NO_RIGHT, "get tenv green-dev"],
    [NO_RIGHT, "get tquota green"],
    [NO_RIGHT, "get tgw green"],
    [NO_RIGHT, "get pods -n green-dev"],
    [NO_RIGHT, "delete tenv green-dev"],
    ["only an admin of the tenant", "create -f -", anEnvironment("green", "green-mine", 1)],
    ["must begin with the tenant's name", "create -f -", own("elsewhere")],
    ["must begin with the tenant's name", "create -f -", own("redder")],
    ["cannot adopt", "create -f -", own("red-legacy")],
    ["name of another tenant", "create -f -", own("red-team-prod")],
    ["cannot set spec.namespaceMetadata", "create -f -", own("red-new", { namespaceMetadata: { labels: { a: "b" } } })],
    ["cannot set spec.namespaceMetadata", changing({ spec: { namespaceMetadata: { labels: { a: "b" } } } })],
    ["cannot change spec.namespace", changing({ spec: { namespace: "red-moved" } })],
    ["only to delNamespace", changing({ spec: { deletePolicy: "delLabels" } })],
    ["tenant is immutable", changing({ spec: { tenant: "green" } })],
    [METADATA, changing({ metadata: { finalizers: null } })],
    [METADATA, changing({ metadata: { ownerReferences } })],
    [METADATA, changing({ metadata: { annotations: { "lull.dev/paused": "true" } } })],
    [METADATA, "create -f -", own("red-new", {}, { annotations: { "lull.dev/identity": "red-new/former" } })],
    ["only with its namespace", "delete tenv red-kept"],
    ["only with its namespace", "delete tenv red-old"],
  ])("a tenant's admin is told %j for %j", async (refusal, command, input = undefined) => {
    expect(await lead(command, ...(input ? [input] : []))).toMatch(new RegExp(refusal));
  });

  it("a tenant's admin cannot take the finalizer off a namespace", async () => {
    const emptied = { ...(await cluster.get(Namespace, { name: "red-dev" })), spec: { finalizers: [] } };
    const call = { method: "PUT", path: "/api/v1/namespaces/red-dev/finalize", body: emptied, as: "lead" };
    await expect(cluster.dev.plane.admin.call(call)).rejects.toThrow("right to delete all namespaces");
  });

  it("a tenant's admin gets no more than the budget", async () => {
    const answer = await lead("create -f -", own("red-big", { resourceQuota: { [CPU]: "4" } }));
    if (admission) return expect(answer).toContain("need 4, tenant has 3 left");
    await cluster.waitFor(Environment, { name: "red-big" }, "QuotaExceeded");
    expect(await quotaIn(cluster, "red-big")).toBe("0");
  });

  it("a tenant's admin creates, changes and deletes an Environment, and works in its namespace", async () => {
    expect(await lead("create -f -", own("red-new", { resourceQuota: { [CPU]: "1" } }))).toBe("done");
    await cluster.waitFor(Environment, { name: "red-new" });
    expect((await cluster.get(Namespace, { name: "red-new" })).metadata.labels[LEVEL]).toBe("baseline");
    expect(await cluster.list(RoleBinding, { namespace: "red-new" })).toHaveLength(2);

    await expect.poll(() => lead("apply -f -", own("red-new", { resourceQuota: { [CPU]: "2" } }))).toBe("done");
    await expect.poll(() => quotaIn(cluster, "red-new")).toBe("2");
    expect(await lead("create -n red-new rolebinding guest --clusterrole=view --user=guest")).toBe("done");
    expect(await lead("label ns red-dev colour=red")).toBe("done");
    expect(await lead("create -f -", inDev("ResourceQuota", {}, { spec: { hard: { pods: "9" } } }))).toBe("done");
    expect(await lead("delete tenv red-new --wait=false")).toBe("done");
    await gone(cluster, Namespace, "red-new");
  });

  it("members edit and read, by name or by group, until they are off the list", async () => {
    const people = [actingAs(cluster, "dev"), actingAs(cluster, "someone", "reds")];
    const READS = "get tenant/red tquota/red tnetpol/red tenv/red-dev tgw/red";
    const WORK = "create -n red-dev configmap work --dry-run=server";
    for (const person of people) {
      await expect.poll(() => person(READS)).toBe("done");
      expect(await person(WORK)).toBe("done");
      expect(await person("get -n red-dev rolebindings")).toContain("Forbidden");
      expect(await person("create -f -", own("red-theirs"))).toContain("Forbidden");
    }

    await cluster.patch(Tenant, { name: "red" }, { spec: { admin: [], members: null } });

    for (const person of [...people, lead]) {
      await expect.poll(() => person("get tenant red")).toContain("Forbidden");
      await expect.poll(() => person("get -n red-old pods")).toContain("Forbidden");
    }
    expect(await lead("create -f -", own("red-late"))).toContain("Forbidden");
  });

  it("puts back a RoleBinding, and removes namespaceMetadata with the field", async () => {
    const binding = { namespace: "red-dev", name: "lull-tenant:admin" };
    await cluster.delete(RoleBinding, binding);
    await expect.poll(() => cluster.find(RoleBinding, binding)).toBeDefined();

    await cluster.patch(Tenant, { name: "red" }, { spec: { namespaceMetadata: null } });
    const metadata = async () => (await cluster.get(Namespace, { name: "red-dev" })).metadata;
    await expect.poll(async () => (await metadata()).labels[LEVEL]).toBeUndefined();
    expect(Object.keys((await metadata()).annotations).sort()).toEqual([
      "lull.dev/deletable",
      "lull.dev/environment-uid",
    ]);
    expect((await metadata()).labels.colour).toBe("red");
  });

  it("goes on repairing a namespace that an administrator has given the platform's label", async () => {
    await cluster.kubectl(["label", "ns", "red-dev", `${PLUGINS_LABEL}=x`, `${TENANT_LABEL}=green`, "--overwrite"]);
    await cluster.kubectl(["delete", "-n", "red-dev", "quota,limitrange", "default", "--wait=false"]);

    await expect.poll(() => quotaIn(cluster, "red-dev")).toBe("1");
    for (const kind of [ResourceQuota, LimitRange])
      await expect.poll(() => cluster.find(kind, { namespace: "red-dev", name: "default" })).toBeDefined();
    expect((await cluster.get(Namespace, { name: "red-dev" })).metadata.labels[TENANT_LABEL]).toBe("red");
    const environment = await cluster.waitFor(Environment, { name: "red-dev" }, undefined, "PluginsLabelled");
    expect(conditionOf(environment, "PluginsLabelled").message).toContain(PLUGINS_LABEL);
  });
});
