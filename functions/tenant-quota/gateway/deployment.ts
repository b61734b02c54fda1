import { util } from "lull";
import type { Deployment } from "lull/kinds";
import { type ResourceList, resourcesOf, toList } from "../resources.ts";
import { specOf, type TenantGateway } from "./api.ts";
import { imageText, isRecent } from "./image.ts";

type DeploymentSpec = NonNullable<Deployment["spec"]>;
type PodSpec = NonNullable<DeploymentSpec["template"]["spec"]>;
type Container = PodSpec["containers"][number];

const METRICS_PORT = 10254;

/** The API server fills in these fields. Any other field that was not asked for is drift. */
export const DEFAULTED = new Set([
  "apiVersion",
  "creationTimestamp",
  "dnsPolicy",
  "periodSeconds",
  "progressDeadlineSeconds",
  "protocol",
  "restartPolicy",
  "revisionHistoryLimit",
  "schedulerName",
  "scheme",
  "serviceAccount",
  "strategy",
  "successThreshold",
  "terminationGracePeriodSeconds",
  "terminationMessagePath",
  "terminationMessagePolicy",
  "timeoutSeconds",
]);

export function controllerOfClass(ingressClass: string): string {
  return `kubegems.io/ingress-nginx-${ingressClass}`;
}

/** Without `spec.replicas` the Deployment keeps its size, which an autoscaler may be setting. */
export function replicasOf(gateway: TenantGateway, seen: Deployment | undefined): number {
  return specOf(gateway).replicas ?? Math.max(1, seen?.spec?.replicas ?? 1);
}

export function deploymentSpec(
  gateway: TenantGateway,
  labels: Record<string, string>,
  seen: Deployment | undefined,
): DeploymentSpec {
  const { name } = gateway.metadata;
  // The rest of the template's metadata stays: `kubectl rollout restart` annotates it, and the nginx operator named it.
  const metadata = { ...seen?.spec?.template.metadata, labels: { ...labels, app: name } };
  const container = containerOf(gateway);
  const basic = { serviceAccountName: name, containers: [container] };
  // Pods that already run with the basic spec keep it until something else restarts them.
  const isBasic = !isRecent(specOf(gateway).image.tag) || isAsWanted(seen?.spec?.template.spec, basic);
  return {
    replicas: replicasOf(gateway, seen),
    selector: { matchLabels: { app: name } },
    template: { metadata, spec: isBasic ? basic : { ...basic, ...recentPodSpec(container) } },
  };
}

/** Gives what ingress-nginx's own manifest sets for its last releases. Old ones need to escalate their privileges. */
function recentPodSpec(container: Container): PodSpec {
  const securityContext = {
    ...container.securityContext,
    allowPrivilegeEscalation: false,
    runAsNonRoot: true,
    runAsGroup: 82,
    seccompProfile: { type: "RuntimeDefault" },
  };
  // Old releases serve nginx's metrics unasked.
  const args = [...(container.args ?? []), "--enable-metrics=true"];
  return {
    containers: [{ ...container, args, securityContext }],
    nodeSelector: { "kubernetes.io/os": "linux" },
    terminationGracePeriodSeconds: 300,
  };
}

function containerOf(gateway: TenantGateway): Container {
  const { name } = gateway.metadata;
  const { image, ingressClass, workload } = specOf(gateway);
  const probe = { httpGet: { path: "/healthz", port: METRICS_PORT }, initialDelaySeconds: 10 };
  return {
    name,
    image: imageText(image),
    imagePullPolicy: image.pullPolicy,
    args: [
      "/nginx-ingress-controller",
      `--publish-service=$(POD_NAMESPACE)/${name}`,
      `--configmap=$(POD_NAMESPACE)/${name}`,
      `--election-id=${name}-lock`,
      `--ingress-class=${ingressClass}`,
      `--controller-class=${controllerOfClass(ingressClass)}`,
    ],
    ports: [
      { name: "http", containerPort: 80 },
      { name: "https", containerPort: 443 },
      { name: "metrics", containerPort: METRICS_PORT },
    ],
    env: [
      { name: "POD_NAMESPACE", valueFrom: { fieldRef: { fieldPath: "metadata.namespace" } } },
      { name: "POD_NAME", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
      { name: "LD_PRELOAD", value: "/usr/local/lib/libmimalloc.so" },
    ],
    resources: { requests: asStored(workload?.resources?.requests), limits: asStored(workload?.resources?.limits) },
    securityContext: {
      runAsUser: 101,
      allowPrivilegeEscalation: true,
      capabilities: { drop: ["ALL"], add: ["NET_BIND_SERVICE"] },
    },
    lifecycle: { preStop: { exec: { command: ["/wait-shutdown"] } } },
    livenessProbe: { ...probe, failureThreshold: 5 },
    readinessProbe: { ...probe, failureThreshold: 3 },
  };
}

function asStored(list: ResourceList | undefined): Record<string, string> | undefined {
  const resources = resourcesOf(list);
  return resources.size > 0 ? toList(resources) : undefined;
}

/** Says whether `stored` equals `wanted`, apart from what the API server fills in. */
export function isAsWanted(stored: unknown, wanted: unknown): boolean {
  if (Array.isArray(stored) && Array.isArray(wanted))
    return stored.length === wanted.length && wanted.every((item, i) => isAsWanted(stored[i], item));
  if (!util.isRecord(stored) || !(util.isRecord(wanted) || wanted === undefined)) return stored === wanted;
  return Object.keys({ ...stored, ...wanted }).every(
    (key) =>
      (util.getOwn(wanted, key) === undefined && DEFAULTED.has(key)) ||
      isAsWanted(util.getOwn(stored, key), util.getOwn(wanted, key)),
  );
}
