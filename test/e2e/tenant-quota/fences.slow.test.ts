import { sameKind } from "lull/kinds";
import { userOf } from "lull/schema";
import { beforeAll, describe, expect, it } from "vitest";
import { objectsOf } from "../../../cli/manifests/install.ts";
import { installOptions, settingsWithout } from "../../../cli/manifests/options.ts";
import { POLICY_KINDS } from "../../../cli/manifests/policies.ts";
import { FUNCTIONS } from "../../../cli/registry.ts";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { aBundle } from "../../../functions/bundle-state/testing/builders.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { GATEWAY_NAMESPACE } from "../../../functions/tenant-quota/labels.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { lull } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { addEnvironment, addTenant, aNamespace, anEnvironment, gone, NAME } from "./builders.ts";
import { ACCESS, actingAs, patching } from "./people.ts";

describe("tenant-quota's account", () => {
  const cluster = useCluster({
    functions: NAME,
    install: { settings: { ...ACCESS.install.settings, LULL_PROTECTED_NAMESPACES: "vault" } },
  });
  const account = actingAs(cluster, userOf(NAME));

  beforeAll(async () => {
    await cluster.apply([aNamespace("monitoring", { labels: { "gems.kubegems.io/plugins": "x" } })]);
    await cluster.namespace("vault");
    await addTenant(cluster, "red");
    await addEnvironment(cluster, anEnvironment("red", "red-dev", 1));
  });

  const BINDINGS = "only the bindings of gateways";
  const PROTECTED = "protected namespace";
  const hostPath = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { namespace: GATEWAY_NAMESPACE, name: "host" },
    spec: {
      selector: { matchLabels: { app: "host" } },
      template: {
        metadata: { labels: { app: "host" } },
        spec: { containers: [{ name: "c", image: "app" }], volumes: [{ name: "root", hostPath: { path: "/" } }] },
      },
    },
  };

  it.each([
    [BINDINGS, "delete clusterrolebinding cluster-admin"],
    [BINDINGS, "delete clusterrolebinding system:kube-controller-manager"],
    [BINDINGS, "create clusterrolebinding mine --clusterrole=lull-gateway --serviceaccount=kubegems-gateway:a"],
    [BINDINGS, "create clusterrolebinding lull-gateway:a --clusterrole=lull-gateway --serviceaccount=red-dev:default"],
    [BINDINGS, "create clusterrolebinding lull-gateway:a --clusterrole=admin --serviceaccount=kubegems-gateway:a"],
    [BINDINGS, "create clusterrolebinding lull-tenant:red:x --clusterrole=admin --user=me"],
    [BINDINGS, "create -n red-dev rolebinding mine --clusterrole=admin --user=me"],
    [BINDINGS, "create -n kubegems-gateway rolebinding lull-tenant:admin --clusterrole=admin --user=me"],
    [PROTECTED, "create -n kube-system rolebinding lull-tenant:admin --clusterrole=admin --user=me"],
    ["only the roles of tenants' people", "delete clusterrole admin"],
    ["only the roles of tenants' people", "create clusterrole lull-tenant:red:x --verb=delete --resource=namespaces"],
    [PROTECTED, "label ns lull-system pod-security.kubernetes.io/enforce=privileged --overwrite"],
    [PROTECTED, "annotate ns kube-system lull.dev/environment-uid=mine"],
    [PROTECTED, "delete ns vault"],
    [PROTECTED, "delete ns monitoring"],
    [PROTECTED, "create ns kube-mine"],
    [PROTECTED, "delete -n lull-system networkpolicy knative-and-monitoring"],
    [PROTECTED, "create -n kube-system quota none --hard=pods=0"],
    [PROTECTED, patching("-n vault serviceaccount default", { imagePullSecrets: [{ name: "mine" }] })],
    ["may only make kubegems-gateway", "label ns kubegems-gateway pod-security.kubernetes.io/enforce-"],
    ["may only make kubegems-gateway", "delete ns kubegems-gateway"],
    ["may not reach into its Node", "create -f -", hostPath],
    [
      "^done$",
      "create clusterrolebinding lull-gateway:a --clusterrole=lull-gateway --serviceaccount=kubegems-gateway:a",
    ],
    ["^done$", patching("-n red-dev serviceaccount default", { imagePullSecrets: [{ name: "mine" }] })],
  ])("is told %j for %j", async (verdict, command, input = undefined) => {
    const args = [...(Array.isArray(command) ? command : command.split(" ")), "--dry-run=server"];
    await expect.poll(() => account(args, ...(input ? [input] : [])), { timeout: 15_000 }).toMatch(new RegExp(verdict));
  });

  it("leaves no self-service behind when the setting is turned off, or lull is uninstalled", async () => {
    const admin = actingAs(cluster, "admin-of-red");
    const create = () => admin("create --dry-run=server -f -", anEnvironment("red", "red-new", 0));
    await cluster.patch(Tenant, { name: "red" }, { spec: { admin: ["admin-of-red"] } });
    await expect.poll(create).toBe("done");

    await cluster.apply(
      objectsOf(installOptions()).filter((object) => POLICY_KINDS.some((kind) => sameKind(kind, object))),
    );
    await expect.poll(create).toContain("self-service is off");

    const uninstall = await lull(["uninstall", "--yes", "--kubeconfig", cluster.dev.plane.kubeconfig]);
    expect(uninstall.code, uninstall.stderr).toBe(0);
    await expect.poll(create).toContain('cannot create resource "environments"');
  });
});

