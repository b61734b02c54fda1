import { util } from "lull";
import type { ResourceQuota } from "lull/kinds";
import { amount, exceeds, greatest, type Resources, resourcesOf, sum } from "../resources.ts";

/* Kubernetes admits a Pod against a ResourceQuota's `status.hard`, and adds it to `status.used` in the same object. */

/** Gives the use that ResourceQuotas report. Two in one namespace, as during a rename, count the same objects. */
export function usedIn(quotas: ResourceQuota[]): Resources {
  const byNamespace = util.groupBy(quotas, ({ metadata }) => metadata.namespace);
  return sum([...byNamespace.values()].map((here) => greatest(here.map(({ status }) => resourcesOf(status?.used)))));
}

/**
 * Says whether Kubernetes enforces a ResourceQuota's limit for a key, and has counted the use under it. Until then
 * `status.used` may be missing, or may still rise to a former limit.
 */
export function isCounted({ spec, status }: ResourceQuota, key: string): boolean {
  const [wanted, inForce] = [resourcesOf(spec?.hard), resourcesOf(status?.hard)];
  if (spec?.scopes?.length || spec?.scopeSelector || !wanted.has(key) || !inForce.has(key)) return false;
  if (exceeds(amount(inForce, key), amount(wanted, key))) return false;
  // A qualified name may be one that Kubernetes cannot count, such as `count/` of a kind that is not installed.
  return status?.used?.[key] !== undefined || key.includes("/");
}
