import { version } from "../../package.json";
import type { NamespacedName } from "../kube/objects.ts";

/* The names that the manifests and the running functions must agree on. */

/** A user's package of functions. */
export interface Project {
  name: string;
  version: string;
}

/** `lull build` replaces this name with a value. */
declare const LULL_PROJECT: Project | undefined;

/** The project that this code was bundled for. lull's own functions have none. */
export const PROJECT: Project | undefined = typeof LULL_PROJECT === "undefined" ? undefined : LULL_PROJECT;
export const VERSION: string = PROJECT?.version ?? version;
/** Names the install's cluster-scoped objects. No project's name has a dot, so two installs never share a name. */
export const INSTALL: string = PROJECT ? `lull.${PROJECT.name}` : "lull";
/** The namespace in which the functions run. */
export const SYSTEM_NAMESPACE: string = `lull-${PROJECT?.name ?? "system"}`;
/** The prefix of the annotations that the runtime puts on roots, since two installs can share a labelled one. */
export const MARK_DOMAIN: string = PROJECT ? `${PROJECT.name}.lull.dev` : "lull.dev";
/** How a message tells the user to run lull for this install. */
export const LULL: string = PROJECT ? "lull --project ." : "lull";
/** Members here give no event, or a function's own pod would wake it. */
export const UNWATCHED_NAMESPACES = [SYSTEM_NAMESPACE, "knative-eventing", "knative-serving"];
/** The ServiceAccount whose tokens the commands send to a function. */
export const PROXY_ACCOUNT = identityOf("proxy");
export const SOURCE_POD_PREFIX = "apiserversource-";
export const PART_OF = { "app.kubernetes.io/part-of": INSTALL };
export const FUNCTION_LABEL = "lull.dev/function";
/** The CloudEvent extension that addresses an event to one function. */
export const FUNCTION_EXTENSION = "lullfunction";
export const RECONCILE_EVENT = "dev.lull.reconcile";
export const PING_EVENT = "dev.knative.sources.ping";

export function inSystem(name: string): Required<NamespacedName> {
  return { namespace: SYSTEM_NAMESPACE, name };
}

/** Gives the name of a function's ServiceAccount, roles, Lease and field manager. */
export function identityOf(functionName: string): string {
  return `${INSTALL}${PROJECT ? "." : "-"}${functionName}`;
}

export function interestTriggerOf(functionName: string): string {
  return `${functionName}-interest`;
}

export function sweepSourceOf(functionName: string): string {
  return `${functionName}-sweep`;
}
