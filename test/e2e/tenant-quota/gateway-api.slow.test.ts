import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  ClusterRoleBinding,
  ConfigMap,
  conditionOf,
  controllerOf,
  Deployment,
  Event,
  Ingress,
  IngressClass,
  isOwnedBy,
  RoleBinding,
  Service,
  ServiceAccount,
} from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { Gateway, GatewayClass } from "../../../functions/tenant-quota/gateway/kinds.ts";
import { GATEWAY_NAMESPACE, TENANT_LABEL } from "../../../functions/tenant-quota/labels.ts";
import { hasUpstream, upstreamObjects } from "../../support/data.ts";
import { run, scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  addEnvironment,
  addTenant,
  aGateway,
  anEnvironment,
  anIngress,
  copyObject,
  gone,
  messageOf,
  NAME,
} from "./builders.ts";

const cluster = useCluster({ functions: NAME, admission: true, simulate: true });
const at = (name: string) => ({ namespace: GATEWAY_NAMESPACE, name });

/** Applies a gateway with kubectl, and gives the warnings that it prints. */
async function warningsOn(gateway: object, ...flags: string[]) {
  const { programs, kubeconfig } = cluster.dev.plane;
  const cache = ["--cache-dir", join(cluster.dev.options.dir, "kubectl-cache")];
  const args = ["--kubeconfig", kubeconfig, ...cache, "apply", "--server-side", "-f", "-", ...flags];
  const { code, stderr } = await run(programs.kubectl, args, { input: JSON.stringify(gateway) });
  expect(code, stderr).toBe(0);
  return stderr;
}

beforeAll(async () => {
  await addTenant(cluster, "acme");
  await addEnvironment(cluster, anEnvironment("acme", "acme-dev", 1));
});

describe("admission", () => {
  it("only warns of a missing Tenant, and the gateway starts once that comes", async () => {
    for (const flags of [["--dry-run=server"], []])
      expect(await warningsOn(aGateway("late", "first"), ...flags)).toContain("Tenant late does not exist");
    await cluster.waitFor(TenantGateway, at("first"), "TenantNotFound");
    await addTenant(cluster, "late");
    await cluster.waitFor(TenantGateway, at("first"));
  });

  it("warns of a vulnerable image, also once the spec no longer names it", async () => {
    const image = { repository: "kubegems/ingress-nginx-controller" };
    expect(await warningsOn(aGateway("acme", "aged"), "--dry-run=server")).toBe("");
    expect(await warningsOn(aGateway("acme", "aged", { image }))).toContain("v1.3.0 has known flaws");
    await cluster.waitFor(TenantGateway, at("aged"));
    expect(await warningsOn(aGateway("acme", "aged", { replicas: 2 }))).toContain("v1.3.0 has known flaws");
    expect((await cluster.waitFor(TenantGateway, at("aged"))).status.image).toContain("v1.3.0");
  });

  it("lets a stored foreign Ingress that has no host be updated", async () => {
    const [{ metadata }] = await cluster.apply([anIngress("default", "early", { ingressClassName: "strict-acme" })]);
    await cluster.apply([aGateway("acme", "strict")]);
    await cluster.waitFor(TenantGateway, at("strict"), "StillServed", "ForeignIngresses");
    const updated = await cluster.patch(Ingress, metadata, { metadata: { labels: { team: "web" } } });
    expect(updated.spec.rules[0].host).toBeUndefined();
  });

  it("lets Helm install a gateway with its Ingress, and later set each field that had a default", async () => {
    const chart = scratchFolder();
    mkdirSync(join(chart, "templates"));
    writeFileSync(join(chart, "Chart.yaml"), "apiVersion: v2\nname: team\nversion: 1.0.0\n");
    const { programs, kubeconfig } = cluster.dev.plane;
    const ingress = anIngress("acme-dev", "web", {
      ingressClassName: "charted-acme",
      rules: [{ host: "acme.example" }],
    });
    writeFileSync(join(chart, "templates/ingress.yaml"), JSON.stringify(ingress));
    const set = {
      type: "LoadBalancer",
      ingressClass: "charted",
      baseDomain: "*.acme.example",
      image: { tag: "v1.14.5" },
    };

    for (const spec of [{}, set]) {
      writeFileSync(join(chart, "templates/gateway.yaml"), JSON.stringify(aGateway("acme", "charted", spec)));
      const args = ["--kubeconfig", kubeconfig, "upgrade", "--install", "team", chart];
      const { code, stderr } = await run(programs.helm, args, { env: { HELM_CACHE_HOME: scratchFolder() } });
      expect(code, stderr).toBe(0);
      expect((await cluster.waitFor(TenantGateway, at("charted"))).spec).toMatchObject(spec);
    }
  });
});

it("says that the cluster has no Gateway API, and makes nothing", async () => {
  const gateway = aGateway("acme", "modern", { gatewayClassName: "mesh", baseDomain: "*.acme.example" });
  expect(await warningsOn(gateway)).toContain("the cluster has no CRD for gateway.networking.k8s.io/v1 Gateway");
  const root = await cluster.waitFor(TenantGateway, at("modern"), "GatewayClassNotFound");
  expect(conditionOf(root, "ResolvedRefs").status).toBe("False");
  expect(await childrenOf("modern")).toEqual([]);
});

/** Lists the kinds of a gateway's nginx children. */
async function childrenOf(name: string) {
  const kinds = [ServiceAccount, ClusterRoleBinding, RoleBinding, ConfigMap, Deployment, Service, IngressClass];
  const all = (await Promise.all(kinds.map((kind) => cluster.list(kind)))).flat();
  return all.filter((child) => controllerOf(child)?.name === name).map(({ kind }) => kind);
}

