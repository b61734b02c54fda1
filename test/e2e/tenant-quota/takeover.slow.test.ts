import { readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import * as k from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { packagePath } from "../../../cli/paths.ts";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { TenantNetworkPolicy } from "../../../functions/tenant-quota/isolation/api.ts";
import { GATEWAY_NAMESPACE } from "../../../functions/tenant-quota/labels.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { accepted, policyOfKubeGems } from "../../../functions/tenant-quota/testing/kubegems.ts";
import { hasUpstream, upstreamObjects, upstreamPath } from "../../support/data.ts";
import { run, scratchFolder } from "../../support/lull.ts";
import { asFormerCluster, takeOver } from "../../support/takeover.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn } from "../commands/use-lull.ts";
import { aNode, anIngress, CPU, gone, grantsOf, messageOf, NAME, quotaIn } from "./builders.ts";
import {
  addEnvironmentOfKubeGems,
  addGatewayOfKubeGems,
  addTenantOfKubeGems,
  bindAccounts,
  installKubeGems,
  NginxIngressController,
  SHARED_BINDING,
} from "./kubegems.ts";

const GPU = "requests.nvidia.com/gpu";
const CIDR = "10.244.0.0/24";
const SWITCH = "allow-snippet-annotations";
const GATEWAYS = ["edge", "mirror", "stray"];
const ROOTS = [Tenant, TenantResourceQuota, Environment, TenantNetworkPolicy, TenantGateway];
const IN_NAMESPACES = [k.Namespace, k.ResourceQuota, k.LimitRange, k.NetworkPolicy, k.Ingress];
const OF_GATEWAYS = [k.Deployment, k.Service, k.ConfigMap, k.ServiceAccount, k.IngressClass];

/** Each root's reason once the takeover is at rest. The Tenant of the gateway `stray` is missing. */
const ENDS = [
  [Tenant, "acme", "Ready"],
  [TenantResourceQuota, "acme", "Overcommitted"],
  [TenantNetworkPolicy, "acme", "TakeoverHeld"],
  [Environment, "acme-dev", "TakeoverHeld"],
  [Environment, "acme-ml", "Ready"],
  [TenantGateway, "edge", "TakeoverHeld"],
  [TenantGateway, "mirror", "Ready"],
  [TenantGateway, "stray", "TenantNotFound"],
] as const;

describe.skipIf(!hasUpstream)("a takeover from KubeGems", () => {
  const cluster = useCluster({ functions: NAME, simulate: true });
  const at = (name: string) => ({ namespace: GATEWAY_NAMESPACE, name });
  const policyIn = (namespace: string) => cluster.find(k.NetworkPolicy, { namespace, name: "default" });
  const nginxPods = async () =>
    (await cluster.list(k.Pod, { namespace: GATEWAY_NAMESPACE, labels: k.withLabelKeys("app") })).map(k.uidOf).sort();
  const subjects = async () =>
    (await cluster.get(k.ClusterRoleBinding, SHARED_BINDING)).subjects.map(({ name }) => name);
  let pods: string[];

  /** Runs the blocks of the function's page that have these texts, in one folder. */
  async function follow(...texts: string[]) {
    const blocks = readFileSync(packagePath("docs/reference/tenant-quota.md"), "utf8").matchAll(
      /^ +```sh\n(.*?)^ +```$/gms,
    );
    const steps = [...blocks]
      .map(([, commands]) => commands)
      .filter((each) => texts.some((text) => each.includes(text)));
    expect(steps).toHaveLength(texts.length);
    const { programs, kubeconfig } = cluster.dev.plane;
    const cwd = cluster.dev.options.dir;
    const PATH = [dirname(programs.kubectl), process.env.PATH].join(delimiter);
    const env = { PATH, KUBECONFIG: kubeconfig, KUBECACHEDIR: scratchFolder() };
    const { code, stdout, stderr } = await run("bash", ["-euo", "pipefail", "-c", steps.join("\n")], { cwd, env });
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }

  async function accept(kind: k.Kind, name: string) {
    await cluster.patch(kind, { name }, accepted);
    await cluster.reconcile(NAME, `${kind.kind}/${name}`);
    await cluster.waitFor(kind, { name });
  }

  beforeAll(async () => {
    const folder = "tenant-quota/crds";
    const crds = readdirSync(upstreamPath(folder)).flatMap((file) => upstreamObjects(`${folder}/${file}`));
    await asFormerCluster(cluster, NAME, crds);
    await installKubeGems(cluster);
    await cluster.apply([aNode("worker", [CIDR])]);

    // The tenant got its GPUs after `acme-dev` was made, and `acme-ml` came after KubeGems last wrote the policies.
    await addTenantOfKubeGems(cluster, "acme", { [CPU]: "10", [GPU]: "2" }, { tenantIsolated: true });
    const inShop = { tenant: "acme", project: "shop" };
    const dev = await addEnvironmentOfKubeGems(cluster, "acme-dev", {
      ...inShop,
      deletePolicy: "delNamespace",
      resourceQuota: { [CPU]: "6", "limits.storage": "1Gi" },
    });
    await addEnvironmentOfKubeGems(cluster, "acme-ml", {
      ...inShop,
      deletePolicy: "",
      resourceQuota: { [CPU]: "6", [GPU]: "1" },
    });
    await cluster.apply([policyOfKubeGems(dev, ["tenant"], [CIDR])]);

    await addGatewayOfKubeGems(cluster, "acme", "edge", { replicas: 2 });
    await addGatewayOfKubeGems(cluster, "notenant", "mirror", {
      image: { repository: "mirror.example/kubegems/ingress-nginx-controller", tag: "v1.3.0", pullPolicy: "Always" },
      configMapData: { [SWITCH]: "false", "http-snippet": "server_tokens off;\n" },
    });
    await addGatewayOfKubeGems(cluster, "gone", "stray");
    await bindAccounts(cluster, GATEWAYS);
    const snippet = { "nginx.ingress.kubernetes.io/server-snippet": "deny all;" };
    await cluster.apply([anIngress("acme-dev", "admin", { ingressClassName: "edge-acme" }, snippet)]);
    await cluster.patch(k.Service, at("edge"), [
      { op: "add", path: "/spec/ports/-", value: { name: "ssh", port: 22 } },
    ]);
    await cluster.kubectl(["-n", GATEWAY_NAMESPACE, "wait", "deployment", ...GATEWAYS, "--for=condition=Available"]);
    await cluster.until("four Pods", async () => (await nginxPods()).length === 4);
    pods = await nginxPods();
  });

  it("changes nothing but marks and status, as the plan had said", async () => {
    const { plan, before, after, unmarked } = await takeOver(cluster, NAME, {
      kinds: [...ROOTS, ...IN_NAMESPACES, ...OF_GATEWAYS, k.RoleBinding, k.ClusterRoleBinding],
      ignores: ({ metadata }) => /controller(-manager)?$/.test(metadata.name),
      beforeInstall: () => follow("--replicas=0"),
      ended: () => Promise.all(ENDS.map(([kind, name, reason]) => cluster.waitFor(kind as k.Kind, { name }, reason))),
    });

    // A gateway's two labels are marks too: they are how it knows its children after a restore.
    const isLabelling = (line: string) =>
      /^change .* \/metadata\/labels\/gems.kubegems.io~1(tenant|application)$/.test(line);
    for (const [name, { metadata }] of before)
      expect(after.get(name).metadata.labels ?? {}).toMatchObject(metadata.labels ?? {});
    expect(unmarked.filter((line) => !isLabelling(line))).toEqual([
      "create ClusterRoleBinding/lull-gateway:edge",
      "create ClusterRoleBinding/lull-gateway:mirror",
      `create RoleBinding/${GATEWAY_NAMESPACE}/lull-gateway:edge`,
      `create RoleBinding/${GATEWAY_NAMESPACE}/lull-gateway:mirror`,
    ]);
    const held = plan.roots.filter((each) => JSON.stringify(each).includes("TakeoverHeld")).map(({ root }) => root);
    expect(held.sort()).toEqual(["Environment/acme-dev", "TenantGateway/edge", "TenantNetworkPolicy/acme"]);
    expect(await nginxPods()).toEqual(pods);
    expect(await grantsOf(cluster, "acme")).toEqual({ "acme-dev": "6", "acme-ml": "6" });
    expect((await cluster.get(k.Namespace, { name: "acme-dev" })).metadata.ownerReferences).toBeUndefined();
  });

  it.each([
    [Environment, "acme-dev", [GPU]],
    [TenantNetworkPolicy, "acme", ["NetworkPolicy of acme-dev", "isolate acme-ml"]],
    [TenantGateway, "edge", ["spec.ports[ssh]", "Ingresses use: acme-dev/admin"]],
  ])("names what it holds (%#)", async (kind, name, texts) => {
    const message = messageOf(await cluster.get(kind as k.Kind, { name }));
    for (const text of texts) expect(message).toContain(text);
  });

  it("removes the operator's leftovers, but not those of a gateway that it has not taken over", async () => {
    expect(await follow("--cascade=orphan")).toContain("skipping stray: TenantNotFound");

    expect((await cluster.list(NginxIngressController)).map(k.nameOf)).toEqual(["stray"]);
    expect(await subjects()).toEqual(["stray"]);
    expect(await cluster.sweep(NAME)).toMatchObject({ changes: 0, failed: 0 });
    expect(await nginxPods()).toEqual(pods);
  });

  it("lifts each hold once it is accepted, and restarts no Pod for these", async () => {
    expect([await quotaIn(cluster, "acme-dev", GPU), await policyIn("acme-ml")]).toEqual([undefined, undefined]);
    await accept(Environment, "acme-dev");
    expect(await quotaIn(cluster, "acme-dev", GPU)).toBe("0");

    await accept(TenantNetworkPolicy, "acme");
    for (const namespace of ["acme-dev", "acme-ml"])
      expect(JSON.stringify(await policyIn(namespace))).toContain("DoesNotExist");

    await accept(TenantGateway, "edge");
    expect((await cluster.get(k.ConfigMap, at("edge"))).data).toEqual({ [SWITCH]: "false" });
    expect((await cluster.get(k.Service, at("edge"))).spec.ports.map(({ name }) => name)).toEqual(["https", "http"]);
    expect(await nginxPods()).toEqual(pods);
  });

  it("leaves a deleted gateway's account no right to read Secrets", async () => {
    await cluster.delete(TenantGateway, { name: "mirror" });
    await cluster.reconcile(NAME, "TenantGateway/mirror");
    await gone(cluster, k.ClusterRoleBinding, "lull-gateway:mirror");
    const account = `--as=system:serviceaccount:${GATEWAY_NAMESPACE}:mirror`;
    const mayRead = () => cluster.kubectl(["auth", "can-i", "list", "secrets", "-A", account]).catch(() => "no");
    await expect.poll(mayRead).toBe("no");
  });

  it("has a way back that leaves the operator a Service and a ConfigMap without an owner", async () => {
    await lullOn(cluster).text(["uninstall", "--functions", NAME]);
    await follow("ownerReferences", "--replicas=1");

    for (const kind of [k.Service, k.ConfigMap] as k.Kind[])
      expect((await cluster.get(kind, at("edge"))).metadata.ownerReferences).toBeUndefined();
    const { metadata } = await cluster.get(k.ResourceQuota, { namespace: "acme-dev", name: "default" });
    expect(Object.keys(metadata.annotations)).toEqual(["lull.dev/made-as"]);
    expect(await cluster.find(k.ClusterRoleBinding, { name: "lull-gateway:edge" })).toBeDefined();
  });
});
