import { Deployment, Job, type Obj, Pod, Service, StatefulSet } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { dataJson, deepFreeze, hasUpstream, upstreamJson, upstreamObjects } from "../../test/support/data.ts";
import { plan } from "./plan.ts";
import { anObject } from "./testing/builders.ts";
import { observing } from "./testing/observing.ts";

/** Through `shrink` and `plan`, so that a field which a rule needs and `observe` drops is noticed. */
function verdictOn(member: Obj, others: Obj[] = []) {
  const { status } = plan(deepFreeze(observing([member, ...others])), { now: new Date(0) });
  return status?.notReady?.find(({ kind, name }) => kind === member.kind && name === member.metadata.name);
}

describe("the vectors", () => {
  it.each(dataJson("bundle-state/readiness.json"))("$name", ({ member, otherMembers, ready, reason }) => {
    const verdict = verdictOn(member, otherMembers);

    expect({ ready: !verdict, reason: verdict?.reason ?? null }).toEqual({ ready, reason });
  });

  it.skipIf(!hasUpstream)("Argo CD's fixtures", () => {
    for (const { file, ready, reason, argo, agrees } of upstreamJson("bundle-state/health/expected.json")) {
      const verdict = verdictOn(upstreamObjects(`bundle-state/health/${file}`)[0]);

      expect({ ready: !verdict, reason: verdict?.reason ?? null }, file).toEqual({ ready, reason });
      expect(!verdict === (argo === "Healthy"), file).toBe(agrees);
    }
  });
});

const waiting = (reason: string, message?: string) => [{ name: "main", state: { waiting: { reason, message } } }];
const conditions = (type: string, status: string, more = {}) => [{ type, status, ...more }];

it.each([
  { kind: Pod, status: undefined, reason: "Pending", message: "The Pod has not started" },
  {
    kind: Pod,
    status: { phase: "Pending", conditions: conditions("PodScheduled", "False", { message: "0/3 nodes fit" }) },
    reason: "Pending",
    message: "0/3 nodes fit",
  },
  {
    kind: Pod,
    status: { phase: "Pending", containerStatuses: waiting("ContainerCreating") },
    reason: "Pending",
    message: "The Pod has not started",
  },
  {
    kind: Pod,
    status: { phase: "Pending", containerStatuses: waiting("ErrImagePull", "no such tag") },
    reason: "ErrImagePull",
    message: "Container main: no such tag",
  },
  {
    kind: Pod,
    status: { phase: "Unknown", conditions: conditions("Ready", "True") },
    reason: "NotReady",
    message: "The Pod is not ready",
  },
  { kind: Pod, status: { phase: "Failed", message: "Out of disk" }, reason: "Failed", message: "Out of disk" },
  { kind: Deployment, status: {}, reason: "RollingOut", message: "0 of 1 Pods are updated" },
  {
    kind: Deployment,
    spec: { replicas: 2, paused: true },
    status: { replicas: 3, updatedReplicas: 2, availableReplicas: 3 },
    reason: "Paused",
    message: "2 of 3 Pods are updated",
  },
  {
    kind: Deployment,
    status: { conditions: conditions("Progressing", "False", { reason: "ProgressDeadlineExceeded", message: "Late" }) },
    reason: "ProgressDeadlineExceeded",
    message: "Late",
  },
  {
    kind: StatefulSet,
    spec: { replicas: 3, updateStrategy: { type: "OnDelete" } },
    status: { readyReplicas: 2 },
    reason: "Unavailable",
    message: "2 of 3 Pods are ready",
  },
  {
    kind: Job,
    spec: { suspend: true },
    status: { conditions: conditions("Failed", "True", { message: "Too many tries" }) },
    reason: "Failed",
    message: "Too many tries",
  },
  {
    kind: Job,
    status: { conditions: conditions("Complete", "False") },
    reason: "Incomplete",
    message: "The Job has not completed",
  },
  {
    kind: Service,
    spec: { type: "LoadBalancer" },
    status: { loadBalancer: { ingress: [] } },
    reason: "NoAddress",
    message: "It has no load balancer address",
  },
])("a $kind.kind is $reason: $message", ({ kind, spec, status, reason, message }) => {
  expect(verdictOn(anObject<Obj>(kind, "x", { spec, status }))).toMatchObject({ reason, message });
});