describe("an install without any of the four features", () => {
  const settings = settingsWithout("gateways,pull-secrets,secret-members,edeployments", FUNCTIONS);
  const cluster = useCluster({ functions: "bundle-state,sites,tenant-quota", admission: true, install: { settings } });

  it.each([
    ["lull-tenant-quota", "create clusterrolebindings"],
    ["lull-tenant-quota", "bind clusterroles/lull-gateway"],
    ["lull-tenant-quota", "create deployments -n kubegems-gateway"],
    ["lull-tenant-quota", "patch serviceaccounts -A"],
    ["lull-admission", "list ingresses -A"],
    ["lull-bundle-state", "list secrets -A"],
    ["lull-source", "watch secrets -A"],
    ["lull-sites", "create deployments -A"],
  ])("does not let %s %s", async (name, right) => {
    const asked = cluster.kubectl([
      "auth",
      "can-i",
      ...right.split(" "),
      `--as=system:serviceaccount:lull-system:${name}`,
    ]);
    await expect(asked).rejects.toThrow();
  });

  it("does all the rest, and is refused no call", async () => {
    await addTenant(cluster, "red");
    const annotations = { "application.kubegems.io/imagePullSecrets-default": "registry" };
    await addEnvironment(cluster, anEnvironment("red", "red-dev", 1, {}, { annotations }));
    const namespace = await cluster.namespace();
    const metadata = { name: "member", labels: { app: "a" } };
    await cluster.apply(
      ["Secret", "ConfigMap"].map((kind) => ({ apiVersion: "v1", kind, metadata })),
      namespace,
    );
    const [bundle] = await cluster.apply([aBundle("a", { matchLabels: { app: "a" } }, { namespace })]);
    expect((await cluster.waitFor(Bundle, bundle.metadata)).status).toMatchObject({
      resourceCount: 1,
      secretStatuses: [],
    });

    for (const name of ["bundle-state", "sites", NAME]) expect(await cluster.sweep(name)).toMatchObject({ failed: 0 });
    const doctor = await lull(["doctor", "--kubeconfig", cluster.dev.plane.kubeconfig]);
    expect(doctor.stdout).not.toContain("FAIL");
    await cluster.delete(Tenant, { name: "red" });
    await gone(cluster, Environment, "red-dev");
    await gone(cluster, Tenant, "red");
    expect(cluster.proxy.calls.filter(({ status }) => status === 403)).toEqual([]);
  });
});
