import { Deployment, identityMark } from "lull/kinds";
import { expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { anEDeployment } from "../testing/objects.ts";
import { appliedByLull, now, roundOf, stored } from "../testing/world.ts";
import { childFor } from "./child.ts";
import { deploymentRoot } from "./index.ts";
import { plan } from "./plan.ts";
import { MAX_SIZE, MIN_SIZE } from "./replicas.ts";
import { NO_TARGETS } from "./targets.ts";
import { viewOf } from "./view.ts";

const targets = [{ name: "east", deployment: "web-east", generation: 1 }];
const root = {
  ...stored(anEDeployment("web", { placement: {}, replicas: 2 })),
  status: { observedGeneration: 1, targets },
};
const rolledOut = { observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 };
const child = (target: string, metadata: object = {}, status: object = {}) =>
  viewOf({ ...stored(appliedByLull(childFor(root, target)), metadata), status: { ...rolledOut, ...status } });
const edited = child("east", { generation: 2 }, { observedGeneration: 2 });
const liveEast = stored(appliedByLull(childFor(root, "east")));
const velero = { manager: "velero", operation: "Update", fieldsV1: { "f:spec": { "f:selector": {} } } };
const orphaned = { ownerReferences: [], managedFields: [velero] };
const restored = { ...stored(root, { annotations: identityMark("web", "earlier") }), status: undefined };
const applying = (name: string) => ({ op: "apply", kind: Deployment, at: { name } });
const refusing = (name: string, message = "over quota") => ({
  results: [{ write: applying(name), outcome: "refused", message }],
});

function planFor({ results = [], ...rest }) {
  const settled = {
    root,
    ...NO_TARGETS,
    targets: ["east"],
    unknownTargets: [],
    offline: [],
    staticPods: [],
    deployments: [child("east")],
  };
  return plan(deepFreeze({ ...settled, ...rest }), { now, results });
}

it.each([
  { name: "writes nothing once rolled out", reason: "Ready" },
  { name: "makes a missing child", deployments: [], writes: ["apply web-east"] },
  { name: "restores an edited child", deployments: [edited], writes: ["apply web-east"] },
  {
    name: "trusts the generation that it has just written",
    deployments: [edited],
    results: [{ write: applying("web-east"), outcome: "done", object: edited }],
    reason: "Ready",
  },
  {
    name: "updates a child with another hash",
    deployments: [child("east", { annotations: {} })],
    writes: ["apply web-east"],
  },
  { name: "waits for old Pods to go", deployments: [child("east", {}, { replicas: 3 })] },
  {
    name: "waits for a child that has missed its progress deadline",
    deployments: [child("east", {}, { conditions: [{ type: "Progressing", reason: "ProgressDeadlineExceeded" }] })],
  },
  {
    name: "does not wait for surplus Pods that are up to date",
    deployments: [child("east", {}, { replicas: 3, updatedReplicas: 3, availableReplicas: 3 })],
    reason: "Ready",
  },
  {
    name: "waits for a child that is being deleted",
    deployments: [child("east", { deletionTimestamp: "x", generation: 2 })],
  },
  { name: "deletes a former target's child", deployments: [child("east"), child("west")], writes: ["delete web-west"] },
  {
    name: "keeps it while a group has no status",
    deployments: [child("east"), child("west")],
    pendingGroups: ["shops"],
  },
  {
    name: "keeps it while a name is missing, and serves the other targets",
    deployments: [child("west")],
    missing: ["NodeUnit wset does not exist"],
    writes: ["apply web-east"],
    reason: "UnresolvedRefs",
  },
  {
    name: "keeps it while a group is empty",
    deployments: [child("east"), child("west")],
    doubts: ["NodeGroup shops has no members"],
    reason: "UnresolvedRefs",
  },
  {
    name: "is Ready with an empty group and no former child",
    doubts: ["NodeGroup new has no members"],
    reason: "Ready",
  },
  {
    name: "keeps a site's child when the placement is dropped and a nodeSelector remains",
    root: {
      ...root,
      spec: { ...root.spec, placement: undefined, template: { spec: { nodeSelector: { os: "linux" } } } },
    },
    targets: ["edge1"],
    writes: ["apply web-edge1"],
    reason: "NoPlacement",
  },
  {
    name: "takes its owner reference off a copy",
    deployments: [child("east"), child("west", { managedFields: [] })],
    writes: ["patch web-west"],
    reason: "Ready",
  },
  {
    name: "knows a copy that kept an empty field of lull's",
    deployments: [
      child("east"),
      child("west", { managedFields: appliedByLull({ spec: { strategy: {} } }).metadata.managedFields }),
    ],
    writes: ["patch web-west"],
    reason: "Ready",
  },
  {
    name: "knows a former child without managedFields by the status",
    root: { ...root, status: { ...root.status, formerDeployments: ["web-west"] } },
    deployments: [child("east"), child("west", { managedFields: [] })],
    writes: ["delete web-west"],
  },
  { name: "restores a child's labels", deployments: [child("east", { labels: {} })], writes: ["apply web-east"] },
  {
    name: "deletes no stranger with its label",
    deployments: [child("east"), child("west", { ownerReferences: [] })],
    reason: "Ready",
  },
  {
    name: "writes no stranger with a child's name",
    deployments: [child("east", { ownerReferences: [], labels: {} })],
    reason: "TargetError",
  },
  {
    name: "writes no other controller's Deployment with a child's marks",
    deployments: [child("east", { ownerReferences: [{ controller: true, uid: "other" }] })],
    reason: "TargetError",
  },
  { name: "takes back a restored child", deployments: [child("east", orphaned)], writes: ["apply web-east"] },
  {
    name: "then drops the manager that restored it",
    deployments: [child("east", { managedFields: [...liveEast.metadata.managedFields, velero] })],
    writes: ["patch web-east"],
  },
  {
    name: "takes back a child that a restored root was keeping",
    root: restored,
    targets: [],
    deployments: [child("west", orphaned)],
    writes: ["apply web-west"],
    reason: "NoTargets",
  },
  {
    name: "takes back no copy, whose hash is another child's",
    root: restored,
    targets: [],
    deployments: [child("west", { ...orphaned, annotations: liveEast.metadata.annotations })],
    reason: "NoTargets",
  },
  {
    name: "takes back no former child without a restore",
    targets: [],
    deployments: [child("west", orphaned)],
    reason: "NoTargets",
  },
  {
    name: "wants an apply again whose answer lacked something",
    results: [{ write: applying("web-east"), outcome: "done", object: liveEast, lacks: ["spec"] }],
    writes: ["apply web-east"],
  },
  {
    name: "leaves it to the runtime to report a write that it holds back",
    deployments: [edited],
    results: [{ write: applying("web-east"), outcome: "refused", message: "held", fight: {} }],
  },
  { name: "is Ready with an override for a unit that is still to come", unknownTargets: ["north"], reason: "Ready" },
  { name: "reports a refused write", deployments: [], ...refusing("web-east"), reason: "TargetError" },
  {
    name: "reports a refused delete",
    deployments: [child("east"), child("west")],
    ...refusing("web-west"),
    reason: "TargetError",
  },
  { name: "keeps its last child", targets: [], reason: "NoTargets" },
  {
    name: "changes no child past 1,000 targets",
    targets: Array.from({ length: 1001 }, (_, i) => `t${i}`),
    reason: "TooManyTargets",
  },
  {
    name: "changes no child past 16 MiB of specs",
    root: { ...root, spec: { ...root.spec, template: { metadata: { annotations: { a: "x".repeat(2 ** 20) } } } } },
    targets: Array.from({ length: 16 }, (_, i) => `t${i}`),
    reason: "TooManyTargets",
  },
])("$name", ({ name: _name, writes = [], reason = "Progressing", ...rest }) => {
  const planned = planFor(rest);

  expect(planned.writes.map(({ op, at }) => `${op} ${at.name}`)).toEqual(writes);
  expect(planned.status.conditions[0].reason).toBe(reason);
});

it("changes no child for an invalid spec", async () => {
  const { writes, status } = await roundOf(deploymentRoot, { ...root, spec: { ...root.spec, replicas: -1 } });

  expect(writes).toEqual([]);
  expect(status).toMatchObject({ targets, conditions: [{ reason: "InvalidSpec" }, { type: "Stalled" }] });
});

const bounds = (min: string, max: string) => ({ [MIN_SIZE]: min, [MAX_SIZE]: max });
const mistyped = { overrides: [{ targets: ["est"], replicas: 2 }], unknownTargets: ["est"] };

it.each([
  { name: "keeps a size that lull set", sent: [] },
  { name: "repeats that size with another change", minReadySeconds: 1, sent: [2] },
  { name: "leaves out an autoscaler's size", seen: { ...edited, appliedReplicas: undefined }, sent: [undefined] },
  { name: "sends the spec's size, whatever the bounds", replicas: 0, annotations: bounds("3", "9"), sent: [0] },
  { name: "keeps a size within the bounds", annotations: bounds("1", "9"), sent: [] },
  { name: "raises a kept size to the minimum", annotations: bounds("3", "9"), sent: [3] },
  { name: "lowers a kept size to the maximum", annotations: bounds("0", "1"), sent: [1] },
  { name: "ignores bounds that are no counts", annotations: bounds("3x", ""), sent: [] },
  { name: "ignores bounds that contradict each other", annotations: bounds("9", "1"), sent: [] },
  { name: "shrinks nothing for a mistyped override", replicas: 1, ...mistyped, sent: [], resolved: "False" },
  { name: "grows in spite of a mistyped override", replicas: 3, ...mistyped, sent: [3], resolved: "False" },
  { name: "keeps the size that lull had set on a restored child", seen: child("east", orphaned), sent: [2] },
  {
    name: "leaves out an autoscaler's size on a restored child",
    seen: { ...child("east", orphaned), replicas: 7 },
    sent: [undefined],
  },
  { name: "shrinks beside another unit's override", replicas: 1, ...mistyped, unknownTargets: [], sent: [1] },
])(
  "$name",
  ({ name: _name, annotations, seen = child("east"), unknownTargets = [], sent, resolved = "True", ...changes }) => {
    const { replicas: _replicas, ...spec } = root.spec;
    const changed = { ...root, metadata: { ...root.metadata, annotations }, spec: { ...spec, ...changes } };
    const { writes, status } = planFor({ root: changed, deployments: [seen], unknownTargets });

    expect(writes.map(({ body }) => body.spec.replicas)).toEqual(sent);
    expect(status.conditions[2]).toMatchObject({ type: "ResolvedRefs", status: resolved });
  },
);

const onNodes = {
  ...root,
  spec: { ...root.spec, placement: undefined, template: { spec: { nodeSelector: { a: "b" } } } },
};
const nodeChild = viewOf(stored(appliedByLull(childFor(onNodes, "edge1"))));

it.each([
  { root, former: child("west"), says: "spec.placement no longer includes NodeUnit west, by name or through a group" },
  { root, former: nodeChild, says: "spec.placement now chooses units, and this Deployment was for Node edge1" },
  {
    root: onNodes,
    former: nodeChild,
    says: "spec.template.spec.nodeSelector no longer selects Node edge1, or that Node was deleted",
  },
])("deletes a child because $says", ({ root, former, says }) => {
  expect(planFor({ root, deployments: [former] }).writes).toMatchObject([
    { op: "apply" },
    { op: "delete", reason: says },
  ]);
});

it("keeps a refusal's first wording, so that its echo writes nothing", () => {
  const first = planFor({ deployments: [], ...refusing("web-east") }).status.targets;
  const again = planFor({
    root: { ...root, status: { observedGeneration: 1, targets: first } },
    deployments: [],
    ...refusing("web-east", "over quota, again"),
  });
  expect(again.status.targets).toEqual(first);
});

it("counts the children that it keeps as available", () => {
  const kept = child("east", {}, { conditions: [{ type: "Available", status: "True" }] });
  const { status } = planFor({ targets: [], deployments: [kept] });

  expect(status.conditions[1]).toMatchObject({ status: "True", message: "1 of 1 Deployments are available" });
});

const overQuota = { conditions: [{ type: "ReplicaFailure", status: "True", message: "exceeded quota: pods" }] };

it.each([
  { name: "nothing once settled", rollout: { isUpdating: false } },
  { name: "a missing child", deployments: [], rollout: { isUpdating: true } },
  { name: "nothing for an edit that it undoes", deployments: [edited], rollout: { isUpdating: false } },
  {
    name: "a child's own failure",
    deployments: [child("east", {}, overQuota)],
    rollout: { isUpdating: false, failure: "web-east (ReplicaFailure: exceeded quota: pods)" },
    polls: true,
  },
])("reports as a rollout $name", ({ name: _name, rollout, polls = false, ...rest }) => {
  const planned = planFor(rest);
  expect([planned.rollout, planned.polls]).toEqual([rollout, polls]);
});

it.each([
  { spec: { placement: undefined }, targets: [], stalls: true },
  { spec: { placement: { nodeUnits: [] } }, targets: [], stalls: true },
  { spec: { placement: { nodeUnits: ["north"] } }, targets: [], stalls: false },
  { spec: { overrides: [{ targets: ["east"], images: { other: "x" } }] }, targets: ["east"], stalls: true },
])("is stalled with $spec: $stalls", ({ spec, targets, stalls }) => {
  const { status } = planFor({ root: { ...root, spec: { ...root.spec, ...spec } }, targets });
  expect([status.conditions[0].status, status.conditions[0].stalled ?? false]).toEqual(["False", stalls]);
});
