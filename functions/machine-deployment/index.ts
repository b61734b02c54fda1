import { defineFunction, defineRoot, type Interest, Node } from "../../shared/index.ts";
import { FUNCTION_NAME, Machine, MachineDeployment, MachineSet, type Owner } from "./api.ts";
import { planDeployment } from "./deployment/plan.ts";
import { REPLICA_FAILURE } from "./machines/status.ts";
import { deploymentOf, rootsAwaitingNodes, rootsOfMachines, rootsOfSets } from "./members.ts";
import { observeDeployment, observeSet } from "./observe.ts";
import { planSet } from "./set/plan.ts";
import { deploymentFaults, ruleFor, setFaults } from "./validate.ts";

function interest({ metadata: { namespace }, status }: Owner): Interest[] {
  return [{ kind: Machine, namespace }, ...(status?.awaitingNodes ? [{ kind: Node }] : [])];
}

const conditions = [REPLICA_FAILURE];
const gauges = [
  { name: "machines_wanted", help: "A MachineDeployment's replicas", path: ["spec", "replicas"] },
  { name: "machines_available", help: "Its available Machines", path: ["status", "availableReplicas"] },
];

export const machineDeployment = defineFunction({
  name: FUNCTION_NAME,
  roots: [
    defineRoot({
      kind: MachineDeployment,
      interest,
      observe: observeDeployment,
      plan: planDeployment,
      gauges,
      conditions,
    }),
    defineRoot({ kind: MachineSet, delegate: deploymentOf, interest, observe: observeSet, plan: planSet, conditions }),
  ],
  members: [
    { kinds: [MachineSet], toRoots: rootsOfSets },
    { kinds: [Machine], toRoots: rootsOfMachines },
    { kinds: [Node], toRoots: rootsAwaitingNodes, minGapMs: 500 },
  ],
  apis: [Machine],
  rights: [
    { kind: MachineDeployment, verbs: ["patch"] },
    { kind: MachineSet, verbs: ["create", "patch", "delete"] },
    { kind: Machine, verbs: ["get", "list", "create", "patch", "delete"] },
    { kind: Node, verbs: ["get", "list"] },
    { kind: MachineDeployment, subresource: "finalizers", verbs: ["update"] },
    { kind: MachineSet, subresource: "finalizers", verbs: ["update"] },
  ],
  // The more passes share each list of a namespace's Machines, the fewer lists there are.
  maxPasses: 128,
  admission: [ruleFor(MachineDeployment, deploymentFaults), ruleFor(MachineSet, setFaults)],
  canary: { kind: MachineSet, spec: { replicas: 0, selector: { matchLabels: { app: "lull-canary" } }, template: {} } },
  replaces: {
    name: "Kubermatic's machine-controller",
    programs: /^machine-controller$/,
    stop: "keep it running, but take away its rights to write MachineDeployments and MachineSets, and to create Machines",
  },
});
