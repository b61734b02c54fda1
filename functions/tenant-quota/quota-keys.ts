import { util } from "lull";
import { isLabelKey } from "lull/schema";
import type { ResourceList } from "./resources.ts";

/** KubeGems shows this key, but a ResourceQuota cannot have it. */
export const LIMITS_STORAGE = "limits.storage";

const COMPUTE = /^((requests\.|limits\.)?(cpu|memory|ephemeral-storage)$|(requests\.)?hugepages-)/;
const OTHERS = new Set([
  "configmaps",
  "persistentvolumeclaims",
  "pods",
  "replicationcontrollers",
  "requests.storage",
  "resourcequotas",
  "secrets",
  "services",
  "services.loadbalancers",
  "services.nodeports",
]);

/**
 * Says whether the API server accepts a key in a ResourceQuota. It takes any qualified name that has a prefix, which
 * covers `count/…`, storage classes and extended resources.
 */
export function isQuotaKey(key: string): boolean {
  return isLabelKey(key) && (key.includes("/") || COMPUTE.test(key) || OTHERS.has(key));
}

/** Gives an error for each key that neither Kubernetes nor KubeGems knows. */
export function unknownKeysIn(list: ResourceList | undefined, path: string): string[] {
  return Object.keys(list ?? {})
    .filter((key) => key !== LIMITS_STORAGE && !isQuotaKey(key))
    .map((key) => `${path}: ${util.quote(key)} is not a quota key that Kubernetes knows`);
}
