import { Machine, MachineDeployment, MachineSet, SPARED } from "../../../functions/machine-deployment/api.ts";
import { Node } from "../../../shared/index.ts";
import { Invariants } from "../../e2e/machine-deployment/invariants.ts";
import { aDeployment, aSet, FUNCTION, kubelet, NEW } from "../../e2e/machine-deployment/objects.ts";
import type { TestCluster } from "../../support/cluster.ts";
import type { Scenario } from "../scenario.ts";

export const at = { namespace: "default", name: "pool" };
export const placed = (root: object) => ({ ...root, metadata: at });

/** What follows the last dash in the name of a Machine, and so of its Node. */
export const MACHINE_SUFFIX = /(?<=pool-(\w+-)?)\w{5}(?=["./])/g;

/** A set takes the next hash if its name is taken, as by a predecessor's set that waits for garbage collection. */
const SET_HASH = /\b[0-9a-f]{10}\b/g;

const pools = {
  function: FUNCTION,
  kinds: [MachineDeployment, MachineSet, Machine, Node],
  generated: [MACHINE_SUFFIX, SET_HASH],
  traces: [SPARED],
  async invariants(cluster: TestCluster, signal: AbortSignal) {
    const invariants = await new Invariants().watch(cluster, signal);
    return () => invariants.violations();
  },
};

export const rollout: Scenario = {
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

export const loneSet: Scenario = {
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
