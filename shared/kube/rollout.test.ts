import { expect, it } from "vitest";
import { ConfigMap, DaemonSet, Deployment, StatefulSet } from "./kinds.ts";
import { whyNotRolledOut } from "./rollout.ts";

const stuck = [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }];
const three = { replicas: 3 };

it.each([
  [Deployment, {}, { replicas: 1, updatedReplicas: 1, availableReplicas: 1 }, undefined],
  [Deployment, { replicas: 0 }, {}, undefined],
  [Deployment, {}, { observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: 1 }, "NotObserved"],
  [Deployment, {}, { replicas: 2, updatedReplicas: 1, availableReplicas: 1 }, "RollingOut"],
  [Deployment, {}, { replicas: 2, updatedReplicas: 1, availableReplicas: 1, conditions: stuck }, stuck[0].reason],
  [Deployment, { paused: true }, { replicas: 1, availableReplicas: 1 }, "Paused"],
  [Deployment, {}, { replicas: 1, updatedReplicas: 1 }, "Unavailable"],
  [StatefulSet, three, { updatedReplicas: 3, readyReplicas: 3 }, undefined],
  [StatefulSet, three, { updatedReplicas: 1, readyReplicas: 3 }, "RollingOut"],
  [StatefulSet, three, { updatedReplicas: 3, readyReplicas: 2 }, "Unavailable"],
  [StatefulSet, { ...three, updateStrategy: { type: "OnDelete" } }, { readyReplicas: 3 }, undefined],
  [
    StatefulSet,
    { ...three, updateStrategy: { rollingUpdate: { partition: 2 } } },
    { updatedReplicas: 1, readyReplicas: 3 },
    undefined,
  ],
  [DaemonSet, {}, { desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 3 }, undefined],
  [DaemonSet, {}, { desiredNumberScheduled: 3, numberAvailable: 3 }, "RollingOut"],
  [DaemonSet, {}, { desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 2 }, "Unavailable"],
  [DaemonSet, { updateStrategy: { type: "OnDelete" } }, { desiredNumberScheduled: 3, numberAvailable: 3 }, undefined],
  [ConfigMap, {}, { observedGeneration: 0 }, undefined],
])("judges workload %#", ({ apiVersion, kind }, spec, status, reason) => {
  const object = { apiVersion, kind, metadata: { generation: 2 }, spec, status: { observedGeneration: 2, ...status } };
  expect(whyNotRolledOut(object)?.reason).toBe(reason);
});
