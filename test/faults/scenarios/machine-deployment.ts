import { Node } from "lull/kinds";
import { machineDeployment } from "../../../functions/index.ts";
import {
  Machine,
  MachineDeployment,
  MachineSet,
  SPARED,
  UNHEALTHY_AFTER,
} from "../../../functions/machine-deployment/api.ts";
import type { FullScenario } from "../../../testing/faults/scenario.ts";
import { Invariants } from "../../e2e/machine-deployment/invariants.ts";
import { aDeployment, aSet, kubelet, NEW, setNodeReady } from "../../e2e/machine-deployment/objects.ts";
import type { TestCluster } from "../../support/cluster.ts";

export const at = { namespace: "default", name: "pool" };
export const placed = (root: object) => ({ ...root, metadata: at });

/** What follows the last dash in the name of a Machine, and so of its Node. */
export const MACHINE_SUFFIX = /(?<=pool-(\w+-)?)\w{5}(?=[",./])/g;

/** A set takes the next hash if its name is taken, as by a predecessor's set that waits for garbage collection. */
const SET_HASH = /\b[0-9a-f]{10}\b/g;

const pools = {
  fn: machineDeployment,
  kinds: [MachineDeployment, MachineSet, Machine, Node],
  generated: [MACHINE_SUFFIX, SET_HASH],
  traces: [SPARED],
  async invariants(cluster: TestCluster, signal: AbortSignal) {
    const invariants = await new Invariants().watch(cluster, signal);
    return () => invariants.violations();
  },
};

export const rollout: FullScenario = {
  ...pools,
  name: "rollout",
  children: [MachineSet],
  steps: [
    {
      name: "create",
      apply: [placed(aDeployment("pool", { replicas: 2 }))],
      leaves: { MachineDeployment: 1, MachineSet: 1, Machine: 2, Node: 2 },
      repeatable: true,
    },
    {
      name: "shrink and roll",
      act: (cluster) => cluster.patch(MachineDeployment, at, { spec: { replicas: 1, ...kubelet(NEW) } }),
      leaves: { MachineDeployment: 1, MachineSet: 2, Machine: 1, Node: 1 },
    },
    { name: "delete", remove: [placed(aDeployment("pool"))], leaves: {} },
  ],
};

const HOUR_MS = 3_600_000;

/** Makes Nodes fail, each at so many hours from now. Only a time in the past makes its Machine due. */
async function failNodes(cluster: TestCluster, ...hours: number[]) {
  const machines = await cluster.list(Machine, { namespace: at.namespace });
  for (const [i, each] of hours.entries())
    await setNodeReady(cluster, machines[i], "Unknown", new Date(Date.now() + each * HOUR_MS));
}

export const deadNodes: FullScenario = {
  ...pools,
  name: "dead nodes",
  // Whether a dead Machine goes as such or as an old one depends on timing.
  traces: [SPARED, "healing"],
  aimAt: [MachineDeployment, Machine],
  steps: [
    {
      name: "create",
      apply: [
        {
          ...aDeployment("pool", { replicas: 2, revisionHistoryLimit: 0 }),
          metadata: { ...at, annotations: { [UNHEALTHY_AFTER]: "1s" } },
        },
      ],
      leaves: { MachineDeployment: 1, MachineSet: 1, Machine: 2, Node: 2 },
    },
    {
      name: "a Node dies",
      act: (cluster) => failNodes(cluster, -1),
      leaves: { MachineDeployment: 1, MachineSet: 1, Machine: 2, Node: 2 },
    },
    {
      name: "a Node dies as a rollout starts",
      async act(cluster) {
        await failNodes(cluster, -1);
        await cluster.patch(MachineDeployment, at, { spec: kubelet(NEW) });
      },
      leaves: { MachineDeployment: 1, MachineSet: 1, Machine: 2, Node: 2 },
    },
    {
      name: "too many die",
      act: (cluster) => failNodes(cluster, 1, -1),
      leaves: { MachineDeployment: 1, MachineSet: 1, Machine: 2, Node: 2 },
      unready: ["MachineDeployment", "MachineSet"],
    },
  ],
};

export const loneSet: FullScenario = {
  ...pools,
  name: "lone set",
  steps: [
    {
      name: "create",
      apply: [placed(aSet("pool", { replicas: 2 }))],
      leaves: { MachineSet: 1, Machine: 2, Node: 2 },
      repeatable: true,
    },
    {
      name: "shrink",
      apply: [placed(aSet("pool", { replicas: 1 }))],
      leaves: { MachineSet: 1, Machine: 1, Node: 1 },
    },
    { name: "delete", remove: [placed(aSet("pool"))], leaves: {} },
  ],
};
