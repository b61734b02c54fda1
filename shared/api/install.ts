import { version } from "../../package.json";
import type { NamespacedName } from "../kube/objects.ts";

/* The names that the manifests and the running functions must agree on. */

export const VERSION: string = version;
export const SYSTEM_NAMESPACE = "lull-system";
/** Members here give no event, or a function's own pod would wake it. */
export const UNWATCHED_NAMESPACES = [SYSTEM_NAMESPACE, "knative-eventing", "knative-serving"];
/** The ServiceAccount whose tokens the commands send to a function. */
export const PROXY_ACCOUNT = "lull-proxy";
export const SOURCE_POD_PREFIX = "apiserversource-";
export const PART_OF = { "app.kubernetes.io/part-of": "lull" };
export const FUNCTION_LABEL = "lull.dev/function";
/** The CloudEvent extension that addresses an event to one function. */
export const FUNCTION_EXTENSION = "lullfunction";
export const RECONCILE_EVENT = "dev.lull.reconcile";
export const PING_EVENT = "dev.knative.sources.ping";

export function inSystem(name: string): Required<NamespacedName> {
  return { namespace: SYSTEM_NAMESPACE, name };
}

/** A function's ServiceAccount, roles, Lease and field manager. */
export function identityOf(functionName: string): string {
  return `lull-${functionName}`;
}

export function interestTriggerOf(functionName: string): string {
  return `${functionName}-interest`;
}

export function sweepSourceOf(functionName: string): string {
  return `${functionName}-sweep`;
}
