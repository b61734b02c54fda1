import { identityMark, metadataOf } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { CHILD_NAME, DELETE_ANNOTATION, Machine, REVISION, ROLLBACK_TO, SPARED } from "../api.ts";
import {
  aDeployment,
  ago,
  aMachine,
  aSet,
  aTemplate,
  ctx,
  machinesOf,
  NO_NODE,
  observed,
  roundOf,
  TERMINATING,
} from "../testing/builders.ts";
import { World } from "../testing/world.ts";
import { planDeployment } from "./plan.ts";

const set = aSet(1, 3);
const full = machinesOf(set, 3);
const lone = { ownerReferences: [] };
const plan = (...args: Parameters<typeof observed>) => planDeployment(deepFreeze(observed(...args)), ctx);
const round = (...args: Parameters<typeof observed>) => roundOf(deepFreeze(observed(...args)));
const conditionIn = ({ status }, type: string) => status.conditions.find((each) => each.type === type);

/** Every write but those of a set's status, with generated names cut short. */
function summaryOf({ statusFirst, writes }) {
  return [statusFirst ?? [], writes]
    .flat()
    .filter(({ op, kind }) => op !== "status" || kind.kind !== "MachineSet")
    .map(({ op, at }) => (op === "status" ? "claim" : `${op} ${at.name.replace(/-[0-9a-f]{5,10}$/, "-*")}`));
}

function claimed(entries: object, { spec = {}, age = 5 } = {}) {
  return aDeployment(spec, { status: { claim: { id: "0", at: ago(age), create: [], delete: [], ...entries } } });
}
const creating = (name: string, setUid = set.metadata.uid) => ({ create: [{ name, setUid }] });
const deleting = ({ metadata: { name, uid } }) => ({ delete: [{ name, uid }] });

it.each([
  { name: "writes nothing once complete", writes: [] },
  { name: "creates a set before any Machine", sets: [], machines: [], writes: ["create md-*"] },
  { name: "claims before it creates", machines: full.slice(2), writes: ["claim", "create md-1-*", "create md-1-*"] },
  { name: "counts terminating Machines", machines: machinesOf(set, 2, { terminating: 2 }), writes: [] },
  {
    name: "counts the Machines of a set that is gone",
    machines: [...full.slice(1), ...machinesOf(aSet(7, 0), 0, { terminating: 2 })],
    writes: [],
  },
  {
    name: "does not count the Machines of another group's MachineSet",
    machines: [...full.slice(1), ...machinesOf({ ...aSet(7, 0), apiVersion: "example.com/v1" }, 0, { terminating: 2 })],
    writes: ["claim", "create md-1-*"],
  },
  {
    name: "claims before it resizes a set",
    root: aDeployment({ replicas: 4 }),
    writes: ["claim", "patch md-1", "create md-1-*"],
  },
  {
    name: "leaves a terminating set and its Machines alone",
    root: aDeployment({ paused: true, replicas: 1 }),
    sets: [aSet(1, 3, TERMINATING)],
    writes: [],
  },
  {
    name: "keeps an available Machine, though broken, that the floor needs",
    root: aDeployment(),
    machines: [aMachine(set, "broken", {}, { errorReason: "x" }), ...full.slice(1), aMachine(set, "new", {}, NO_NODE)],
    writes: ["claim", "delete md-1-new"],
  },
  {
    name: "deletes a marked Machine below the floor",
    machines: [
      ...machinesOf(set, 3, { available: 0 }),
      aMachine(set, "x", { annotations: { [DELETE_ANNOTATION]: "1" } }),
    ],
    writes: ["claim", "delete md-1-x"],
  },
  { name: "adopts a set before it counts", sets: [aSet(1, 3, lone)], writes: ["patch md-1"] },
  {
    name: "waits for a set that is busy with its own claim",
    sets: [{ ...aSet(1, 3, lone), status: claimed({}).status }],
    writes: [],
  },
  { name: "releases a set that no longer matches", sets: [aSet(1, 3, { labels: {} })], writes: ["patch md-1"] },
  {
    name: "takes nothing from another controller",
    machines: [...full, aMachine(set, "x", { ownerReferences: [{ kind: "Other", uid: "o", controller: true }] })],
    writes: [],
  },
  {
    name: "adopts nothing through a set with an empty selector",
    sets: [set, aSet(0, 0, {}, { selector: {} })],
    machines: [...full, aMachine(set, "x", { ...lone, labels: {} })],
    writes: [],
  },
  {
    name: "does not roll back while paused",
    root: aDeployment({ paused: true }, { annotations: { [ROLLBACK_TO]: "0" } }),
    writes: [],
  },
  { name: "writes nothing for an invalid spec", root: aDeployment({ selector: {} }), sets: [], writes: [] },
])("$name", async ({ root = aDeployment(), sets = [set], machines = full, writes }) => {
  expect(summaryOf(await round(root, sets, machines))).toEqual(writes);
});

