import { SYSTEM_NAMESPACE } from "./install.ts";
import { defineSetting, namespaceList } from "./settings.ts";

/** The setting that lists further namespaces which are closed to tenants. */
export const PROTECTED_NAMESPACES = defineSetting("LULL_PROTECTED_NAMESPACES", "", namespaceList);

/** Whether a namespace is closed to tenants. `listed` is the value of PROTECTED_NAMESPACES. */
export function isProtectedNamespace(name: string, listed: string[]): boolean {
  return /^(kube|knative)-/.test(name) || name === SYSTEM_NAMESPACE || listed.includes(name);
}
