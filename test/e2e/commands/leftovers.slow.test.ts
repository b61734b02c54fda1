import { delimiter, dirname } from "node:path";
import type { Risk } from "lull";
import * as k from "lull/kinds";
import { beforeAll, describe, expect, it } from "vitest";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { gatewaySpecOfKubeGems, leftByOperator } from "../../../functions/tenant-quota/testing/kubegems.ts";
import { run as runProgram, scratchFolder } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn } from "./use-lull.ts";

/* What doctor says of the former operators. Each cure is run in a shell, as it is printed. */

const cluster = useCluster({ functions: "bundle-state,machine-deployment,sites,tenancy,tenant-quota", proxy: false });
const { run } = lullOn(cluster);

const GATEWAYS = "kubegems-gateway";
const Nginx = k.namespacedKind("networking.kubegems.io/v1beta1", "NginxIngressController");

const an = ({ apiVersion, kind }: k.Kind<unknown>, metadata: object, fields: object = {}) => ({
  apiVersion,
  kind,
  metadata,
  ...fields,
});
const accountIn = (namespace: string, name: string) => ({ kind: "ServiceAccount", namespace, name });
const aBinding = (name: string, subjects: object[]) =>
  an(
    k.ClusterRoleBinding,
    { name },
    { roleRef: { apiGroup: k.groupOf(k.ClusterRole), kind: "ClusterRole", name }, subjects },
  );

function aWorkload(kind: k.Kind<unknown>, metadata: { name: string }) {
  const labels = { app: metadata.name };
  const spec = { serviceAccountName: metadata.name, containers: [{ name: "main", image: "nginx:1.27" }] };
  return an(kind, metadata, { spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } } });
}

function anOperator(kind: k.Kind<unknown>, name: string, group: string, resources = ["*"]) {
  return [
    an(k.ClusterRole, { name }, { rules: [{ apiGroups: [group], resources, verbs: ["*"] }] }),
    aBinding(name, [accountIn("default", name)]),
    aWorkload(kind, { namespace: "default", name }),
  ];
}

async function faultsOf(check: string): Promise<Risk[]> {
  const results = JSON.parse((await run(["doctor", "-o", "json"])).stdout);
  return results.find((each) => each.check === check).faults ?? [];
}

/** Waits until a check has exactly these faults, and gives their cures. */
async function curesFor(check: string, faults: RegExp[]) {
  let found: Risk[] = [];
  const look = async () => {
    found = await faultsOf(check);
    return found.map(({ fault }) => fault);
  };
  await expect.poll(look).toEqual(faults.map((each) => expect.stringMatching(each)));
  return found.map(({ cure }) => cure);
}

async function inShell(commands: string[]) {
  const { kubeconfig, programs } = cluster.dev.plane;
  const PATH = [dirname(programs.kubectl), process.env.PATH].join(delimiter);
  const env = { KUBECONFIG: kubeconfig, KUBECACHEDIR: scratchFolder(), PATH };
  for (const command of commands) expect(await runProgram("sh", ["-c", command], { env })).toMatchObject({ code: 0 });
}

// The garbage collector takes up to 30 s to hear of a new kind, so this comes first.
beforeAll(async () => {
  const schema = { openAPIV3Schema: { type: "object" } };
  const names = { kind: Nginx.kind, plural: Nginx.plural };
  const versions = [{ name: "v1beta1", served: true, storage: true, schema }];
  const spec = { group: k.groupOf(Nginx), scope: "Namespaced", names, versions };
  await cluster.apply([an(k.CustomResourceDefinition, { name: k.crdNameOf(Nginx) }, { spec })]);
});

it("finds each operator that still runs, and gives the command that stops it", async () => {
  const machines = ["machines", "machinesets", "machinesets/status", "machinedeployments", "clusters"];
  await cluster.apply([
    an(k.Node, { name: "one" }),
    ...anOperator(k.Deployment, "monitor", "k8splugin.io"),
    ...anOperator(k.Deployment, "machine-controller", "cluster.k8s.io", machines),
    ...anOperator(k.Deployment, "site-manager", "site.superedge.io"),
    ...anOperator(k.DaemonSet, "apps-manager", "apps.superedge.io"),
    ...anOperator(k.Deployment, "multi-tenancy-operator", "multitenancy.dev"),
    ...anOperator(k.Deployment, "ingress-nginx-operator-controller-manager", "networking.kubegems.io"),
    ...anOperator(k.Deployment, "kubegems-local-controller", "gems.kubegems.io"),
  ]);
  // The API server taints a new Node, and nothing here would take that off.
  await cluster.patch(k.Node, { name: "one" }, { spec: { taints: null } });
  await inShell(
    await curesFor("upstream", [
      /Deployment default\/monitor runs/,
      /Deployment default\/machine-controller runs/,
      /Deployment default\/site-manager runs/,
      /DaemonSet default\/apps-manager runs, and may update edeployments$/,
      /Deployment default\/multi-tenancy-operator runs/,
      /default\/ingress-nginx-operator-controller-manager runs, and may update nginxingresscontrollers$/,
      /Deployment default\/kubegems-local-controller runs/,
    ]),
  );
  await curesFor("upstream", []);

  const provider = { namespace: "default", name: "machine-controller" };
  expect((await cluster.get(k.Deployment, provider)).spec.replicas).toBe(1);
  expect((await cluster.get(k.ClusterRole, provider)).rules).toMatchObject([
    { resources: ["machines"], verbs: ["get", "list", "watch", "update", "patch", "delete"] },
    { resources: ["machinesets", "machinesets/status", "machinedeployments"], verbs: ["get", "list", "watch"] },
    { resources: ["clusters"], verbs: ["*"] },
  ]);
});

