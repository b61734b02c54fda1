import { create } from "lull";
import { conditionOf, Deployment, Ingress, IngressClass, Pod } from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { GATEWAY_NAMESPACE, TENANT_LABEL } from "../../../functions/tenant-quota/labels.ts";
import { lull } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { addEnvironment, addTenant, aGateway, anEnvironment, anIngress, NAME } from "./builders.ts";

// There is no admission server here, so the API server's own policies do all the refusing.
const cluster = useCluster({ functions: NAME, simulate: true });

async function reconciled(gateway, reason = "Ready") {
  await cluster.apply([gateway]);
  await cluster.reconcile(NAME, `TenantGateway/${gateway.metadata.name}`);
  return cluster.waitFor(TenantGateway, gateway.metadata, reason);
}

describe("a tenant's gateway", () => {
  const CLASS = "door-bank";
  const [ours, byAnnotation] = [{ ingressClassName: CLASS }, { "kubernetes.io/ingress.class": CLASS }];
  const [FOREIGN, GROWN] = ["only Ingresses from its own tenant", "may not gain a host"];
  const aPath = (path: string, name = "web") => ({
    path,
    pathType: "Prefix",
    backend: { service: { name, port: { number: 80 } } },
  });
  const aRule = (host: string, ...paths: object[]) => ({ host, http: { paths } });
  const rules = [aRule("a.example", aPath("/a"), aPath("/b")), aRule("b.example", aPath("/c"))];
  const tls = [{ hosts: ["a.example", "b.example"], secretName: "cert" }];
  const early = { namespace: "shop-prod", name: "early" };
  const verdictOn = async (ingress) => (await cluster.dryRun(create(Ingress, ingress))).message ?? "allowed";
  const verdictOnPatch = (name: string, body: object) =>
    cluster
      .kubectl([
        "patch",
        "ingress",
        name,
        "-n",
        "shop-prod",
        "--dry-run=server",
        "--type=merge",
        "-p",
        JSON.stringify(body),
      ])
      .then(
        () => "allowed",
        (error) => error.message,
      );
  const foreignVerdict = () => verdictOn(anIngress("shop-prod", "new", ours));

  beforeAll(async () => {
    for (const tenant of ["bank", "shop"]) {
      await addTenant(cluster, tenant);
      await addEnvironment(cluster, anEnvironment(tenant, `${tenant}-prod`, 1));
    }
    await cluster.apply([
      anIngress("bank-prod", "own", ours),
      anIngress("shop-prod", "early", { ...ours, rules, tls }, { "nginx.ingress.kubernetes.io/ssl-redirect": "true" }),
      anIngress("shop-prod", "annotated", {}, byAnnotation),
      anIngress("shop-prod", "elsewhere", { ingressClassName: "other" }),
      anIngress("shop-prod", "classless", {}),
    ]);
    await reconciled(aGateway("bank", "door"));
    await cluster.until("the policy to see the class", async () => (await foreignVerdict()).includes(FOREIGN));
  });

  it("names the foreign Ingresses that came before it, and is Ready", async () => {
    const root = await cluster.waitFor(TenantGateway, { name: "door" });
    expect(root.status.foreignIngresses).toEqual(["shop-prod/annotated", "shop-prod/early"]);
    expect(conditionOf(root, "ForeignIngresses").message).toContain("shop-prod/early");
  });

  it.each([
    ["its tenant's", anIngress("bank-prod", "new", ours), "allowed"],
    ["its tenant's, by annotation", anIngress("bank-prod", "new", {}, byAnnotation), "allowed"],
    ["another class's", anIngress("shop-prod", "new", { ingressClassName: "other" }), "allowed"],
    ["another tenant's, by annotation", anIngress("shop-prod", "new", {}, byAnnotation), FOREIGN],
    ["no tenant's", anIngress("default", "new", ours), FOREIGN],
  ])("judges a new Ingress that is %s", async (_, ingress, verdict) => {
    expect(await verdictOn(ingress)).toContain(verdict);
  });

  const annotate = (key: string, value: string | null) => ({ metadata: { annotations: { [key]: value } } });
  it.each([
    ["is switched to the class", "elsewhere", { spec: ours }, FOREIGN],
    ["is annotated with the class", "classless", { metadata: { annotations: byAnnotation } }, FOREIGN],
    ["gains a host", "early", { spec: { rules: [...rules, { host: "bank.example" }] } }, GROWN],
    ["drops a host to match all", "early", { spec: { rules: [{ http: rules[0].http }] } }, GROWN],
    ["gains a path", "early", { spec: { rules: [aRule("a.example", aPath("/login"))] } }, GROWN],
    ["moves a path to its other host", "early", { spec: { rules: [aRule("a.example", aPath("/c"))] } }, GROWN],
    ["gains a default backend", "early", { spec: { defaultBackend: aPath("/").backend } }, GROWN],
    ["gains a TLS host", "early", { spec: { tls: [{ hosts: ["bank.example"] }] } }, GROWN],
    ["gains an alias", "early", annotate("nginx.ingress.kubernetes.io/server-alias", "bank.example"), GROWN],
    ["changes an nginx annotation", "early", annotate("nginx.ingress.kubernetes.io/ssl-redirect", "false"), GROWN],
    ["drops one", "early", annotate("nginx.ingress.kubernetes.io/ssl-redirect", null), "allowed"],
    ["gains another annotation", "early", annotate("example.com/note", "hello"), "allowed"],
    ["shrinks, with a new backend", "early", { spec: { rules: [aRule("a.example", aPath("/b", "next"))] } }, "allowed"],
    ["has a new certificate", "early", { spec: { tls: [{ hosts: ["a.example"], secretName: "next" }] } }, "allowed"],
    ["leaves the class", "early", { spec: { ingressClassName: "other", rules: [{ host: "c.example" }] } }, "allowed"],
    ["moves its class to the field", "annotated", { spec: ours }, "allowed"],
  ])("judges a foreign Ingress that %s", async (_, name, body, verdict) => {
    expect(await verdictOnPatch(name, body)).toContain(verdict);
  });

  it("refuses a foreign Ingress that gets the class as the cluster's default", async () => {
    const setDefault = (value) =>
      cluster.patch(IngressClass, { name: CLASS }, annotate("ingressclass.kubernetes.io/is-default-class", value));
    await setDefault("true");
    await expect.poll(() => verdictOn(anIngress("shop-prod", "new", {}))).toContain(FOREIGN);
    await setDefault(null);
  });

  it("is closed to all while its class lacks the tenant's label", async () => {
    const ownVerdict = () => verdictOn(anIngress("bank-prod", "new", ours));
    await cluster.settled();
    await cluster.patch(IngressClass, { name: CLASS }, { metadata: { labels: { [TENANT_LABEL]: null } } });
    await expect.poll(ownVerdict).toContain(FOREIGN);
    expect(await verdictOn(anIngress("default", "new", ours))).toContain(FOREIGN);

    await cluster.reconcile(NAME, "TenantGateway/door");
    await expect.poll(ownVerdict).toBe("allowed");
  });

  it("takes every Ingress while it is shared or has no tenant, and restarts no Pod for that", async () => {
    const generation = async () =>
      (await cluster.get(Deployment, { namespace: GATEWAY_NAMESPACE, name: "door" })).metadata.generation;
    const before = await generation();
    const shared = await reconciled(aGateway("bank", "door", { shared: true }));
    await expect.poll(foreignVerdict).toBe("allowed");
    expect([shared.status.foreignIngresses, conditionOf(shared, "ForeignIngresses")]).toEqual([undefined, undefined]);

    await cluster.delete(Ingress, early);
    expect((await reconciled(aGateway("bank", "door"))).status.foreignIngresses).toEqual(["shop-prod/annotated"]);
    await expect.poll(foreignVerdict).toContain(FOREIGN);
    expect(await generation()).toBe(before);

    await reconciled(aGateway("notenant", "open"));
    expect(await verdictOn(anIngress("shop-prod", "new", { ingressClassName: "open-notenant" }))).toBe("allowed");
  });

  // For some kinds of parameter, the API server stops following the objects once their last policy is removed.
  it("guards a later gateway after the policy has been removed and installed again", async () => {
    const policy = ["validatingadmissionpolicy,validatingadmissionpolicybinding", "lull-gateway-ingresses"];
    const { items } = JSON.parse(await cluster.kubectl(["get", ...policy, "-o", "json"]));
    await cluster.kubectl(["delete", ...policy]);
    await expect.poll(foreignVerdict).toBe("allowed");
    await cluster.apply(items.map(({ status: _, ...each }) => ({ ...each, metadata: { name: each.metadata.name } })));
    await expect.poll(foreignVerdict).toContain(FOREIGN);

    await reconciled(aGateway("bank", "later"));
    await expect
      .poll(() => verdictOn(anIngress("shop-prod", "new", { ingressClassName: "later-bank" })))
      .toContain(FOREIGN);
  });
});

