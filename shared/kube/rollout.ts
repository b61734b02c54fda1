import { conditionOf } from "./conditions.ts";
import { DaemonSet, Deployment, StatefulSet } from "./kinds.ts";
import { type Obj, sameKind } from "./objects.ts";
/** Why an object is not ready. */
export interface Unready {
  reason: string;
  message: string;
}

/**
 * Says why a Deployment, StatefulSet or DaemonSet has not rolled out. It gives undefined once every Pod that the
 * workload's strategy updates is updated and enough are available, and for any other kind.
 */
export function whyNotRolledOut(object: Obj): Unready | undefined {
  if (sameKind(object, Deployment)) return unobserved(object) ?? deployment(object as Deployment);
  if (sameKind(object, StatefulSet)) return unobserved(object) ?? statefulSet(object as StatefulSet);
  return sameKind(object, DaemonSet) ? (unobserved(object) ?? daemonSet(object as DaemonSet)) : undefined;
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
  if (reason === "ProgressDeadlineExceeded") return { reason, message };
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
