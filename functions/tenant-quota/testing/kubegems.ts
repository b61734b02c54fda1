import { controllerReference, type Obj } from "lull/kinds";
import { labelsOf } from "../environment/api.ts";
import { APPLICATION_LABEL, GATEWAY_NAMESPACE, PLUGINS_LABEL, TENANT_LABEL } from "../labels.ts";

/* Objects in the shape that KubeGems' controller and its nginx operator give them. */

export const accepted = { metadata: { annotations: { "lull.dev/takeover": "accept" } } };

/** Gives a stored Environment's Namespace, ResourceQuota and LimitRange. */
export function leftInNamespace(environment) {
  const { namespace, resourceQuota, resourceQuotaName, limitRange, limitRangeName } = environment.spec;
  const marks = { labels: labelsOf(environment), ownerReferences: [controllerReference(environment)] };
  const { "limits.storage": _, ...hard } = resourceQuota;
  return [
    { kind: "Namespace", metadata: { name: namespace, ...marks } },
    { kind: "ResourceQuota", metadata: { namespace, name: resourceQuotaName, ...marks }, spec: { hard } },
    { kind: "LimitRange", metadata: { namespace, name: limitRangeName, ...marks }, spec: { limits: limitRange } },
  ].map((each) => ({ apiVersion: "v1", ...each }));
}

/** `levels` has those of `tenant`, `project` and `environment` at which the Environment is isolated. */
export function policyOfKubeGems(environment, levels: string[], except: string[]) {
  const labels = labelsOf(environment);
  const from = (matchExpressions: object[]) => ({ from: [{ namespaceSelector: { matchExpressions } }] });
  const within = levels.map((level) => `gems.kubegems.io/${level}`);
  return {
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata: { namespace: environment.spec.namespace, name: "default", labels },
    spec: {
      podSelector: {},
      policyTypes: ["Ingress"],
      ingress: [
        { from: [{ ipBlock: { cidr: "0.0.0.0/0", except } }] },
        from([{ key: PLUGINS_LABEL, operator: "Exists" }]),
        from(within.map((key) => ({ key, operator: "In", values: [labels[key]] }))),
      ],
    },
  };
}

/** Gives a gateway's spec as KubeGems' webhook completes it. */
export function gatewaySpecOfKubeGems(tenant: string, name: string, spec = {}) {
  const extraLabels = {
    [TENANT_LABEL]: tenant,
    [APPLICATION_LABEL]: name,
    "gateway.kubegems.io/type": "ingress-nginx",
  };
  return {
    tenant,
    type: "NodePort",
    replicas: 1,
    ingressClass: `${name}-${tenant}`,
    baseDomain: "*.kubegems.io",
    image: { repository: "docker.io/kubegems/ingress-nginx-controller", tag: "v1.3.0", pullPolicy: "IfNotPresent" },
    service: null,
    workload: { resources: {}, extraLabels },
    ...spec,
  };
}

/** Gives what the operator makes for a gateway's NginxIngressController, which is `owner`. */
export function leftByOperator({ metadata: { name }, spec }, owner: Obj) {
  const at = { namespace: GATEWAY_NAMESPACE, name };
  const metadata = { ...at, ownerReferences: [controllerReference(owner)] };
  const { ingressClass, image, workload } = spec;
  const controller = `kubegems.io/ingress-nginx-${ingressClass}`;
  const fromPod = (variable: string, fieldPath: string) => ({ name: variable, valueFrom: { fieldRef: { fieldPath } } });
  const probe = (failureThreshold: number) => ({
    failureThreshold,
    httpGet: { path: "/healthz", port: 10254 },
    initialDelaySeconds: 10,
  });
  const container = {
    name,
    image: `${image.repository}:${image.tag}`,
    imagePullPolicy: image.pullPolicy,
    args: [
      "/nginx-ingress-controller",
      ...["publish-service", "configmap"].map((flag) => `--${flag}=$(POD_NAMESPACE)/${name}`),
      `--election-id=${name}-lock`,
      `--ingress-class=${ingressClass}`,
      `--controller-class=${controller}`,
    ],
    ports: Object.entries({ http: 80, https: 443, metrics: 10254 }).map(([name, containerPort]) => ({
      name,
      containerPort,
    })),
    securityContext: {
      capabilities: { drop: ["ALL"], add: ["NET_BIND_SERVICE"] },
      runAsUser: 101,
      allowPrivilegeEscalation: true,
    },
    env: [
      fromPod("POD_NAMESPACE", "metadata.namespace"),
      fromPod("POD_NAME", "metadata.name"),
      { name: "LD_PRELOAD", value: "/usr/local/lib/libmimalloc.so" },
    ],
    resources: workload.resources,
    lifecycle: { preStop: { exec: { command: ["/wait-shutdown"] } } },
    livenessProbe: probe(5),
    readinessProbe: probe(3),
  };
  const template = {
    metadata: { ...at, labels: { app: name, ...workload.extraLabels } },
    spec: { serviceAccountName: name, containers: [container] },
  };
  // The operator's later versions leave the ports in no set order.
  const ports = Object.entries({ https: 443, http: 80 }).map(([name, port]) => ({
    name,
    protocol: "TCP",
    port,
    targetPort: port,
  }));
  return {
    ingressClass: {
      apiVersion: "networking.k8s.io/v1",
      kind: "IngressClass",
      metadata: { name: ingressClass },
      spec: { controller },
    },
    account: { apiVersion: "v1", kind: "ServiceAccount", metadata },
    configMap: { apiVersion: "v1", kind: "ConfigMap", metadata, data: spec.configMapData },
    deployment: {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { ...metadata, labels: workload.extraLabels },
      spec: { replicas: spec.replicas, selector: { matchLabels: { app: name } }, template },
    },
    service: {
      apiVersion: "v1",
      kind: "Service",
      metadata: { ...metadata, labels: spec.service?.extraLabels },
      spec: { type: spec.type, selector: { app: name }, ports },
    },
  };
}
