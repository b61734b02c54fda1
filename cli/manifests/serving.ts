import type { FunctionDef } from "../../shared/define.ts";
import { FUNCTION_LABEL, identityOf } from "../../shared/install.ts";
import { KnativeService } from "../../shared/kube/knative.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { sortedUnique } from "../../shared/model/values.ts";
import type { Setting } from "../../shared/settings.ts";
import { manifest, PART_OF } from "./manifest.ts";
import { IDLE_WINDOW, type InstallOptions, MAX_SCALE, settingIn, settingsOf } from "./options.ts";

/** Pod Security `restricted`, on the container: Knative refuses a pod's `securityContext` by default. */
export const RESTRICTED = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ["ALL"] },
  runAsNonRoot: true,
  seccompProfile: { type: "RuntimeDefault" },
};

/** The container that runs `lull serve NAME`, with those of `settings` that the install sets. */
export function containerFor(
  name: string,
  settings: Setting<unknown>[],
  options: InstallOptions,
  memory = "256Mi",
): object {
  const env = sortedUnique(settings.map((each) => each.name))
    .filter((each) => Object.hasOwn(options.settings, each))
    // Kubernetes would expand `$(NAME)`.
    .map((each) => ({ name: each, value: options.settings[each]?.replaceAll("$", "$$$$") }));
  return {
    name: "lull",
    image: options.image,
    args: ["serve", name],
    env: env.length > 0 ? env : undefined,
    resources: { requests: { cpu: "50m", memory: "96Mi" }, limits: { cpu: "1", memory } },
    securityContext: RESTRICTED,
  };
}

export function serviceOf(fn: FunctionDef, options: InstallOptions): Manifest {
  const annotations = {
    "autoscaling.knative.dev/window": settingIn(options, IDLE_WINDOW),
    // An economy, and no lock: two pods can overlap.
    "autoscaling.knative.dev/max-scale": String(settingIn(options, MAX_SCALE)),
  };
  const container = {
    ...containerFor(fn.name, settingsOf(fn), options, fn.memory),
    readinessProbe: { httpGet: { path: "/health/readiness" } },
    livenessProbe: { httpGet: { path: "/health/liveness" }, timeoutSeconds: 5 },
  };
  return manifest(
    KnativeService,
    { name: fn.name, labels: { "networking.knative.dev/visibility": "cluster-local" } },
    {
      spec: {
        template: {
          metadata: { labels: { ...PART_OF, [FUNCTION_LABEL]: fn.name }, annotations },
          spec: { serviceAccountName: identityOf(fn.name), timeoutSeconds: 60, containers: [container] },
        },
      },
    },
  );
}
