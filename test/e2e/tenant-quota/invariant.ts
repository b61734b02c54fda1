import { keyOf, keyText, ResourceQuota } from "lull/kinds";
import { TENANT_LABEL } from "../../../functions/tenant-quota/labels.ts";
import type { TestCluster } from "../../support/cluster.ts";
import { CPU } from "./builders.ts";

/**
 * Follows every version of a tenant's ResourceQuotas, in the order that the API server stored them, and records each
 * moment at which they sum above the budget. Sizes must be whole numbers below 1000, so that it needs none of lull's
 * arithmetic.
 */
export async function watchBudget(
  cluster: TestCluster,
  tenant: string,
  budget: number,
  ignores = (_: ResourceQuota): unknown => false,
) {
  const sizes = new Map<string, number>();
  const abort = new AbortController();
  const watcher = {
    breaches: [] as string[],
    peak: 0,
    /** The sum as of the last change that has arrived. Wait for the expected one before reading `breaches`. */
    total: 0,
    stop: () => abort.abort(),
  };
  await cluster.watch(
    ResourceQuota,
    (change, quota) => {
      const id = keyText(keyOf(quota));
      if (quota.metadata.labels?.[TENANT_LABEL] !== tenant && !sizes.has(id)) return;
      if (change === "delete") sizes.delete(id);
      else if (!ignores(quota)) sizes.set(id, Number(quota.spec?.hard?.[CPU]));
      watcher.total = [...sizes.values()].reduce((sum, size) => sum + size, 0);
      watcher.peak = Math.max(watcher.peak, watcher.total);
      if (!(watcher.total <= budget))
        watcher.breaches.push(`${watcher.total} after ${id}: ${JSON.stringify([...sizes])}`);
    },
    { signal: abort.signal },
  );
  return watcher;
}
