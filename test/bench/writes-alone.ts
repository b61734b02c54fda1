import { MachineDeployment, MachineSet } from "../../functions/machine-deployment/api.ts";
import { machineDeployment } from "../../functions/machine-deployment/index.ts";
import { rootFor } from "../../shared/api/define.ts";
import { identityOf } from "../../shared/api/install.ts";
import { Settings } from "../../shared/api/settings.ts";
import { keyOf, sameKind } from "../../shared/index.ts";
import { roundContextOf } from "../../shared/reconcile/client.ts";
import { planRound } from "../../shared/reconcile/round.ts";
import { sendWrite } from "../../shared/reconcile/send-write.ts";
import { PassWriter } from "../../shared/reconcile/writer.ts";
import { createClient } from "../../shared/server/runtime.ts";
import { FUNCTION } from "../e2e/machine-deployment/objects.ts";
import type { TestCluster } from "../support/cluster.ts";

/**
 * Sends only what the claim protocol needs for a new MachineDeployment: its writes and their checks of the root, under
 * the function's account. It waits for no event and lists nothing, so no function could be faster.
 */
export async function writesAlone(cluster: TestCluster) {
  const kubeconfig = await cluster.dev.plane.kubeconfigFor(identityOf(FUNCTION), "writes-alone.kubeconfig");
  const client = createClient({ name: FUNCTION }, new Settings({}), { kubeconfig });

  return async (created: MachineDeployment) => {
    const ctx = roundContextOf(client, ["all"], cluster.dev.signal);
    const writer = new PassWriter(
      {
        send: (_root, write) => sendWrite(client.rest, write, { signal: cluster.dev.signal }),
        record: async () => {},
        now: ctx.now,
        isLate: () => false,
        getRoot: () => client.read.get(MachineDeployment, created.metadata),
      },
      ctx.results,
    );
    const observe = async (root: MachineDeployment) => {
      const sets = ctx.results.filter(({ write }) => sameKind(write.kind, MachineSet)).map(({ object }) => object);
      return { root, sets, machines: [], readySince: new Map(), malformed: new Map() };
    };
    const def = { ...rootFor(machineDeployment, keyOf(created)), observe };
    const round = async (root: MachineDeployment) => {
      const { complete } = await writer.sendRound(root, await planRound(def, root, ctx));
      if (!complete) throw new Error(`a write for ${root.metadata.name} did not land`);
      return writer.latestRoot;
    };
    await round(await round(created));
  };
}
