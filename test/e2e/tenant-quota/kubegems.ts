import { controllerReference, namespacedKind, type Obj } from "lull/kinds";
import { API_VERSION } from "../../../functions/tenant-quota/api.ts";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { CLASS_LABEL, GATEWAY_NAMESPACE, PLUGINS_LABEL, TENANT_LABEL } from "../../../functions/tenant-quota/labels.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import {
  gatewaySpecOfKubeGems,
  leftByOperator,
  leftInNamespace,
} from "../../../functions/tenant-quota/testing/kubegems.ts";
import type { TestCluster } from "../../support/cluster.ts";
import { upstreamJson } from "../../support/data.ts";
import { aNamespace } from "./builders.ts";

/* Stores what KubeGems' API, webhooks, controller and nginx operator would. None of their programs runs. */

export const NginxIngressController = namespacedKind("networking.kubegems.io/v1beta1", "NginxIngressController");
export const SHARED_BINDING = { name: "ingress-nginx-role" };
const RBAC = "rbac.authorization.k8s.io";

const finalizersOf = (...names: string[]) => names.map((name) => `finalizer.gems.kubegems.io/${name}`);

/** A create keeps a null, as Go's client sends it. */
async function create(cluster: TestCluster, object: object): Promise<Obj> {
  return JSON.parse(await cluster.kubectl(["create", "-f", "-", "-o", "json"], JSON.stringify(object)));
}

function aProgram(namespace: string, name: string) {
  const labels = { program: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: "manager", image: "manager" }] } };
  const spec = { replicas: 1, selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { namespace, name }, spec };
}

/** Installs the Deployments and webhook configurations that the steps name, and the operator's CRD and role. */
export async function installKubeGems(cluster: TestCluster) {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const { kind, plural } = NginxIngressController;
  const metadata = { name: `${plural}.networking.kubegems.io` };
  const versions = [{ name: "v1beta1", served: true, storage: true, schema }];
  await cluster.apply([
    {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata,
      spec: { group: "networking.kubegems.io", scope: "Namespaced", names: { kind, plural }, versions },
    },
    aNamespace("kubegems-local"),
    aNamespace(GATEWAY_NAMESPACE, { labels: { [PLUGINS_LABEL]: "gateway" } }),
    aProgram("kubegems-local", "kubegems-local-controller"),
    aProgram(GATEWAY_NAMESPACE, "ingress-nginx-operator-controller-manager"),
    ...["Validating", "Mutating"].map((phase) => ({
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: `${phase}WebhookConfiguration`,
      metadata: { name: "kubegems-local-controller-webhook" },
    })),
    {
      apiVersion: `${RBAC}/v1`,
      kind: "ClusterRole",
      metadata: SHARED_BINDING,
      rules: [{ apiGroups: [""], resources: ["secrets"], verbs: ["get", "list", "watch"] }],
    },
  ]);
  await cluster.kubectl(["wait", "--for=condition=Established", `crd/${metadata.name}`]);
}

/** Puts these ServiceAccounts of the gateways' namespace in the operator's one binding. */
export function bindAccounts(cluster: TestCluster, names: string[]) {
  const subjects = names.map((name) => ({ kind: "ServiceAccount", namespace: GATEWAY_NAMESPACE, name }));
  const roleRef = { apiGroup: RBAC, kind: "ClusterRole", ...SHARED_BINDING };
  return cluster.apply([
    { apiVersion: `${RBAC}/v1`, kind: "ClusterRoleBinding", metadata: SHARED_BINDING, roleRef, subjects },
  ]);
}

export async function addTenantOfKubeGems(cluster: TestCluster, name: string, hard: object, isolation: object) {
  const finalizers = finalizersOf("resourcequota", "networkpolicy", "environment", "gateway");
  const [tenant] = await cluster.apply([
    {
      apiVersion: API_VERSION,
      kind: Tenant.kind,
      metadata: { name, finalizers },
      spec: { tenantName: name, admin: [] },
    },
  ]);
  const metadata = { name, labels: { [TENANT_LABEL]: name }, ownerReferences: [controllerReference(tenant)] };
  await cluster.apply([
    {
      apiVersion: API_VERSION,
      kind: TenantResourceQuota.kind,
      metadata,
      spec: { hard: { "limits.memory": "0", "requests.storage": "0", ...hard } },
    },
    {
      apiVersion: API_VERSION,
      kind: "TenantNetworkPolicy",
      metadata: { ...metadata, finalizers: finalizersOf("networkpolicy") },
      spec: { tenant: name, ...isolation },
    },
  ]);
}

export async function addEnvironmentOfKubeGems(cluster: TestCluster, name: string, { resourceQuota, ...spec }) {
  const defaults = upstreamJson("tenant-quota/defaults.json").Environment;
  const whole = {
    ...defaults,
    namespace: name,
    resourceQuota: { ...defaults.resourceQuota, ...resourceQuota },
    ...spec,
  };
  const labels = {
    [TENANT_LABEL]: whole.tenant,
    "gems.kubegems.io/project": whole.project,
    "gems.kubegems.io/environment": name,
  };
  const metadata = { name, labels, finalizers: finalizersOf("namespace") };
  const [environment] = await cluster.apply([{ apiVersion: API_VERSION, kind: "Environment", metadata, spec: whole }]);
  await cluster.apply(leftInNamespace(environment));
  return environment;
}

export async function addGatewayOfKubeGems(cluster: TestCluster, tenant: string, name: string, fields = {}) {
  const spec = gatewaySpecOfKubeGems(tenant, name, fields);
  const labels = { [TENANT_LABEL]: tenant, [CLASS_LABEL]: spec.ingressClass };
  const gateway = await create(cluster, {
    apiVersion: API_VERSION,
    kind: TenantGateway.kind,
    metadata: { name, labels, finalizers: finalizersOf("gateway") },
    spec,
  });
  const controller = await create(cluster, {
    apiVersion: NginxIngressController.apiVersion,
    kind: NginxIngressController.kind,
    metadata: {
      namespace: GATEWAY_NAMESPACE,
      name,
      ownerReferences: [controllerReference(gateway)],
      finalizers: ["nginxingresscontroller.networking.kubegems.io/finalizer"],
    },
  });
  await cluster.apply(Object.values(leftByOperator({ ...gateway, spec }, controller)));
}
