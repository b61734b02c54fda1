import { hasLanded } from "../../testing/proxy.ts";
import type { TestCluster } from "./cluster.ts";

/**
 * Holds a pass of `root` at the answer to its first read of `resource`, while another replica deals with all that
 * `meanwhile` does. Resolves with the writes that the first one then lands.
 */
export async function outrun(
  cluster: TestCluster,
  { name, root, resource }: { name: string; root: string; resource: string },
  meanwhile: () => Promise<unknown>,
) {
  const activator = cluster.dev.serving.get(name);
  await cluster.settled();
  const { reached, release } = cluster.proxy.stall((call) => call.resource === resource, "after");
  const pass = cluster.reconcile(name, root);
  await reached;
  activator.firstReplica = 1;
  try {
    await meanwhile();
    await cluster.settled();
    cluster.proxy.calls = [];
    release();
    await pass;
    return cluster.proxy.calls
      .filter((call) => call.replica === 0 && hasLanded(call))
      .map(({ method, path }) => `${method} ${path}`);
  } finally {
    release();
    activator.firstReplica = 0;
  }
}