describe("a claim that it finds", () => {
  const short = full.slice(1);
  const crowded = machinesOf(set, 4);
  const spared = aMachine(set, 3, { annotations: { [SPARED]: "0" } });

  it.each([
    { name: "is finished", root: claimed(creating("md-1-x")), machines: short, writes: ["create md-1-x"] },
    {
      name: "is not worked on after 30 s",
      root: claimed(creating("md-1-x"), { age: 30 }),
      machines: short,
      writes: [],
    },
    {
      name: "is replaced after 60 s",
      root: claimed(creating("md-1-x"), { age: 60 }),
      machines: short,
      writes: ["claim", "create md-1-*"],
    },
    {
      name: "is void if dated too far ahead",
      root: claimed(creating("md-1-x"), { age: -61 }),
      machines: short,
      writes: ["claim", "create md-1-*"],
    },
    { name: "creates nothing that is no longer needed", root: claimed(creating("md-1-x")), writes: [] },
    {
      name: "holds up no delete",
      root: claimed(creating("md-1-x"), { age: 45 }),
      machines: crowded,
      writes: ["claim", "delete md-1-0"],
    },
    {
      name: "spares its Machine before another may go",
      root: claimed(deleting(crowded[3])),
      machines: crowded,
      writes: ["patch md-1-3"],
    },
    {
      name: "is replaced once its Machine is spared",
      root: claimed(deleting(spared)),
      machines: [...full, spared],
      writes: ["claim", "delete md-1-0"],
    },
    {
      name: "cannot name another's Machine",
      root: claimed(deleting(aMachine(aSet(7, 1), 0))),
      machines: [...full, aMachine(aSet(7, 1), 0, { ...lone, labels: {} })],
      writes: [],
    },
    {
      name: "cannot choose a foreign name",
      root: claimed(creating("other")),
      machines: short,
      writes: ["claim", "create md-1-*"],
    },
  ])("$name", async ({ root, machines = full, writes }) => {
    expect(summaryOf(await round(root, [set], machines))).toEqual(writes);
  });

  it("stays in the status while a create may be on its way, also if the spec turns invalid", async () => {
    const root = claimed(creating("md-1-x"));
    expect(plan(root, [set], full)).toMatchObject({ status: root.status, wakeAt: new Date(ago(-55)) });
    const { status } = await round(claimed(creating("md-1-x"), { spec: { selector: {} } }), [set], full);
    expect(status).toMatchObject({
      ...root.status,
      awaitingNodes: false,
      conditions: [{ reason: "InvalidSpec" }, { type: "Stalled", status: "True" }],
    });
  });
});

it("makes only these calls up to a new MachineDeployment's first Machine", async () => {
  const pass = new World({ replicas: 1 }).pass();
  const calls = [];
  while (calls.at(-1) !== "create Machine") {
    const call = await pass.advance(1);
    calls.push(typeof call === "string" ? call : `${call.op} ${call.kind.kind}`);
  }
  expect(calls).toEqual([
    ...["root", "list", "list", "root", "create MachineSet", "patch MachineDeployment"],
    ...["status MachineDeployment", "create Machine"],
  ]);
});

