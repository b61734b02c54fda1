import { MachineDeployment, MachineSet } from "../../functions/machine-deployment/api.ts";
import { planDeployment } from "../../functions/machine-deployment/deployment/plan.ts";
import { identityOf } from "../../shared/api/install.ts";
import { Settings } from "../../shared/api/settings.ts";
import { PassWriter } from "../../shared/reconcile/writer.ts";
import { createClient } from "../../shared/server/runtime.ts";
import { FUNCTION } from "../e2e/machine-deployment/objects.ts";
import type { TestCluster } from "../support/cluster.ts";

/**
 * The least that the claim protocol asks of the API server: a new MachineDeployment's writes and their checks of the
 * root, under the function's account. It waits for no event and lists nothing, so no function could be faster.
 */
export async function writesAlone(cluster: TestCluster) {
  const kubeconfig = await cluster.dev.plane.kubeconfigFor(identityOf(FUNCTION), "writes-alone.kubeconfig");
  const client = createClient(FUNCTION, new Settings({}), { kubeconfig });

  return async (created: MachineDeployment) => {
    const writer = new PassWriter({
      client,
      signal: cluster.dev.signal,
      isLate: () => false,
      freshRoot: () => client.read.get(MachineDeployment, created.metadata),
    });
    const round = async (root: MachineDeployment) => {
      const sets = writer.results.filter(({ write }) => write.kind === MachineSet).map(({ object }) => object);
      const observed = { root, sets, machines: [], nodes: new Map(), malformed: new Map(), results: [] };
      const { complete, newerRoot } = await writer.sendAll(root, planDeployment(observed, new Date()).writes);
      if (!complete) throw new Error(`a write for ${root.metadata.name} did not land`);
      return newerRoot;
    };
    await round(await round(created));
  };
}
