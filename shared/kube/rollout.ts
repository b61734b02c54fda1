import { conditionOf } from "./conditions.ts";
import { DaemonSet, Deployment, Pod, StatefulSet } from "./kinds.ts";
import { isTerminating, type Obj, sameKind } from "./objects.ts";
import type { Reader } from "./reader.ts";
import type { Selector } from "./selectors.ts";

/** Why an object is not ready. */
export interface Unready {
  reason: string;
  message: string;
  /** Is set if waiting is unlikely to help. */
  failed?: boolean;
}

const STARTING = ["ContainerCreating", "PodInitializing"];

/**
 * Says why a Deployment, StatefulSet or DaemonSet has not rolled out. It gives undefined once every Pod that the
 * workload's strategy updates is updated and enough are available, and for any other kind.
 */
export function whyNotRolledOut(object: Obj): Unready | undefined {
  if (sameKind(object, Deployment)) return unobserved(object) ?? deployment(object as Deployment);
  if (sameKind(object, StatefulSet)) return unobserved(object) ?? statefulSet(object as StatefulSet);
  return sameKind(object, DaemonSet) ? (unobserved(object) ?? daemonSet(object as DaemonSet)) : undefined;
}

/** As `whyNotRolledOut`. If the workload's status gives no cause, this lists its Pods and gives that of a stuck one. */
export async function explainRollout(read: Reader, workload: Obj): Promise<Unready | undefined> {
  const why = whyNotRolledOut(workload);
  if (!why || why.reason === "NotObserved" || why.reason === "ReplicaFailure") return why;
  const labels = (workload as Deployment).spec?.selector as Selector | undefined;
  const stuck = await read.list(Pod, { namespace: workload.metadata.namespace, labels }, (pod) =>
    isTerminating(pod) ? undefined : whyStuck(pod),
  );
  const [cause] = stuck.toSorted((a, b) => Number(b.failed ?? false) - Number(a.failed ?? false));
  if (!cause) return why;
  // Both the reason and the words of a failing pull change with each try, and each change would be a status write.
  const reason = cause.reason === "ErrImagePull" ? "ImagePullBackOff" : cause.reason;
  return { reason, message: `${why.message} (${cause.subject})`, failed: why.failed || cause.failed };
}

/** Says why a Pod cannot be scheduled, or why one of its containers cannot start. `subject` is a short, steady text. */
export function whyStuck(pod: Pod): (Unready & { subject: string }) | undefined {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  for (const { name, image, state } of [...initContainerStatuses, ...containerStatuses]) {
    const { reason, message = "is waiting" } = state?.waiting ?? {};
    const subject = `container ${name}, image ${image}`;
    if (reason && !STARTING.includes(reason))
      return { reason, message: `Container ${name}: ${message}`, subject, failed: true };
  }
  const { reason, message = "" } = conditionOf(pod, "PodScheduled") ?? {};
  return reason === "Unschedulable" ? { reason, message, subject: message } : undefined;
}

function unobserved(object: Obj): Unready | undefined {
  const { generation = 0 } = object.metadata;
  return ((object as Deployment).status?.observedGeneration ?? 0) < generation
    ? { reason: "NotObserved", message: `Its controller has not seen generation ${generation}` }
    : undefined;
}

function shortOf(reason: string, have: number | undefined, want: number, state: string): Unready | undefined {
  return (have ?? 0) < want ? { reason, message: `${have ?? 0} of ${want} Pods are ${state}` } : undefined;
}

function deployment(object: Deployment): Unready | undefined {
  const { reason, message = "" } = conditionOf(object, "Progressing") ?? {};
  const refused = conditionOf(object, "ReplicaFailure");
  if (refused?.status === "True") {
    // The message names the Pod that was refused, which is another at each try.
    return {
      reason: "ReplicaFailure",
      message: (refused.message ?? "").replace(/^pods "[^"]*" is forbidden: /, ""),
      failed: true,
    };
  }
  if (reason === "ProgressDeadlineExceeded") return { reason, message, failed: true };
  const want = object.spec?.replicas ?? 1;
  const { replicas = 0, updatedReplicas, availableReplicas } = object.status ?? {};
  return (
    shortOf(object.spec?.paused ? "Paused" : "RollingOut", updatedReplicas, Math.max(want, replicas), "updated") ??
    shortOf("Unavailable", availableReplicas, want, "available")
  );
}

function statefulSet({ spec, status }: StatefulSet): Unready | undefined {
  const want = spec?.replicas ?? 1;
  const toUpdate =
    spec?.updateStrategy?.type === "OnDelete" ? 0 : want - (spec?.updateStrategy?.rollingUpdate?.partition ?? 0);
  return (
    shortOf("RollingOut", status?.updatedReplicas, toUpdate, "updated") ??
    shortOf("Unavailable", status?.readyReplicas, want, "ready")
  );
}

function daemonSet({ spec, status }: DaemonSet): Unready | undefined {
  const want = status?.desiredNumberScheduled ?? 0;
  const toUpdate = spec?.updateStrategy?.type === "OnDelete" ? 0 : want;
  return (
    shortOf("RollingOut", status?.updatedNumberScheduled, toUpdate, "updated") ??
    shortOf("Unavailable", status?.numberAvailable, want, "available")
  );
}
