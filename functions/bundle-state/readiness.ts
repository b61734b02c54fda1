import { util } from "lull";
import {
  type CertificateSigningRequest,
  conditionOf,
  controllerOf,
  Deployment,
  type Ingress,
  includesKind,
  isTerminating,
  isTrue,
  Job,
  namespacedKind,
  type Obj,
  Pod,
  type Service,
  sameKind,
  type Unready,
  whyNotRolledOut,
  whyStuck,
} from "lull/kinds";
import { READINESS_ANNOTATION } from "./api.ts";
import { ALL_KINDS } from "./kinds.ts";
import { byKstatus } from "./kstatus.ts";

const CronJob = namespacedKind("batch/v1", "CronJob");

/** Says why a member is not ready. It gives undefined for one that is ready or ignored. */
export type Judge = (member: Obj) => Unready | undefined;

function unready(reason: string, message: string | undefined): Unready {
  return { reason, message: message ?? "" };
}

/** Makes the judge for one bundle. It needs all members, because a dead Pod is ignored if its owner is a member. */
export function judgeAmong(members: Obj[]): Judge {
  const uids = new Set(members.map(({ metadata }) => metadata.uid));
  const deployments = new Set(
    members.filter((each) => sameKind(each, Deployment)).map(({ metadata }) => metadata.name),
  );
  const lastSuccesses = lastSuccessesAmong(members);
  // Kubernetes keeps a CronJob's last failed Job until another fails.
  const isSuperseded = (job: Obj): boolean => (lastSuccesses.get(cronJobOf(job)) ?? "") > orderOf(job);

  function hasMemberOwner(pod: Obj): boolean {
    const owner = controllerOf(pod);
    if (!owner) return false;
    if (uids.has(owner.uid)) return true;
    // ReplicaSets are not members. One stands for the Deployment whose name it extends.
    const suffix = `-${pod.metadata.labels?.["pod-template-hash"]}`;
    return (
      owner.kind === "ReplicaSet" && owner.name.endsWith(suffix) && deployments.has(owner.name.slice(0, -suffix.length))
    );
  }

  return (member) => {
    if (member.metadata.annotations?.[READINESS_ANNOTATION] === "ignore") return undefined;
    const isDeadPod = sameKind(member, Pod) && (isTerminating(member) || (member as Pod).status?.phase === "Failed");
    if (isDeadPod && hasMemberOwner(member)) return undefined;
    if (sameKind(member, Job) && isTrue(member, "Failed") && isSuperseded(member)) return undefined;
    if (isTerminating(member)) return unready("Terminating", "It is being deleted");
    return includesKind(ALL_KINDS, member) ? byKind(member) : byKstatus(member);
  };
}

function cronJobOf({ metadata }: Obj): string | undefined {
  return metadata.ownerReferences?.find((owner) => sameKind(owner, CronJob))?.uid;
}

/** Orders Jobs by their creation, and within a second by name. */
function orderOf({ metadata: { creationTimestamp = "", name } }: Obj): string {
  return `${creationTimestamp} ${name}`;
}

/** Gives the place in that order of each CronJob's last success, by its uid. One that is a member remembers the time. */
function lastSuccessesAmong(members: Obj[]): Map<string | undefined, string> {
  const successes = members.flatMap((member): [string | undefined, string][] => {
    if (sameKind(member, Job) && isTrue(member, "Complete")) return [[cronJobOf(member), orderOf(member)]];
    const time = sameKind(member, CronJob) && util.isRecord(member.status) && member.status.lastSuccessfulTime;
    return time ? [[member.metadata.uid, String(time)]] : [];
  });
  return new Map(successes.filter(([uid]) => uid).sort(([, a], [, b]) => util.compareText(a, b)));
}

function byKind(member: Obj): Unready | undefined {
  switch (member.kind) {
    case "Pod":
      return pod(member as Pod);
    case "Job":
      return job(member as Job);
    case "Service":
      return (member as Service).spec?.type === "LoadBalancer" ? address(member as Service) : undefined;
    case "Ingress":
      return address(member as Ingress);
    case "CertificateSigningRequest":
      return signingRequest(member as CertificateSigningRequest);
    default:
      return whyNotRolledOut(member);
  }
}

function pod(member: Pod): Unready | undefined {
  const { phase = "Pending", message } = member.status ?? {};
  if (phase === "Succeeded" || (phase === "Running" && isTrue(member, "Ready"))) return undefined;
  if (phase === "Failed") return unready("Failed", message ?? "The Pod has failed");
  const stuck = whyStuck(member);
  if (stuck?.failed) return unready(stuck.reason, stuck.message);
  if (phase === "Pending")
    return unready("Pending", conditionOf(member, "PodScheduled")?.message ?? "The Pod has not started");
  return unready("NotReady", conditionOf(member, "Ready")?.message ?? "The Pod is not ready");
}

function job(member: Job): Unready | undefined {
  if (isTrue(member, "Complete")) return undefined;
  if (isTrue(member, "Failed")) return unready("Failed", conditionOf(member, "Failed")?.message);
  return member.spec?.suspend
    ? unready("Suspended", "The Job is suspended")
    : unready("Incomplete", "The Job has not completed");
}

function address({ status }: Service | Ingress): Unready | undefined {
  return status?.loadBalancer?.ingress?.length ? undefined : unready("NoAddress", "It has no load balancer address");
}

function signingRequest(member: CertificateSigningRequest): Unready | undefined {
  const verdict = ["Denied", "Failed"].find((type) => isTrue(member, type));
  if (verdict) return unready(verdict, conditionOf(member, verdict)?.message);
  if (!isTrue(member, "Approved")) return unready("Pending", "It awaits approval");
  return member.status?.certificate ? undefined : unready("NotIssued", "It is approved, and awaits its signer");
}
