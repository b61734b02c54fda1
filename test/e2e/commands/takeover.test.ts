import * as k from "lull/kinds";
import { beforeAll, expect, it } from "vitest";
import { KNATIVE_CRDS } from "../../../cli/dev/knative/crds.ts";
import { crdFor } from "../../../cli/manifests/crds.ts";
import { installOptions } from "../../../cli/manifests/options.ts";
import { toYaml } from "../../../cli/yaml.ts";
import { MachineDeployment, MachineSet } from "../../../functions/machine-deployment/api.ts";
import { EDeployment } from "../../../functions/sites/deployment/api.ts";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { aGroup, aNode, aUnit } from "../../../functions/sites/testing/objects.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { versionOf } from "../../../shared/kube/objects.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn, nameOf } from "./use-lull.ts";

/* A cluster with neither lull nor Knative, but other operators' CRDs and objects. */

const cluster = useCluster({ functions: "bundle-state", proxy: false });
const { run, text, json } = lullOn(cluster);

const THEIR_FINALIZER = "finalizer.gems.kubegems.io/namespace";

/** With none of lull's defaults or selectable fields. */
function theirCrd(kind: k.Kind<unknown>, version = versionOf(kind)) {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: k.CustomResourceDefinition.apiVersion,
    kind: k.CustomResourceDefinition.kind,
    metadata: { name: k.crdNameOf(kind), annotations: { "api-approved.kubernetes.io": "unapproved" } },
    spec: {
      group: k.groupOf(kind),
      names: { kind: kind.kind, plural: kind.plural },
      scope: kind.namespaced ? "Namespaced" : "Cluster",
      versions: [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
}

const an = ({ apiVersion, kind }: k.Kind<unknown>, metadata: object, spec?: object) => ({
  apiVersion,
  kind,
  metadata,
  spec,
});

beforeAll(async () => {
  await text(["uninstall"]);
  for (const { metadata } of KNATIVE_CRDS) await cluster.delete(k.CustomResourceDefinition, metadata);
  await cluster.apply([Tenant, TenantResourceQuota, Environment].map((kind) => theirCrd(kind)));
  const [environment] = await cluster.apply([
    an(
      Environment,
      { name: "web", finalizers: [THEIR_FINALIZER] },
      {
        tenant: "acme",
        project: "shop",
        namespace: "web",
        deletePolicy: "delNamespace",
        resourceQuota: { "limits.cpu": "1" },
      },
    ),
    an(Tenant, { name: "acme" }, {}),
    an(TenantResourceQuota, { name: "acme" }, { hard: { "limits.cpu": "4" } }),
  ]);
  const labels = { "gems.kubegems.io/tenant": "acme", "gems.kubegems.io/environment": "web" };
  await cluster.apply([
    an(k.Namespace, { name: "web", labels, ownerReferences: [k.controllerReference(environment)] }),
  ]);
});

it("plans a takeover of every root", async () => {
  const { summary, roots } = await json(["plan", "--all"]);
  expect(roots.map(({ root }) => root)).toEqual(["Environment/web", "Tenant/acme", "TenantResourceQuota/acme"]);
  expect(summary).toMatchObject({ delete: 0, failed: 0 });
  expect(roots[0].writes.map(nameOf)).toContain("patch Namespace/web");
  expect(await text(["plan", "tenv/web", "--full"])).toMatch(/~ Namespace\/web\n[\s\S]*- metadata.ownerReferences/);
});

it.each([
  {
    root: "MachineSet/default/a",
    flags: [],
    object: an(
      MachineSet,
      { name: "a" },
      { selector: { matchLabels: { a: "b" } }, template: { metadata: { labels: { a: "b" } } } },
    ),
  },
  { root: "NodeUnit/a", flags: ["--all"], object: an(NodeUnit, { name: "a" }, {}) },
])("plans $root, whose function reads other kinds that have no CRD yet", async ({ root, flags, object }) => {
  const { summary, roots } = await json(["plan", ...flags, "-f", "-"], toYaml([object]));
  expect(summary).toMatchObject({ failed: 0 });
  expect(roots.map((each) => each.root)).toContain(root);
});

it("plans a file whose kind has no CRD yet, with lull's defaults", async () => {
  const labels = { pool: "a" };
  const template = { metadata: { labels }, spec: { providerSpec: { value: {} }, versions: { kubelet: "1.33.4" } } };
  const pool = an(MachineDeployment, { name: "a" }, { selector: { matchLabels: labels }, template });
  const { roots } = await json(["plan", "-f", "-"], toYaml([pool]));
  expect(roots).toMatchObject([{ root: "MachineDeployment/default/a", state: "live" }]);
  expect(roots[0].writes.length).toBeGreaterThan(0);
});

it("plans for a user who may only read, and says what it had to guess", async () => {
  const rules = [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list"] }];
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "reader" };
  const subjects = [{ kind: "ServiceAccount", name: "reader", namespace: SYSTEM_NAMESPACE }];
  await cluster.apply([
    an(k.ServiceAccount, { name: "reader", namespace: SYSTEM_NAMESPACE }),
    { ...an(k.ClusterRole, { name: "reader" }), rules },
    { ...an(k.ClusterRoleBinding, { name: "reader" }), roleRef, subjects },
  ]);
  const kubeconfig = await cluster.dev.plane.kubeconfigFor("reader", "reader.kubeconfig");
  const file = toYaml([an(TenantResourceQuota, { name: "acme" }, { hard: { "limits.cpu": "9" } })]);
  await expect
    .poll(async () => (await run(["plan", "-f", "-", "--full", "--kubeconfig", kubeconfig], file)).stdout)
    .toMatch(/"9"[\s\S]*warning: TenantResourceQuota\/acme would be refused now[\s\S]*did not let you try/);
});

it("leaves another operator's finalizers when there is nothing to uninstall", async () => {
  expect(await text(["uninstall"])).toBe("lull is not installed.\n");
  expect((await cluster.get(Environment, { name: "web" })).metadata.finalizers).toEqual([THEIR_FINALIZER]);
});

it("refuses to take objects that it cannot see for none, and still plans the other functions", async () => {
  await cluster.apply([theirCrd(NodeUnit, "v1alpha1")]);
  const { code, stdout } = await run(["plan", "--all"]);
  expect(code).toBe(1);
  expect(stdout).toContain("the roots of sites: the CRD nodeunits.site.superedge.io does not serve v1alpha2");
  expect(stdout).toContain("ResourceQuota web/default");
});

it("gets from doctor the command that lets lull's CRD be applied over one with a conversion URL", async () => {
  const theirs = theirCrd(NodeGroup);
  const webhook = { conversionReviewVersions: ["v1"], clientConfig: { url: "https://127.0.0.1:1/convert" } };
  theirs.spec.conversion = { strategy: "Webhook", webhook };
  await cluster.kubectl(["create", "-f", "-"], toYaml([theirs]));
  const ours = toYaml([crdFor(NodeGroup, installOptions())]);
  await expect(cluster.kubectl(["apply", "-f", "-"], ours)).rejects.toThrow("exactly one of url or service");

  const [, name, patch] = /kubectl patch crd (\S+) --type=merge -p '(.*)'/.exec((await run(["doctor"])).stdout);
  await cluster.kubectl(["patch", "crd", name, "--type=merge", "-p", patch]);
  expect(await cluster.kubectl(["apply", "-f", "-"], ours)).toContain("configured");
});

it("sweeps on this machine, with no Knative, until the roots that depend on each other are Ready", async () => {
  const crds = [NodeUnit, NodeGroup, EDeployment].map((api) => crdFor(api, installOptions({ admission: false })));
  for (const api of [NodeUnit, NodeGroup])
    await cluster.kubectl(["delete", "crd", k.crdNameOf(api), "--ignore-not-found"]);
  await cluster.apply([...crds, aNode("edge"), aUnit("east", { nodes: ["edge"] }), aGroup("shops", { selector: {} })]);

  expect(await json(["sweep", "sites", "--local"])).toMatchObject([{ function: "sites", deferred: 0, failed: 0 }]);
  expect((await cluster.get(k.Node, { name: "edge" })).metadata.labels).toMatchObject({ shops: "east" });
  expect(await json(["sweep", "sites", "--local"])).toMatchObject([{ changes: 0, failed: 0 }]);
});
