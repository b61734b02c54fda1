import { apisOf, type FunctionDef } from "../../shared/api/define.ts";
import { identityOf } from "../../shared/api/install.ts";
import type { Manifest } from "../../shared/kube/objects.ts";
import { includesKind } from "../../shared/kube/objects.ts";
import { admissionServer, hasAdmission } from "./admission.ts";
import { crdFor } from "./crds.ts";
import { eventPolicy } from "./event-policy.ts";
import { broker, sources, wiringOf } from "./eventing.ts";
import { invoker } from "./invoker.ts";
import { ofFunction } from "./manifest.ts";
import { monitoring } from "./monitoring/index.ts";
import { systemNamespace } from "./namespace.ts";
import type { InstallOptions } from "./options.ts";
import { eventingPolicies, policiesOf } from "./policies.ts";
import { accountWith, rbacOf } from "./rbac.ts";
import { serviceOf } from "./serving.ts";
import { webhookConfigurations } from "./webhooks.ts";

/** Some of the install's objects, and their file under `knative/`. */
export interface Part {
  folder: string;
  file: string;
  objects: Manifest[];
}

/** The whole install, in an order that one `kubectl apply` accepts. */
export function installOf(options: InstallOptions): Part[] {
  const { functions } = options;
  const admission = hasAdmission(options);
  const parts = [
    ...functions.map((fn) => partOf(fn, "crds", crdsOf(fn, options))),
    { folder: "core", file: "namespace", objects: systemNamespace(options) },
    { folder: "core", file: "policies", objects: eventingPolicies(options) },
    { folder: "core", file: "invoker", objects: invoker() },
    { folder: "broker", file: "broker", objects: broker(options) },
    { folder: "broker", file: "policy", objects: options.oidc ? [eventPolicy(options)] : [] },
    ...functions.flatMap((fn) => [
      partOf(fn, "policies", policiesOf(fn, options)),
      partOf(fn, "rbac", [...(fn.manifests ?? []), ...accountWith(identityOf(fn.name), rbacOf(fn, options))]),
      partOf(fn, "eventing", wiringOf(fn, options)),
      partOf(fn, "service", [serviceOf(fn, options)]),
    ]),
    { folder: "admission", file: "server", objects: admission ? admissionServer(options) : [] },
    { folder: "admission", file: "webhooks", objects: admission ? webhookConfigurations(options) : [] },
    { folder: "monitoring", file: "monitoring", objects: options.monitoring ? monitoring(options) : [] },
    // The sources come last, because an adapter ends if one of its kinds has no CRD.
    { folder: "sources", file: "sources", objects: sources(options) },
  ];
  return parts.filter(({ objects }) => objects.length > 0);
}

export function objectsOf(options: InstallOptions): Manifest[] {
  return installOf(options).flatMap(({ objects }) => objects);
}

function crdsOf(fn: FunctionDef, options: InstallOptions): Manifest[] {
  const kinds = [...fn.roots, ...(fn.idleRoots ?? [])].map(({ kind }) => kind);
  return apisOf(fn).map((api) => crdFor(api, options, includesKind(kinds, api)));
}

function partOf({ name }: FunctionDef, file: string, objects: Manifest[]): Part {
  return { folder: name, file, objects: ofFunction(name, objects) };
}
