import {
  controllerOf,
  DaemonSet,
  Deployment,
  isOwnedBy,
  metadataOf,
  type Obj,
  Pod,
  type Reader,
  ReplicaSet,
  StatefulSet,
} from "../../shared/index.ts";
import type { PodStatus } from "./api.ts";
import { isKind, type Ref, type Render } from "./release/render.ts";

export function workloadsIn({ objects }: Render): Ref[] {
  return objects.filter(isWorkload);
}

export function isWorkload(ref: Ref): boolean {
  return [Deployment, StatefulSet, DaemonSet].some((kind) => isKind(ref, kind));
}

export async function podsOf(workload: Obj, read: Reader): Promise<PodStatus[]> {
  const { spec, metadata } = workload as Deployment;
  const query = { namespace: metadata.namespace, labels: spec?.selector ?? {} };
  const owners =
    workload.kind === Deployment.kind
      ? await read.list(metadataOf(ReplicaSet), query, (set) =>
          isOwnedBy(set, workload) ? set.metadata.uid : undefined,
        )
      : [metadata.uid];
  if (owners.length === 0) return [];
  return read.list(Pod, query, (pod) =>
    owners.includes(controllerOf(pod)?.uid) ? { podName: pod.metadata.name, phase: phaseOf(pod) } : undefined,
  );
}

export function phaseOf({ status }: Pod): string {
  const phase = status?.phase ?? "";
  const unready = status?.containerStatuses?.find(({ ready }) => !ready);
  if (!unready) return phase;
  const { waiting, terminated } = unready.lastState ?? {};
  return waiting?.reason || terminated?.reason || (phase === "Running" ? "Unavailable" : phase);
}

/** The status's `ready` text. */
export function readyText(workload: Obj | undefined): string {
  if (!workload) return "";
  if (workload.kind === DaemonSet.kind) {
    const { status } = workload as DaemonSet;
    const counts = {
      desired: status?.desiredNumberScheduled,
      current: status?.currentNumberScheduled,
      ready: status?.numberReady,
      "up-to-date": status?.updatedNumberScheduled,
      available: status?.numberAvailable,
    };
    return Object.entries(counts)
      .map(([name, count = 0]) => `${name}: ${count}`)
      .join(" ");
  }
  const { spec, status } = workload as Deployment | StatefulSet;
  const count = workload.kind === Deployment.kind ? status?.availableReplicas : status?.readyReplicas;
  return `${count ?? 0}/${spec?.replicas ?? 0}`;
}

export function isAvailable(workload: Obj | undefined): boolean {
  if (!workload) return false;
  const { metadata, spec, status } = workload as Deployment;
  if ((status?.observedGeneration ?? 0) < (metadata.generation ?? 0)) return false;
  if (workload.kind === DaemonSet.kind) {
    const { numberAvailable = 0, desiredNumberScheduled = 0 } = (workload as DaemonSet).status ?? {};
    return numberAvailable >= desiredNumberScheduled;
  }
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status ?? {};
  const hasOld = workload.kind === Deployment.kind && replicas > updatedReplicas;
  return !hasOld && availableReplicas >= (spec?.replicas ?? 0);
}
