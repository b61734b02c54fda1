import {
  type CertificateSigningRequest,
  conditionOf,
  controllerOf,
  type DaemonSet,
  type Deployment,
  type Ingress,
  isTerminating,
  isTrue,
  type Job,
  type Obj,
  type Pod,
  type Service,
  type StatefulSet,
} from "../../shared/index.ts";
import { READINESS_ANNOTATION } from "./api.ts";

/** Why a member is not ready. */
export interface Wait {
  reason: string;
  message: string;
}

/** Undefined means ready, or excused. */
export type Judge = (member: Obj) => Wait | undefined;

const STARTING = ["ContainerCreating", "PodInitializing"];

function wait(reason: string, message: string | undefined): Wait {
  return { reason, message: message ?? "" };
}

/** A judge for the members of one bundle. It needs them all, because an owner answers for its dead Pods. */
export function judgeAmong(members: Obj[]): Judge {
  const uids = new Set(members.map(({ metadata }) => metadata.uid));
  const deployments = new Set(members.filter(({ kind }) => kind === "Deployment").map(({ metadata }) => metadata.name));

  function hasMemberOwner(pod: Obj): boolean {
    const owner = controllerOf(pod);
    if (!owner) return false;
    if (uids.has(owner.uid)) return true;
    // ReplicaSets are no members. One stands for the Deployment whose name it extends.
    const suffix = `-${pod.metadata.labels?.["pod-template-hash"]}`;
    return (
      owner.kind === "ReplicaSet" && owner.name.endsWith(suffix) && deployments.has(owner.name.slice(0, -suffix.length))
    );
  }

  return (member) => {
    if (member.metadata.annotations?.[READINESS_ANNOTATION] === "ignore") return undefined;
    const isDeadPod = member.kind === "Pod" && (isTerminating(member) || (member as Pod).status?.phase === "Failed");
    if (isDeadPod && hasMemberOwner(member)) return undefined;
    return isTerminating(member) ? wait("Terminating", "It is being deleted") : byKind(member);
  };
}

function byKind(member: Obj): Wait | undefined {
  switch (member.kind) {
    case "Pod":
      return pod(member as Pod);
    case "Deployment":
      return unobserved(member as Deployment) ?? deployment(member as Deployment);
    case "StatefulSet":
      return unobserved(member as StatefulSet) ?? statefulSet(member as StatefulSet);
    case "DaemonSet":
      return unobserved(member as DaemonSet) ?? daemonSet(member as DaemonSet);
    case "Job":
      return job(member as Job);
    case "Service":
      return (member as Service).spec?.type === "LoadBalancer" ? address(member as Service) : undefined;
    case "Ingress":
      return address(member as Ingress);
    case "CertificateSigningRequest":
      return signingRequest(member as CertificateSigningRequest);
    default:
      return undefined;
  }
}

function pod(member: Pod): Wait | undefined {
  const { phase = "Pending", message, initContainerStatuses, containerStatuses } = member.status ?? {};
  if (phase === "Succeeded" || (phase === "Running" && isTrue(member, "Ready"))) return undefined;
  if (phase === "Failed") return wait("Failed", message ?? "The Pod has failed");
  for (const { name, state } of [...(initContainerStatuses ?? []), ...(containerStatuses ?? [])]) {
    const { reason, message = "is waiting" } = state?.waiting ?? {};
    if (reason && !STARTING.includes(reason)) return wait(reason, `Container ${name}: ${message}`);
  }
  if (phase === "Pending")
    return wait("Pending", conditionOf(member, "PodScheduled")?.message ?? "The Pod has not started");
  return wait("NotReady", conditionOf(member, "Ready")?.message ?? "The Pod is not ready");
}

function unobserved({ metadata: { generation = 0 }, status }: Deployment | StatefulSet | DaemonSet): Wait | undefined {
  return (status?.observedGeneration ?? 0) < generation
    ? wait("NotObserved", `Its controller has not seen generation ${generation}`)
    : undefined;
}

function shortOf(reason: string, have: number | undefined, want: number, state: string): Wait | undefined {
  return (have ?? 0) < want ? wait(reason, `${have ?? 0} of ${want} Pods are ${state}`) : undefined;
}

function deployment(member: Deployment): Wait | undefined {
  const progressing = conditionOf(member, "Progressing");
  if (progressing?.reason === "ProgressDeadlineExceeded") return wait(progressing.reason, progressing.message);
  const want = member.spec?.replicas ?? 1;
  const { replicas = 0, updatedReplicas, availableReplicas } = member.status ?? {};
  return (
    shortOf(member.spec?.paused ? "Paused" : "RollingOut", updatedReplicas, Math.max(want, replicas), "updated") ??
    shortOf("Unavailable", availableReplicas, want, "available")
  );
}

function statefulSet({ spec, status }: StatefulSet): Wait | undefined {
  const want = spec?.replicas ?? 1;
  const toUpdate =
    spec?.updateStrategy?.type === "OnDelete" ? 0 : want - (spec?.updateStrategy?.rollingUpdate?.partition ?? 0);
  return (
    shortOf("RollingOut", status?.updatedReplicas, toUpdate, "updated") ??
    shortOf("Unavailable", status?.readyReplicas, want, "ready")
  );
}

function daemonSet({ spec, status }: DaemonSet): Wait | undefined {
  const want = status?.desiredNumberScheduled ?? 0;
  const toUpdate = spec?.updateStrategy?.type === "OnDelete" ? 0 : want;
  return (
    shortOf("RollingOut", status?.updatedNumberScheduled, toUpdate, "updated") ??
    shortOf("Unavailable", status?.numberAvailable, want, "available")
  );
}

function job(member: Job): Wait | undefined {
  if (isTrue(member, "Complete")) return undefined;
  if (isTrue(member, "Failed")) return wait("Failed", conditionOf(member, "Failed")?.message);
  return member.spec?.suspend
    ? wait("Suspended", "The Job is suspended")
    : wait("Incomplete", "The Job has not completed");
}

function address({ status }: Service | Ingress): Wait | undefined {
  return status?.loadBalancer?.ingress?.length ? undefined : wait("NoAddress", "It has no load balancer address");
}

function signingRequest(member: CertificateSigningRequest): Wait | undefined {
  const verdict = ["Denied", "Failed"].find((type) => isTrue(member, type));
  if (verdict) return wait(verdict, conditionOf(member, verdict)?.message);
  if (!isTrue(member, "Approved")) return wait("Pending", "It awaits approval");
  return member.status?.certificate ? undefined : wait("NotIssued", "It is approved, and awaits its signer");
}