it("finds an operator's webhooks whose server is gone, and no others", async () => {
  const aConfiguration = (kind: k.Kind<unknown>, name: string, server: string) => {
    const clientConfig = { service: { namespace: "default", name: server } };
    const webhook = { name: "check.example.com", clientConfig, sideEffects: "None", admissionReviewVersions: ["v1"] };
    return an(kind, { name }, { webhooks: [webhook] });
  };
  const aService = (name: string) =>
    an(k.Service, { namespace: "default", name }, { spec: { ports: [{ port: 443 }] } });
  const slice = { namespace: "default", name: "provider", labels: { "kubernetes.io/service-name": "provider" } };
  await cluster.apply([
    aService("stopped"),
    aService("provider"),
    an(k.EndpointSlice, slice, { addressType: "IPv4", endpoints: [{ addresses: ["192.0.2.1"] }] }),
    aConfiguration(k.MutatingWebhookConfiguration, "kubegems-local-controller-webhook", "stopped"),
    aConfiguration(k.ValidatingWebhookConfiguration, "kubegems-local-controller-webhook", "deleted"),
    aConfiguration(k.MutatingWebhookConfiguration, "machinedeployments.machine-controller.kubermatic.io", "provider"),
    aConfiguration(k.ValidatingWebhookConfiguration, "someone-elses", "deleted"),
  ]);
  await inShell(
    await curesFor("leftovers", [
      /^left by KubeGems: MutatingWebhookConfiguration .* default\/stopped, which has no ready pod$/,
      /^left by KubeGems: ValidatingWebhookConfiguration .* default\/deleted/,
    ]),
  );

  await cluster.delete(k.EndpointSlice, slice);
  const [cure] = await curesFor("leftovers", [/^left by Kubermatic.*default\/provider/]);
  expect(cure).toMatch(/^start its server again; .*: kubectl delete /);
  await inShell([cure.split("run: ")[1]]);
});

describe("the nginx operator", () => {
  const at = (name: string) => ({ namespace: GATEWAYS, name });
  const subjects = async () => (await cluster.find(k.ClusterRoleBinding, { name: "ingress-nginx-role" }))?.subjects;

  const aGateway = (name: string) => an(TenantGateway, { name }, { spec: gatewaySpecOfKubeGems("notenant", name) });

  /** Makes an NginxIngressController with its objects, and gives its Deployment. */
  async function operated(name: string) {
    const finalizers = ["nginxingresscontroller.networking.kubegems.io/finalizer"];
    const [owner] = await cluster.until("the CRD", () => cluster.apply([an(Nginx, { ...at(name), finalizers })]));
    const { deployment, ...others } = leftByOperator(aGateway(name), owner);
    return (await cluster.apply([deployment, ...Object.values(others)]))[0];
  }

  it("leaves objects that doctor's cures remove, with no harm to what runs", async () => {
    const deployments = [await operated("deleted"), await operated("taken"), await operated("waiting")];
    const accounts = ["gone", "waiting", "taken"].map((name) => accountIn(GATEWAYS, name));
    await cluster.apply([aBinding("ingress-nginx-role", accounts), aGateway("taken")]);
    await cluster.delete(Nginx, at("deleted"));
    await cluster.until("the takeover", async () => {
      const { status } = await cluster.reconcile("tenant-quota", "TenantGateway/taken");
      if (k.controllerOf(await cluster.get(k.Deployment, at("taken")))?.kind === TenantGateway.kind) return true;
      throw new Error(JSON.stringify(status));
    });

    await inShell(
      await curesFor("leftovers", [
        /NginxIngressController kubegems-gateway\/deleted is being deleted/,
        /NginxIngressController kubegems-gateway\/taken is of no more use/,
        /ingress-nginx-role still lets .*: kubegems-gateway\/gone, kubegems-gateway\/taken$/,
      ]),
    );
    await expect.poll(async () => (await cluster.list(Nginx)).map(k.nameOf), { timeout: 90_000 }).toEqual(["waiting"]);
    await curesFor("leftovers", []);
    expect((await cluster.list(k.Deployment, { namespace: GATEWAYS })).map(k.uidOf)).toEqual(deployments.map(k.uidOf));
    expect((await cluster.get(k.Deployment, at("deleted"))).metadata.ownerReferences).toBeUndefined();
    expect(await subjects()).toEqual([accountIn(GATEWAYS, "waiting")]);
  });

  it("loses its binding with the last gateway, but not while it runs", async () => {
    const operator = { namespace: "default", name: "ingress-nginx-operator-controller-manager" };
    await cluster.delete(k.Deployment, at("waiting"));
    await cluster.patch(k.Deployment, operator, { spec: { replicas: 1 } });
    expect(await faultsOf("leftovers")).toEqual([]);

    await cluster.patch(k.Deployment, operator, { spec: { replicas: 0 } });
    await inShell(await curesFor("leftovers", [/ingress-nginx-role still lets/]));
    expect(await subjects()).toBeUndefined();
  });
});