it.each([
  { name: "belongs to a Deployment of a longer name", owner: { name: "web-canary-abc" } },
  { name: "has another template's hash", owner: { name: "web-def" } },
  { name: "is only owned, not controlled", owner: { controller: false } },
  { name: "is controlled by another kind", owner: { kind: "CloneSet" } },
])("does not excuse a failed Pod that $name", ({ owner }) => {
  const replicaSet = { apiVersion: "apps/v1", kind: "ReplicaSet", name: "web-abc", uid: "rs", controller: true };
  const metadata = { labels: { "pod-template-hash": "abc" }, ownerReferences: [{ ...replicaSet, ...owner }] };
  const pod = anObject(Pod, "x", { status: { phase: "Failed" } }, metadata);

  expect(verdictOn(pod, [anObject(Deployment, "web")])?.reason).toBe("Failed");
});

describe("a CronJob's failed Job", () => {
  const cronJob = { apiVersion: "batch/v1", kind: "CronJob" };
  const aRun = (name: string, end: string, minute: number, uid = "cron") =>
    anObject(
      Job,
      name,
      { status: { conditions: conditions(end, "True") } },
      {
        creationTimestamp: `2030-01-01T12:0${minute}:00Z`,
        ownerReferences: uid ? [{ ...cronJob, name: uid, uid }] : [],
      },
    );
  const remembering = (minute: number) =>
    anObject(cronJob, "cron", { status: { lastSuccessfulTime: `2030-01-01T12:0${minute}:00Z` } }, { uid: "cron" });

  it.each([
    { name: "a later run has succeeded", others: [aRun("a", "Complete", 6), aRun("b", "Complete", 4)], excused: true },
    { name: "a run of the same second and a later name has", others: [aRun("run-2", "Complete", 5)], excused: true },
    { name: "the CronJob remembers a later success", others: [remembering(6)], excused: true },
    { name: "only earlier runs have succeeded", others: [aRun("z", "Complete", 4), remembering(4)], excused: false },
    { name: "a later run has not ended", others: [aRun("z", "Suspended", 6)], excused: false },
    { name: "another CronJob's run has succeeded", others: [aRun("z", "Complete", 6, "other")], excused: false },
  ])("is excused: $excused, if $name", ({ others, excused }) => {
    expect(verdictOn(aRun("run-1", "Failed", 5), others)?.reason).toBe(excused ? undefined : "Failed");
  });

  it("is told from a Job that has no CronJob", () => {
    expect(verdictOn(aRun("a", "Failed", 5, ""), [aRun("b", "Complete", 6, "")])?.reason).toBe("Failed");
  });
});

it.each([
  ["v1", "PersistentVolumeClaim", { phase: "Bound" }, undefined],
  ["v1", "PersistentVolumeClaim", { phase: "Lost" }, "Lost"],
  ["v1", "PersistentVolumeClaim", undefined, "Pending"],
  [
    "apps/v1",
    "ReplicaSet",
    { replicas: 1, fullyLabeledReplicas: 1, readyReplicas: 1, availableReplicas: 1 },
    undefined,
  ],
  ["apps/v1", "ReplicaSet", { replicas: 1 }, "Unavailable"],
  ["batch.volcano.sh/v1alpha1", "Job", {}, undefined],
  ["serving.knative.dev/v1", "Service", { conditions: conditions("Ready", "Unknown") }, "NotReady"],
  ["example.com/v1", "Odd", { conditions: [null, "x", ...conditions("Ready", "False", { reason: 7 })] }, "7"],
  ["example.com/v1", "Odd", "text", undefined],
])("judges the extra kind %s %s with %j as %s", (apiVersion, kind, status, reason) => {
  expect(verdictOn(anObject({ apiVersion, kind }, "x", { status }))?.reason).toBe(reason);
});