it("claims at most 50 Machines at a time, each under a guard", () => {
  const { writes, status } = plan(aDeployment({ replicas: 2 ** 31 - 1 }), [set], []);
  const creates = writes.filter(({ op }) => op === "create");
  expect(new Set(creates.map(({ at }) => at.name)).size).toBe(50);
  for (const { guard } of creates)
    expect(guard).toEqual({ path: "/status/claim/id", equals: status.claim.id, until: new Date(ago(-30)) });
});

it("copies only a template's labels, annotations and spec to a Machine", () => {
  const metadata = { name: "n", namespace: "other", finalizers: ["f"], ownerReferences: [{}], annotations: { a: "b" } };
  const template = { ...set.spec.template, metadata: { ...set.spec.template.metadata, ...metadata } };
  const { body } = plan(aDeployment({ template }), [aSet(1, 3, {}, { template })], full.slice(1)).writes.at(-1);
  expect(body.spec).toEqual({ ...template.spec, metadata: {} });
  expect(body.metadata).toEqual({
    name: expect.stringMatching(/^md-1-[0-9a-f]{5}$/),
    namespace: "ns",
    labels: set.metadata.labels,
    annotations: { a: "b", [CHILD_NAME]: body.metadata.name },
    ownerReferences: [expect.objectContaining({ uid: set.metadata.uid, controller: true })],
  });
});

it("gives a new set the next revision, a free name, and the annotations that are the user's", () => {
  const annotations = { team: "a", "lull.dev/note": "b", "kubectl.kubernetes.io/last-applied-configuration": "c" };
  const root = aDeployment(
    { template: aTemplate(2) },
    { annotations: { ...annotations, ...identityMark("md", "uid-md") } },
  );
  const { body } = plan(root, [set], full).writes[0];
  expect(body.spec.replicas).toBe(1);
  expect(body.metadata.annotations).toEqual({
    team: "a",
    [CHILD_NAME]: body.metadata.name,
    ...identityMark(body.metadata.name, "uid-md"),
    [REVISION]: "2",
    "machinedeployment.clusters.k8s.io/desired-replicas": "3",
    "machinedeployment.clusters.k8s.io/max-replicas": "4",
  });

  const squatter = aSet(9, 0, { ...lone, name: body.metadata.name, labels: {} });
  expect(plan(root, [set, squatter], full).writes[0].at.name).not.toBe(body.metadata.name);
});

it("rolls back to the previous revision for 0", () => {
  const root = aDeployment({}, { revision: 3, annotations: { [ROLLBACK_TO]: "0" } });
  const { writes } = plan(root, [aSet(1, 0), aSet(2, 0), aSet(3, 3)], []);
  expect(writes).toMatchObject([{ body: [{ path: "/spec/template", value: aTemplate(2) }, { op: "remove" }] }]);
});

describe("an old set", () => {
  async function midRollout() {
    const world = new World({ replicas: 10 });
    await world.settle();
    world.edit(world.root, { spec: { template: aTemplate(2) } });
    await world.reconcile();
    const sizesAfter = async (spec: object) => {
      world.edit(world.root, { spec });
      await world.reconcile();
      return world.sets.map(({ spec }) => spec.replicas);
    };
    return { world, sizesAfter };
  }

  it("gets none of a rise in replicas", async () => {
    expect(await (await midRollout()).sizesAfter({ replicas: 20 })).toEqual([10, 11]);
  });

  it("gets its share while the pool is paused", async () => {
    expect(await (await midRollout()).sizesAfter({ replicas: 20, paused: true })).toEqual([19, 2]);
  });

  it("does not get back a Machine that it lost", async () => {
    const { world, sizesAfter } = await midRollout();
    world.forget(world.live[0]);
    expect(await sizesAfter({})).toEqual([9, 2]);
  });
});

