import { keyOf } from "lull/kinds";
import { MachineDeployment } from "../../functions/machine-deployment/api.ts";
import { machineDeployment } from "../../functions/machine-deployment/index.ts";
import { rootFor } from "../../shared/api/define.ts";
import { identityOf } from "../../shared/api/install.ts";
import { Settings } from "../../shared/api/settings.ts";
import { roundContextOf } from "../../shared/reconcile/client.ts";
import { recordEvent } from "../../shared/reconcile/events.ts";
import { planRound } from "../../shared/reconcile/round.ts";
import { sendWrite } from "../../shared/reconcile/send-write.ts";
import { PassWriter } from "../../shared/reconcile/writer.ts";
import { createClient } from "../../shared/server/runtime.ts";
import { FUNCTION } from "../e2e/machine-deployment/objects.ts";
import type { TestCluster } from "../support/cluster.ts";

/**
 * Sends the calls that a pass makes for a new MachineDeployment, up to its last Machine, under the function's account.
 * It waits for no event and answers no echo, so no function that makes these calls could be faster.
 */
export async function writesAlone(cluster: TestCluster) {
  const kubeconfig = await cluster.dev.plane.kubeconfigFor(identityOf(FUNCTION), "writes-alone.kubeconfig");
  const client = createClient({ name: FUNCTION }, new Settings({}), { kubeconfig });

  return async (created: MachineDeployment) => {
    const ctx = roundContextOf(client, ["all"], cluster.dev.signal);
    const getRoot = () => client.read.get(MachineDeployment, created.metadata);
    const writer = new PassWriter(
      {
        send: (_root, write) => sendWrite(client.rest, write, { signal: cluster.dev.signal }),
        record: (root, event) => recordEvent(client, root, event),
        now: ctx.now,
        isLate: () => false,
        getRoot,
      },
      ctx.results,
    );
    const def = rootFor(machineDeployment, keyOf(created));
    const round = async (root: MachineDeployment) => {
      const planned = await planRound(def, root, ctx);
      ctx.previous = planned.seen;
      const { complete } = await writer.sendRound(root, planned);
      if (!complete) throw new Error(`a write for ${root.metadata.name} did not land`);
      return writer.latestRoot;
    };
    await round(await round(await getRoot()));
  };
}
