import { apisOf } from "../../shared/admission/hooks.ts";
import { identityOf, SYSTEM_NAMESPACE } from "../../shared/install.ts";
import { Namespace } from "../../shared/kube/kinds.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { admissionServer, hasAdmission } from "./admission.ts";
import { crdFor } from "./crds.ts";
import { broker, sources, wiringOf } from "./eventing.ts";
import { manifest, ofFunction } from "./manifest.ts";
import type { InstallOptions } from "./options.ts";
import { accountWith, rightsOf } from "./rbac.ts";
import { serviceOf } from "./serving.ts";
import { webhookConfigurations } from "./webhooks.ts";

/** Some of the install's objects, and their file under `knative/`. */
export interface Part {
  path: string;
  objects: Manifest[];
}

/** The whole install, in an order that one `kubectl apply` accepts. */
export function installOf(options: InstallOptions): Part[] {
  const { functions } = options;
  return [
    ...functions.map((fn) => ({
      path: `${fn.name}/crds.yaml`,
      objects: ofFunction(
        fn.name,
        apisOf(fn).map((api) => crdFor(api, options)),
      ),
    })),
    { path: "core/namespace.yaml", objects: [manifest(Namespace, { name: SYSTEM_NAMESPACE })] },
    { path: "core/broker.yaml", objects: [broker(options)] },
    ...functions.flatMap((fn) => {
      const part = (file: string, objects: Manifest[]): Part => ({
        path: `${fn.name}/${file}.yaml`,
        objects: ofFunction(fn.name, objects),
      });
      return [
        part("rbac", [...(fn.manifests ?? []), ...accountWith(identityOf(fn.name), rightsOf(fn, options))]),
        part("eventing", wiringOf(fn, options)),
        part("service", [serviceOf(fn, options)]),
      ];
    }),
    ...(hasAdmission(options)
      ? [
          { path: "admission/server.yaml", objects: admissionServer(options) },
          { path: "admission/webhooks.yaml", objects: webhookConfigurations(options) },
        ]
      : []),
    // Last, because an adapter skips a kind whose CRD is not there when it starts.
    { path: "core/sources.yaml", objects: sources(options) },
  ];
}
