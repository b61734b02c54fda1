import { Lease, Node } from "lull/kinds";
import { envelope } from "../../../cli/dev/knative/broker.ts";
import { machineDeployment } from "../../../functions/index.ts";
import { Machine, MachineDeployment, MachineSet } from "../../../functions/machine-deployment/api.ts";
import { FUNCTION_EXTENSION, inSystem, SOURCE_POD_PREFIX } from "../../../shared/api/install.ts";
import { PingSource, Trigger } from "../../../shared/knative/kinds.ts";
import { LEASE_ANNOTATIONS } from "../../../shared/knative/lease.ts";
import type { FullScenario } from "../../../testing/faults/scenario.ts";
import { askForSweep, ringAlarms } from "../../../testing/faults/stage.ts";
import { aDeployment, FUNCTION, NEVER_READY } from "../../e2e/machine-deployment/objects.ts";
import { at, MACHINE_SUFFIX, placed } from "./machine-deployment.ts";

/* The runtime's own writes. A MachineDeployment that never gets ready needs a wide filter, and an alarm for its deadline. */

const stuck = placed(aDeployment("pool", { replicas: 1 }));
stuck.spec.template.metadata.annotations = NEVER_READY;

const waiting = (alarms: number) => ({
  leaves: { MachineDeployment: 1, MachineSet: 1, Machine: 1, Node: 1, PingSource: alarms },
  unready: [MachineDeployment.kind, MachineSet.kind],
});

const sourcePod = {
  type: "dev.knative.apiserver.ref.add",
  source: "test",
  [FUNCTION_EXTENSION]: FUNCTION,
  apiversion: "v1",
  kind: "Pod",
  ...inSystem(`${SOURCE_POD_PREFIX}namespaced`),
};

export const runtime: FullScenario = {
  name: "runtime",
  fn: machineDeployment,
  kinds: [MachineDeployment, MachineSet, Machine, Node, Trigger, PingSource, Lease],
  aimAt: [Trigger, PingSource, Lease],
  faults: [
    "killed",
    "answer lost",
    "stalled",
    "events duplicated",
    "429",
    "500",
    "504",
    "token rotated",
    "unanswered",
    "slow",
  ],
  generated: [MACHINE_SUFFIX, /(?<="schedule":")[^"]*/g],
  /** The Lease tells whose pass a fault has hit during the sweep. */
  traces: [LEASE_ANNOTATIONS.failing],
  steps: [
    { name: "widen the filter and set an alarm", apply: [stuck], ...waiting(1) },
    { name: "renew the Lease", act: async (cluster) => askForSweep(cluster, FUNCTION), ...waiting(1) },
    { name: "ask for a catch-up", act: async ({ dev }) => dev.broker.accept(envelope(sourcePod, "{}")), ...waiting(2) },
    { name: "catch up", act: (cluster) => ringAlarms(cluster, FUNCTION), ...waiting(1) },
    {
      name: "narrow the filter and drop the alarm",
      remove: [stuck],
      sweeps: true,
      async act(cluster) {
        await cluster.until("the MachineDeployment to go", async () => !(await cluster.find(MachineDeployment, at)));
        await cluster.until("its set to go", async () => (await cluster.list(MachineSet)).length === 0);
        askForSweep(cluster, FUNCTION);
      },
      leaves: {},
    },
  ],
};
