import { conditionOf, IDENTITY_ANNOTATION, identityMark } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { ROLLBACK_TO } from "../api.ts";
import { aDeployment, ago, aMachine, aSet, machinesOf, observed, roundOf } from "../testing/builders.ts";

const lone = { ownerReferences: [] };
const young = { ...lone, creationTimestamp: ago(5) };
const [old, next] = [aSet(1, 3), aSet(2, 1)];

function restored(root, age = 5) {
  const annotations = { ...root.metadata.annotations, ...identityMark(root.metadata.name, "former") };
  return { ...root, metadata: { ...root.metadata, annotations, creationTimestamp: ago(age) } };
}
const rolling = (spec = {}, annotations = {}) => restored(aDeployment(spec, { revision: 2, annotations }));

async function outcomeOf(root, sets, machines) {
  const round = await roundOf(deepFreeze(observed(root, sets, machines)));
  const writes = round.writes.filter(({ op }) => op !== "status");
  return { round, writes, summary: writes.map(({ op, at }) => `${op} ${at.name}`) };
}

it.each([
  { name: "no set", root: rolling(), sets: [], machines: [] },
  { name: "only its new set", root: rolling(), sets: [next], machines: machinesOf(next, 1) },
  { name: "only its old set", root: rolling(), sets: [old], machines: machinesOf(old, 3) },
  {
    name: "some old Machines, under OnDelete",
    root: rolling({ strategy: { type: "OnDelete" } }),
    sets: [old, aSet(2, 0)],
    machines: machinesOf(old, 2),
  },
  {
    name: "Machines that have no status",
    root: rolling({ strategy: { rollingUpdate: { maxUnavailable: 3 } } }),
    sets: [old, next],
    machines: [...machinesOf(old, 3, { available: 0 }), ...machinesOf(next, 1, { available: 0 })],
  },
  {
    name: "all its Machines under a set that it would only resize",
    root: restored(aDeployment()),
    sets: [aSet(1, 2)],
    machines: machinesOf(old, 3),
  },
  {
    name: "a rollback to a set that is not back",
    root: rolling({}, { [ROLLBACK_TO]: "1" }),
    sets: [next],
    machines: [],
  },
  { name: "no Machine, and is a set", root: restored(aSet(1, 3, lone)), sets: [], machines: [] },
])("a restored root waits, and claims nothing, if it has $name", async ({ root, sets, machines }) => {
  const { round } = await outcomeOf(root, sets, machines);
  expect([round.writes, round.statusFirst, round.status.claim]).toEqual([[], undefined, undefined]);
  expect(conditionOf(round, "Ready").reason).toBe("Restoring");
});

it.each([
  { name: "adopts", set: aSet(1, 3, { ...lone, annotations: {} }), mark: "md-1/uid-md" },
  { name: "already owns", set: aSet(1, 3, { annotations: {} }), mark: "md-1/uid-md" },
  { name: "releases", set: aSet(1, 3, { labels: {} }), mark: "md-1/uid-md-1" },
])("marks a set that it $name", async ({ set, mark }) => {
  const { writes } = await outcomeOf(restored(aDeployment()), [set], machinesOf(old, 3));
  expect(writes.map(({ body }) => body.metadata.annotations[IDENTITY_ANNOTATION])).toEqual([mark]);
});

it.each([
  { name: "a MachineDeployment made", metadata: lone, endsWait: false },
  { name: "a user made", metadata: { ...lone, labels: {} }, endsWait: true },
])("a restored set that $name is Ready: that ends its wait is $endsWait", async ({ metadata, endsWait }) => {
  const { round } = await outcomeOf(restored(aSet(1, 0, metadata)), [], []);
  expect([conditionOf(round, "Ready").status, round.mark !== undefined]).toEqual(["True", endsWait]);
});

describe("an orphan that matches the selector", () => {
  const set = aSet(1, 3, lone);
  const orphan = (name: string, metadata: object = young) => aMachine(set, "", { ...metadata, name });
  const others = orphan("other-0abcd");

  it.each([
    { name: "has the restored set's name", root: restored(set), machine: orphan("md-1-0abcd"), adopted: true },
    { name: "was named by a person", root: restored(set), machine: orphan("rack-7"), adopted: true },
    { name: "is another's, in a restore", root: restored(set), machine: others, adopted: false },
    { name: "is another's, after a restore", root: restored(set, 600), machine: others, adopted: true },
    { name: "is another's, and needed", root: set, machine: others, adopted: true },
    { name: "is another's, and not needed", root: set, live: 3, machine: others, adopted: false },
    { name: "is another's, and old", root: set, live: 3, machine: orphan("other-0abcd", lone), adopted: true },
  ])("and $name: adopted is $adopted", async ({ root, live = 0, machine, adopted }) => {
    const { summary } = await outcomeOf(root, [], [...machinesOf(set, live), machine]);
    expect(summary).toEqual(adopted ? [`patch ${machine.metadata.name}`] : []);
  });

  it.each([
    { name: "is being restored", root: restored(aDeployment()), sets: [], summary: [] },
    { name: "has its own set", root: aDeployment(), sets: [old], summary: [] },
    { name: "is new", root: aDeployment(), sets: [], summary: ["patch other-1"] },
  ])("and is another's set, when the MachineDeployment $name", async ({ root, sets, summary }) => {
    const all = [...sets, aSet(1, 3, { ...young, name: "other-1", uid: "o" })];
    expect((await outcomeOf(root, all, machinesOf(old, sets.length * 3))).summary).toEqual(summary);
  });
});