describe.skipIf(!hasUpstream)("with the Gateway API's CRDs", () => {
  /** Answers as a Gateway's controller would. */
  async function program(name: string) {
    const { metadata } = await cluster.until(`Gateway ${name}`, () => cluster.find(Gateway, at(name)));
    const since = { observedGeneration: metadata.generation, lastTransitionTime: metadata.creationTimestamp };
    const conditions = [{ type: "Programmed", status: "True", reason: "Programmed", message: "", ...since }];
    await cluster.patch(Gateway, at(name), { status: { conditions, addresses: [{ value: "192.0.2.7" }] } }, "status");
  }
  async function change(name: string, spec: object, reason: string) {
    await cluster.patch(TenantGateway, at(name), { spec });
    await cluster.reconcile(NAME, `TenantGateway/${name}`);
    return cluster.waitFor(TenantGateway, at(name), reason);
  }

  beforeAll(async () => {
    await cluster.apply(
      ["gatewayclasses", "gateways"].flatMap((each) => upstreamObjects(`tenant-quota/gateway-api/${each}.yaml`)),
    );
    await cluster.kubectl(["wait", "--for=condition=Established", "crd", "--all"]);
  });

  it("names a missing class, and makes the Gateway once that comes", async () => {
    const message = async () =>
      (await cluster.reconcile(NAME, "TenantGateway/modern")) &&
      messageOf(await cluster.get(TenantGateway, at("modern")));
    await expect.poll(message).toBe("spec.gatewayClassName: GatewayClass mesh does not exist");
    const { apiVersion, kind } = GatewayClass;
    await cluster.apply([
      { apiVersion, kind, metadata: { name: "mesh" }, spec: { controllerName: "example.com/mesh" } },
    ]);
    await expect.poll(message).toContain("waiting for its controller");

    const namespaces = { from: "Selector", selector: { matchLabels: { [TENANT_LABEL]: "acme" } } };
    expect((await cluster.get(Gateway, at("modern"))).spec).toEqual({
      gatewayClassName: "mesh",
      listeners: [
        { name: "http", protocol: "HTTP", port: 80, hostname: "*.acme.example", allowedRoutes: { namespaces } },
      ],
    });
    expect(await childrenOf("modern")).toEqual([]);
  });

  it("finds by polling that the Gateway is programmed", async () => {
    await cluster.settled();
    await program("modern");
    const { status } = await cluster.waitFor(TenantGateway, at("modern"), "Ready", "Ready", 170_000);
    expect(status).toMatchObject({ gatewayClassName: "mesh", addresses: ["192.0.2.7"] });
  }, 200_000);

  it("waits for each new generation, and then writes nothing", async () => {
    await change("modern", { shared: true, tlsSecretName: "cert" }, "Progressing");
    const { listeners } = (await cluster.get(Gateway, at("modern"))).spec;
    expect(listeners.map(({ port, allowedRoutes }) => `${port} ${allowedRoutes.namespaces.from}`)).toEqual([
      "80 All",
      "443 All",
    ]);
    await program("modern");
    await change("modern", {}, "Ready");
    expect(await cluster.reconcile(NAME, "TenantGateway/modern?dryRun=true")).toMatchObject({ writes: [] });
  });

  it("leaves the Gateway as it is when the class is mistyped or dropped", async () => {
    const before = await cluster.get(Gateway, at("modern"));
    await change("modern", { gatewayClassName: "mseh" }, "GatewayClassNotFound");
    await change("modern", { gatewayClassName: null }, "Ready");
    expect([await cluster.get(Gateway, at("modern")), await childrenOf("modern")]).toEqual([before, []]);
  });

  it("takes back a Gateway that has lost its owner, and detaches a copy", async () => {
    await copyObject(cluster, Gateway, at("modern"), { name: "copy" });
    await cluster.patch(Gateway, at("modern"), { metadata: { ownerReferences: null } });
    const root = await change("modern", {}, "Ready");
    expect(isOwnedBy(await cluster.get(Gateway, at("modern")), root)).toBe(true);
    expect(controllerOf(await cluster.get(Gateway, at("copy")))).toBeUndefined();
  });

  it("switches from nginx and back, and deletes each only once the other is ready", async () => {
    await cluster.apply([aGateway("acme", "mover"), anIngress("acme-dev", "left", { ingressClassName: "mover-acme" })]);
    await cluster.waitFor(TenantGateway, at("mover"));
    const warnings = await warningsOn(aGateway("acme", "mover", { gatewayClassName: "mesh" }));
    expect(warnings).toContain("nothing serves the Ingresses acme-dev/left");
    expect(messageOf(await change("mover", {}, "Progressing"))).toContain(
      "nginx stays until the Gateway is programmed",
    );
    expect(await childrenOf("mover")).toHaveLength(7);

    await program("mover");
    const { status } = await change("mover", {}, "Ready");
    expect([await childrenOf("mover"), status.ingressClass, status.image]).toEqual([[], undefined, undefined]);

    await change("mover", { gatewayClassName: "" }, "Ready");
    await gone(cluster, Gateway, "mover", GATEWAY_NAMESPACE);
    expect(await childrenOf("mover")).toHaveLength(7);
    const deletes = async () =>
      (await cluster.list(Event))
        .filter(({ reason }) => reason === "Deleted")
        .map(({ message }) => message)
        .join("\n");
    for (const value of ["mesh", '""']) await expect.poll(deletes).toContain(`spec.gatewayClassName is now ${value}`);
  });

  it("deletes the Gateway with its TenantGateway, and not the copy", async () => {
    await cluster.delete(TenantGateway, at("modern"));
    await gone(cluster, Gateway, "modern", GATEWAY_NAMESPACE);
    expect(await cluster.find(Gateway, at("copy"))).toBeDefined();
  });
});
