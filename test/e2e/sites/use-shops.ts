import type { Node } from "lull/kinds";
import { afterEach, beforeEach, expect } from "vitest";
import type { TestCluster } from "../../support/cluster.ts";
import { watchInvariants } from "./invariants.ts";
import { clearSites, startShops } from "./objects.ts";

/** Each test starts from the two shops, runs under the invariants, and leaves the cluster empty. */
export function useShops(cluster: TestCluster) {
  const shops = { bareNodes: [] as Node[] };
  let invariants: Awaited<ReturnType<typeof watchInvariants>>;
  beforeEach(async () => {
    invariants = await watchInvariants(cluster);
    shops.bareNodes = await startShops(cluster);
  });
  afterEach(async () => {
    const faults = await invariants.check();
    cluster.proxy.reset();
    cluster.restoreTransit();
    await clearSites(cluster);
    expect(faults).toEqual([]);
  });
  return shops;
}