describe("Progressing", () => {
  const unready = machinesOf(set, 3, { available: 2 });
  const after = (reason: string, status: string, seconds: number, availableReplicas = 2) => ({
    status: {
      replicas: 3,
      updatedReplicas: 3,
      availableReplicas,
      lastProgressTime: ago(seconds),
      conditions: [{ type: "Progressing", status, reason, observedGeneration: 1 }],
    },
  });

  it.each([
    ["wakes at the deadline", after("MachineSetUpdated", "True", 599), "MachineSetUpdated", 1],
    ["fails at the deadline", after("MachineSetUpdated", "True", 600), "ProgressDeadlineExceeded"],
    ["starts afresh on progress", after("ProgressDeadlineExceeded", "False", 900, 1), "MachineSetUpdated", 600],
    ["starts afresh on leaving Unknown", after("WaitingForDelete", "Unknown", 900), "MachineSetUpdated", 600],
    ["has no deadline after completion", after("NewMachineSetAvailable", "True", 900), "NewMachineSetAvailable"],
  ])("%s", (_, stored, reason, wakeIn) => {
    const planned = plan(aDeployment({}, stored), [set], unready);
    expect(conditionIn(planned, "Progressing").reason).toBe(reason);
    expect(planned.wakeAt).toEqual(wakeIn && new Date(ago(-wakeIn)));
    expect(planned.status.awaitingNodes).toBe(wakeIn !== undefined);
  });

  it("counts the deadline from the end of minReadySeconds", () => {
    const root = aDeployment({ minReadySeconds: 600 }, after("MachineSetUpdated", "True", 1199));
    const planned = plan(root, [set], machinesOf(set, 3, { available: 0 }));
    expect(conditionIn(planned, "Progressing").reason).toBe("MachineSetUpdated");
    expect(planned.wakeAt).toEqual(new Date(ago(-1)));
  });
});

const refusalOf = (write) => ({ write, outcome: "refused", code: 403, message: "no" }) as const;

it.each([
  { reason: "FailedCreate", sets: [], machines: [] },
  { reason: "FailedDelete", sets: [set], machines: machinesOf(set, 4) },
  { reason: "FailedUpdate", sets: [aSet(1, 3, lone)], machines: full },
])("reports a refused write as $reason, and tries again soon", async ({ reason, sets, machines }) => {
  const seen = observed(aDeployment(), sets, machines);
  const planned = await roundOf(seen, [refusalOf(planDeployment(seen, ctx).writes[0])]);
  expect(conditionIn(planned, "ReplicaFailure")).toMatchObject({ reason, message: "no" });
  expect(conditionIn(planned, "Ready").reason).toBe("NotComplete");
  expect(planned.wakeAt).toEqual(new Date(ago(-15)));
});

it("does not repeat a refused create, whichever copy of the kind the write has", async () => {
  const seen = observed(claimed(creating("md-1-x")), [set], full.slice(1));
  const [write] = planDeployment(seen, ctx).writes;
  expect(summaryOf(await roundOf(seen, [refusalOf({ ...write, kind: metadataOf(Machine) })]))).toEqual([]);
});

it("gives an invalid set the same status, whether it is alone or reconciled through its owner", async () => {
  const invalid = (metadata: object) => ({ ...aSet(0, 0, metadata, { selector: {} }), status: { replicas: 2 } });
  const { status } = await round(invalid(lone), [], []);
  expect(status).toMatchObject({
    replicas: 2,
    errorReason: "InvalidConfiguration",
    conditions: [{ reason: "InvalidSpec" }, { type: "Stalled", status: "True" }],
  });
  const { writes } = plan(aDeployment(), [set, invalid({})], full);
  expect(writes.find(({ at }) => at.name === "md-0").body).toEqual(status);
});

it("stops creating sets when each comes back with another template", () => {
  const sets = [];
  let planned = plan(aDeployment(), [], []);
  for (; planned.writes[0]?.op === "create" && sets.length < 50; planned = plan(aDeployment(), [...sets], []))
    sets.push(aSet(sets.length + 2, 0, { name: planned.writes[0].at.name }));
  expect(sets).toHaveLength(5);
  expect(conditionIn(planned, "ReplicaFailure").reason).toBe("SetNamesTaken");
});