describe("nginx's image", () => {
  const OLD = "kubegems/ingress-nginx-controller:v1.3.0";
  const at = (name: string) => ({ namespace: GATEWAY_NAMESPACE, name });
  const doctor = (...args: string[]) => lull(["doctor", "--kubeconfig", cluster.dev.plane.kubeconfig, ...args]);
  const risks = async () => JSON.parse((await doctor("-o", "json")).stdout).find(({ check }) => check === "risks");

  it("is the last release for a new gateway, whose Pods would pass even the restricted level", async () => {
    const root = await reconciled(aGateway("notenant", "fresh"));
    expect(root.status.image).toContain("registry.k8s.io/ingress-nginx/controller:v1.15.1@sha256:");
    expect(conditionOf(root, "VulnerableImage")).toBeUndefined();
    expect(await cluster.reconcile(NAME, "TenantGateway/fresh?dryRun=true")).toMatchObject({ writes: [] });

    const namespace = await cluster.namespace();
    await cluster.kubectl(["label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted"]);
    const { spec } = (await cluster.get(Deployment, at("fresh"))).spec.template;
    const pod = { apiVersion: "v1", kind: "Pod", metadata: { namespace, name: "nginx" } };
    const body = { ...pod, spec: { ...spec, serviceAccountName: "default", serviceAccount: "default" } };
    expect(await cluster.dryRun(create(Pod, body))).toMatchObject({ outcome: "done" });
  });

  it("stays for a stored gateway that names none, with a warning until it is changed", async () => {
    await reconciled(aGateway("notenant", "aged", { image: { repository: "kubegems/ingress-nginx-controller" } }));
    const { metadata } = await cluster.get(Deployment, at("aged"));
    await reconciled(aGateway("notenant", "aged"));
    // An earlier lull recorded no image.
    await cluster.patch(TenantGateway, at("aged"), { status: { image: null } }, "status");
    const root = await reconciled(aGateway("notenant", "aged"));

    expect([root.spec.image, root.status.image]).toEqual([undefined, OLD]);
    expect((await cluster.get(Deployment, at("aged"))).metadata.generation).toBe(metadata.generation);
    expect(conditionOf(root, "VulnerableImage")).toMatchObject({ status: "True", reason: "KnownFlaws" });
    expect(await risks()).toMatchObject({ ok: true, warnings: [{ cure: expect.stringContaining("v1.15.1") }] });
    expect((await doctor()).stdout).toContain(`warn  risks: TenantGateway/aged: ${OLD} has known flaws`);

    const image = { repository: "registry.k8s.io/ingress-nginx/controller", tag: "v1.15.1" };
    expect(conditionOf(await reconciled(aGateway("notenant", "aged", { image })), "VulnerableImage")).toBeUndefined();
    expect(await risks()).toMatchObject({ ok: true, warnings: [] });
  });
});
