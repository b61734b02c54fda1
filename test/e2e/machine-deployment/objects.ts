import { Node } from "lull/kinds";
import { API_VERSION, type Machine } from "../../../functions/machine-deployment/api.ts";
import { timestamp } from "../../../shared/util/values.ts";
import type { TestCluster } from "../../support/cluster.ts";

export const FUNCTION = "machine-deployment";
export const [OLD, NEW, NEWER] = ["1.32.0", "1.33.0", "1.34.0"];
export const NEVER_READY = { "lull.dev/simulate": "never-ready" };

/** Each root selects the label `pool` with its own name, so that many can share a namespace. */
function aRoot(kind: string, name: string, spec: object) {
  const template = {
    metadata: { labels: { pool: name } },
    spec: { providerSpec: { value: { cloudProvider: "simulated" } }, versions: { kubelet: OLD } },
  };
  return {
    apiVersion: API_VERSION,
    kind,
    metadata: { name },
    spec: { replicas: 3, selector: { matchLabels: { pool: name } }, template, ...spec },
  };
}

export const aDeployment = (name: string, spec: object = {}) => aRoot("MachineDeployment", name, spec);
export const aSet = (name: string, spec: object = {}) => aRoot("MachineSet", name, spec);

export const rolling = (maxSurge: number | string, maxUnavailable: number | string) => ({
  strategy: { rollingUpdate: { maxSurge, maxUnavailable } },
});

/** A merge patch for a spec. */
export const kubelet = (version: string, annotations?: object) => ({
  template: { metadata: { annotations }, spec: { versions: { kubelet: version } } },
});

/** Sets a Machine's Node's condition, as the node controller would. The Machine itself does not change. */
export function setNodeReady(cluster: TestCluster, machine: Machine, status: string, since = new Date()) {
  const conditions = [{ type: "Ready", status, lastTransitionTime: timestamp(since) }];
  return cluster.patch(Node, { name: machine.status.nodeRef.name }, { status: { conditions } }, "status");
}
