import { util } from "lull";
import { type Condition, conditionsOf, namespacedKind, type Obj, ReplicaSet, sameKind, type Unready } from "lull/kinds";

const PersistentVolumeClaim = namespacedKind("v1", "PersistentVolumeClaim");

/** Judges a member of an extra kind as kstatus does, the library with which Flux and Helm wait. */
export function byKstatus(member: Obj): Unready | undefined {
  const { observedGeneration, phase = "Pending" } = util.isRecord(member.status) ? member.status : {};
  const { generation } = member.metadata;
  if (generation !== undefined && typeof observedGeneration === "number" && observedGeneration !== generation)
    return { reason: "NotObserved", message: `Its controller has not seen generation ${generation}` };
  // A custom kind's status can hold anything.
  const conditions = conditionsOf(member).filter(util.isRecord) as Condition[];
  const find = (types: string[], statuses: string[]): Condition | undefined =>
    conditions.find(({ type, status }) => types.includes(type) && statuses.includes(status));
  const busy = find(["Reconciling", "Stalled"], ["True"]);
  if (busy) return because(busy, busy.type);

  if (sameKind(member, PersistentVolumeClaim))
    return phase === "Bound" ? undefined : { reason: String(phase), message: "The claim is not Bound" };
  if (sameKind(member, ReplicaSet)) {
    const refused = find(["ReplicaFailure"], ["True"]);
    return refused ? because(refused, "ReplicaFailure") : replicaSet(member as ReplicaSet);
  }
  const unready = find(["Ready"], ["False", "Unknown"]);
  return unready && because(unready, "NotReady");
}

function because({ reason, message }: Condition, fallback: string): Unready {
  return { reason: String(reason || fallback), message: String(message ?? "") };
}

function replicaSet({ spec, status }: ReplicaSet): Unready | undefined {
  const want = spec?.replicas ?? 1;
  const { replicas = 0, fullyLabeledReplicas = 0, availableReplicas = 0, readyReplicas = 0 } = status ?? {};
  const have = Math.min(fullyLabeledReplicas, availableReplicas, readyReplicas);
  if (have < want) return { reason: "Unavailable", message: `${have} of ${want} Pods are available` };
  return replicas > want ? { reason: "ScalingDown", message: `It has ${replicas} Pods, and wants ${want}` } : undefined;
}
