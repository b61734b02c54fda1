import { identityOf, PART_OF, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { BROKER, LOG_LEVEL, PORT, ROOT_SELECTOR } from "../../shared/api/settings.ts";
import { Deployment, namespacedKind, Secret, Service } from "../../shared/kube/kinds.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { caBundleTargets } from "../../shared/server/admission/ca-bundles.ts";
import { ADMISSION, ADMISSION_SETTINGS, SERVED_FUNCTIONS, TLS_SECRET } from "../../shared/server/admission/names.ts";
import { webhooksOf } from "../../shared/server/admission/webhooks.ts";
import { manifest } from "./manifest.ts";
import { ingressPolicy } from "./namespace.ts";
import { API_SERVER_CIDRS, type InstallOptions, settingIn } from "./options.ts";
import { accountWith, admissionRbac, brokerRule, type ScopedRule } from "./rbac.ts";
import { MESH_ANNOTATIONS, podSpecFor } from "./serving.ts";
import { certificateSource, issuesItself } from "./tls.ts";

/** The NetworkPolicy that says who may call the admission server. */
export const API_SERVER_POLICY = "api-server";
const ADMISSION_LABELS = { "app.kubernetes.io/name": identityOf(ADMISSION) };
const ADMISSION_POD_PORT = 8443;
const PodDisruptionBudget = namespacedKind("policy/v1", "PodDisruptionBudget");

/** Whether the install has an admission server: it was asked for, and some function has a use for it. */
export function hasAdmission({ admission, functions }: InstallOptions): boolean {
  return admission && caBundleTargets(functions).length > 0;
}

/** The admission server is a plain Deployment, because the API server needs TLS straight to a ClusterIP. */
export function admissionServer(options: InstallOptions): Manifest[] {
  const selector = { matchLabels: ADMISSION_LABELS };
  // No label selects the API server. Unless its addresses are given, this one port is open to all.
  const from = settingIn(options, API_SERVER_CIDRS).map((cidr) => ({ ipBlock: { cidr } }));
  const ingress = { from: from.length > 0 ? from : undefined, ports: [{ protocol: "TCP", port: ADMISSION_POD_PORT }] };
  const ports = [{ name: "https", port: 443, targetPort: ADMISSION_POD_PORT }];
  const spread = { maxSkew: 1, topologyKey: "kubernetes.io/hostname", whenUnsatisfiable: "ScheduleAnyway" };
  // The API server is in no mesh, and speaks TLS to the server itself.
  const inMesh = { ...MESH_ANNOTATIONS, "traffic.sidecar.istio.io/excludeInboundPorts": String(ADMISSION_POD_PORT) };
  const template = {
    metadata: { labels: { ...PART_OF, ...ADMISSION_LABELS }, annotations: options.mesh ? inMesh : undefined },
    spec: {
      ...podSpec(options),
      topologySpreadConstraints: [{ ...spread, labelSelector: selector }],
    },
  };
  return [
    ...accountWith(identityOf(ADMISSION), serverRbac(options)),
    ...certificateSource(options),
    manifest(Service, { name: ADMISSION, labels: ADMISSION_LABELS }, { spec: { selector: ADMISSION_LABELS, ports } }),
    manifest(Deployment, { name: ADMISSION }, { spec: { replicas: 2, selector, template } }),
    manifest(PodDisruptionBudget, { name: ADMISSION }, { spec: { maxUnavailable: 1, selector } }),
    ingressPolicy(API_SERVER_POLICY, selector, ingress),
  ];
}

function serverRbac(options: InstallOptions): ScopedRule[] {
  const { functions } = options;
  const own = issuesItself(options);
  const verbs = own ? ["get", "patch"] : ["get"];
  return [
    ...functions.flatMap(admissionRbac),
    ...(own ? caBundleTargets(functions).map(({ kind, name }) => ({ kind, verbs, names: [name] })) : []),
    { kind: Secret, verbs, namespace: SYSTEM_NAMESPACE, names: [TLS_SECRET] },
    ...(webhooksOf(functions).some(({ wakes }) => wakes) ? [brokerRule(options)] : []),
  ];
}

function podSpec(options: InstallOptions): object {
  const { functions } = options;
  const own = {
    PORT: String(ADMISSION_POD_PORT),
    [SERVED_FUNCTIONS.name]: functions.map(({ name }) => name).join(","),
  };
  const settings = [
    PORT,
    BROKER,
    LOG_LEVEL,
    ROOT_SELECTOR,
    ...ADMISSION_SETTINGS,
    ...functions.flatMap((fn) => fn.settings ?? []),
  ];
  const probe = (path: string): object => ({
    httpGet: { path, port: ADMISSION_POD_PORT, scheme: "HTTPS" },
    timeoutSeconds: 5,
  });
  const container = {
    ports: [{ name: "https", containerPort: ADMISSION_POD_PORT }],
    // It listens once it has a certificate, which may have to wait for the API server.
    startupProbe: { ...probe("/health/liveness"), periodSeconds: 1, failureThreshold: 300 },
    readinessProbe: probe("/health/readiness"),
    livenessProbe: probe("/health/liveness"),
    // Requests keep coming until every kube-proxy has heard that the pod is leaving.
    lifecycle: { preStop: { sleep: { seconds: 5 } } },
  };
  return podSpecFor(ADMISSION, { settings, container }, { ...options, settings: { ...options.settings, ...own } });
}
