import { defineFunction, defineRoot } from "lull";
import { Node } from "lull/kinds";
import { FUNCTION_NAME, Machine, MachineDeployment, MachineSet } from "./api.ts";
import { INVALID_ANNOTATION, optionsOf } from "./deployment/annotations.ts";
import { REMEDIATION_ALLOWED } from "./deployment/healing.ts";
import { planDeployment } from "./deployment/plan.ts";
import { invalidSetFields, REPLICA_FAILURE, refused } from "./machines/status.ts";
import { observeDeployment, observeSet } from "./observe.ts";
import { planSet } from "./set/plan.ts";
import { kubermatic } from "./upstream.ts";
import { strategyWarnings, validateDeployment, validateSet } from "./validate.ts";
import { deploymentOf, setWatch, watchesOf } from "./watches.ts";

// Every pass validates again, so no request needs to wait while admission is down.
const common = { admission: { failOpen: true }, conditions: [REPLICA_FAILURE], waits: ["NotComplete"], refused };

const deployment = defineRoot({
  ...common,
  kind: MachineDeployment,
  owns: [MachineSet],
  watches: [setWatch, ...watchesOf(MachineDeployment)],
  validate: validateDeployment,
  admission: { ...common.admission, warnings: (root) => [...optionsOf(root).errors, ...strategyWarnings(root)] },
  conditions: [REPLICA_FAILURE, REMEDIATION_ALLOWED, INVALID_ANNOTATION],
  invalid: { status: () => ({ awaitingNodes: false }) },
  observe: observeDeployment,
  plan: planDeployment,
  gauges: [
    { name: "machines_wanted", help: "A MachineDeployment's replicas", path: ["spec", "replicas"] },
    { name: "machines_available", help: "Its available Machines", path: ["status", "availableReplicas"] },
  ],
});

const set = defineRoot({
  ...common,
  kind: MachineSet,
  delegate: deploymentOf,
  owns: [Machine],
  watches: watchesOf(MachineSet),
  validate: validateSet,
  invalid: { status: (_set, errors) => invalidSetFields(errors) },
  observe: observeSet,
  plan: planSet,
  canary: { replicas: 0, selector: { matchLabels: { app: "lull-canary" } }, template: {} },
});

export const machineDeployment = defineFunction({
  name: FUNCTION_NAME,
  roots: [deployment, set],
  rbac: [
    { kind: MachineDeployment, verbs: ["patch"] },
    { kind: Node, verbs: ["get", "list"] },
  ],
  // Passes that run together share one list of a namespace's Machines, so more passes mean fewer lists.
  maxPasses: 128,
  replaces: kubermatic,
});
