import type { Reader } from "lull";
import {
  controllerOf,
  DaemonSet,
  Deployment,
  explainRollout,
  getEach,
  includesKind,
  isOwnedBy,
  metadataOf,
  type Obj,
  Pod,
  ReplicaSet,
  StatefulSet,
  sameKind,
} from "lull/kinds";
import type { PodStatus } from "./api.ts";
import type { ObservedRelease } from "./release/observe.ts";
import { isOurs } from "./release/ownership.ts";
import type { ReleaseRecord } from "./release/record.ts";
import { liveOf, type Ref } from "./release/render.ts";

export const WORKLOAD_KINDS = [Deployment, StatefulSet, DaemonSet];

export function isWorkload({ kind }: Ref): boolean {
  return includesKind(WORKLOAD_KINDS, kind);
}

/** Lists a wanted release's workloads, each with its live object if that is the release's own. */
export function workloadsOf(release: ObservedRelease, record: ReleaseRecord | undefined): (Ref & { live?: Obj })[] {
  return (release.wanted && record ? record.render.objects : []).filter(isWorkload).map((ref) => {
    const live = liveOf(release, ref);
    return { ...ref, live: live && isOurs(live, release) ? live : undefined };
  });
}

export interface UnreadyWorkload {
  /** Names the workload, and gives its own reason or that of a stuck Pod. */
  message: string;
  failed?: boolean;
}

export function explainWorkloads(workloads: Obj[], read: Reader): Promise<UnreadyWorkload[]> {
  return getEach(workloads, async (workload) => {
    const why = await explainRollout(read, workload);
    return (
      why && {
        message: `${workload.kind} ${workload.metadata.name}: ${why.reason}: ${why.message}`,
        failed: why.failed,
      }
    );
  });
}

export async function podsOf(workload: Obj, tenancy: string, read: Reader): Promise<PodStatus[]> {
  const { spec, metadata } = workload as Deployment;
  const query = { namespace: metadata.namespace, labels: spec?.selector ?? {} };
  const owners = sameKind(workload, Deployment)
    ? await read.list(metadataOf(ReplicaSet), query, (set) => (isOwnedBy(set, workload) ? set.metadata.uid : undefined))
    : [metadata.uid];
  if (owners.length === 0) return [];
  const namespace = metadata.namespace === tenancy ? undefined : metadata.namespace;
  return read.list(Pod, query, (pod) =>
    owners.includes(controllerOf(pod)?.uid)
      ? { podName: pod.metadata.name, namespace, phase: phaseOf(pod) }
      : undefined,
  );
}

export function phaseOf({ status }: Pod): string {
  const phase = status?.phase ?? "";
  const unready = status?.containerStatuses?.find(({ ready }) => !ready);
  if (!unready) return phase;
  const { waiting, terminated } = unready.lastState ?? {};
  return waiting?.reason || terminated?.reason || (phase === "Running" ? "Unavailable" : phase);
}

/** Gives a workload's `ready` text for the status. */
export function readyText(workload: Obj | undefined): string {
  if (!workload) return "";
  if (sameKind(workload, DaemonSet)) {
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
  const count = sameKind(workload, Deployment) ? status?.availableReplicas : status?.readyReplicas;
  return `${count ?? 0}/${spec?.replicas ?? 0}`;
}
