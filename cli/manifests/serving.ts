import type { FunctionDef } from "../../shared/api/define.ts";
import { FUNCTION_LABEL, identityOf, PART_OF } from "../../shared/api/install.ts";
import { BROKER, type Setting } from "../../shared/api/settings.ts";
import { KnativeService } from "../../shared/knative/kinds.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { DELIVERY_MS } from "../../shared/reconcile/timing.ts";
import { compareText } from "../../shared/util/text.ts";
import { getOwn } from "../../shared/util/values.ts";
import { commonMounts, type Mounts, variablesOf } from "./environment.ts";
import { manifest } from "./manifest.ts";
import { mountsOf } from "./mounts.ts";
import { IDLE_WINDOW, type InstallOptions, MAX_SCALE, mebibytesIn, settingIn, settingsOf } from "./options.ts";

/** Pod Security `restricted`, on the container: Knative refuses a pod's `securityContext` by default. */
export const RESTRICTED = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ["ALL"] },
  runAsNonRoot: true,
  seccompProfile: { type: "RuntimeDefault" },
};

/** V8's own limit is above the container's, so the kernel would kill the process before V8 had to collect. */
const HEAP_SHARE = 0.75;

/** A function calls the API server at once, which fails until the sidecar runs. */
export const MESH_ANNOTATIONS = { "proxy.istio.io/config": '{"holdApplicationUntilProxyStarts": true}' };

interface PodParts {
  /** The container gets those of these that the install sets. */
  settings: Setting<unknown>[];
  /** The memory limit, unless the install sets one. */
  memory?: string;
  mounts?: Mounts[];
  /** Further fields of the container. */
  container: object;
}

/** The spec of a pod that runs `lull serve NAME`. */
export function podSpecFor(name: string, parts: PodParts, options: InstallOptions): object {
  const { pullSecrets, environment } = options;
  const memory = getOwn(options.memory, name) ?? parts.memory ?? "256Mi";
  const mounts = [commonMounts(environment, settingIn(options, BROKER)), ...(parts.mounts ?? [])];
  const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);
  const container = {
    name: "lull",
    image: options.image,
    args: ["serve", name],
    env: envOf(parts.settings, memory, options),
    envFrom: unlessEmpty(environment.secrets.map((each) => ({ secretRef: { name: each } }))),
    resources: { requests: { cpu: "50m", memory: "96Mi" }, limits: { cpu: "1", memory } },
    securityContext: { ...RESTRICTED, readOnlyRootFilesystem: !options.writableRoot },
    volumeMounts: mounts.flatMap(({ volumeMounts }) => volumeMounts),
    ...parts.container,
  };
  return {
    serviceAccountName: identityOf(name),
    imagePullSecrets: unlessEmpty(pullSecrets.map((each) => ({ name: each }))),
    containers: [container],
    volumes: mounts.flatMap(({ volumes }) => volumes),
  };
}

function envOf(settings: Setting<unknown>[], memory: string, options: InstallOptions): object[] {
  const { NODE_OPTIONS, ...variables } = variablesOf(options.environment);
  const own = Object.entries(options.settings).filter(([name]) => settings.some((each) => each.name === name));
  // The last of a repeated option counts, so the user's can change the heap's limit.
  const node = [`--max-old-space-size=${Math.floor(mebibytesIn(memory) * HEAP_SHARE)}`, NODE_OPTIONS].filter(Boolean);
  const sorted = [...own, ...Object.entries(variables)].sort(([a], [b]) => compareText(a, b));
  // Kubernetes would expand `$(NAME)`.
  return [...sorted, ["NODE_OPTIONS", node.join(" ")]].map(([name, value]) => ({
    name,
    value: value?.replaceAll("$", "$$$$"),
  }));
}

export function serviceOf(fn: FunctionDef, options: InstallOptions): Manifest {
  const minScale = options.minScale[fn.name] ?? 0;
  const labels = { "networking.knative.dev/visibility": "cluster-local", "app.kubernetes.io/component": "function" };
  const annotations = {
    "autoscaling.knative.dev/window": settingIn(options, IDLE_WINDOW),
    // This saves resources and is not a lock: two pods can still overlap.
    "autoscaling.knative.dev/max-scale": String(Math.max(settingIn(options, MAX_SCALE), minScale)),
    "autoscaling.knative.dev/min-scale": minScale > 0 ? String(minScale) : undefined,
    // Requests then always come through the activator, so the NetworkPolicy need not know the cluster's ingress.
    "autoscaling.knative.dev/target-burst-capacity": "-1",
    ...(options.mesh && MESH_ANNOTATIONS),
  };
  const container = {
    readinessProbe: { httpGet: { path: "/health/readiness" } },
    livenessProbe: { httpGet: { path: "/health/liveness" }, timeoutSeconds: 5 },
  };
  const parts = { settings: settingsOf(fn), memory: fn.memory, mounts: mountsOf(fn, options), container };
  const template = {
    metadata: { labels: { ...PART_OF, [FUNCTION_LABEL]: fn.name }, annotations },
    spec: { ...podSpecFor(fn.name, parts, options), timeoutSeconds: DELIVERY_MS / 1000 },
  };
  return manifest(KnativeService, { name: fn.name, labels }, { spec: { template } });
}
