import type { FunctionDef } from "../../shared/api/define.ts";
import { FUNCTION_LABEL, identityOf } from "../../shared/api/install.ts";
import type { Setting } from "../../shared/api/settings.ts";
import { KnativeService } from "../../shared/knative/kinds.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { DELIVERY_MS } from "../../shared/reconcile/timing.ts";
import { getOwn, sortedUnique } from "../../shared/util/values.ts";
import { manifest, PART_OF } from "./manifest.ts";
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

/** The container that runs `lull serve NAME`, with those of `settings` that the install sets. */
export function containerFor(
  name: string,
  settings: Setting<unknown>[],
  options: InstallOptions,
  defaultMemory = "256Mi",
): object {
  const memory = getOwn(options.memory, name) ?? defaultMemory;
  const env = sortedUnique(settings.map((each) => each.name))
    .filter((each) => Object.hasOwn(options.settings, each))
    // Kubernetes would expand `$(NAME)`.
    .map((each) => ({ name: each, value: options.settings[each]?.replaceAll("$", "$$$$") }));
  return {
    name: "lull",
    image: options.image,
    args: ["serve", name],
    env: [
      ...env,
      { name: "NODE_OPTIONS", value: `--max-old-space-size=${Math.floor(mebibytesIn(memory) * HEAP_SHARE)}` },
    ],
    resources: { requests: { cpu: "50m", memory: "96Mi" }, limits: { cpu: "1", memory } },
    securityContext: RESTRICTED,
  };
}

export function podSpecFor(name: string, container: object, { pullSecrets }: InstallOptions): object {
  const imagePullSecrets = pullSecrets.length > 0 ? pullSecrets.map((each) => ({ name: each })) : undefined;
  return { serviceAccountName: identityOf(name), imagePullSecrets, containers: [container] };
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
  };
  const { volumes, volumeMounts } = mountsOf(fn, options);
  const container = {
    ...containerFor(fn.name, settingsOf(fn), options, fn.memory),
    volumeMounts,
    readinessProbe: { httpGet: { path: "/health/readiness" } },
    livenessProbe: { httpGet: { path: "/health/liveness" }, timeoutSeconds: 5 },
  };
  const template = {
    metadata: { labels: { ...PART_OF, [FUNCTION_LABEL]: fn.name }, annotations },
    spec: { ...podSpecFor(fn.name, container, options), volumes, timeoutSeconds: DELIVERY_MS / 1000 },
  };
  return manifest(KnativeService, { name: fn.name, labels }, { spec: { template } });
}
