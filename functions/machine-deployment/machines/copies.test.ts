import { expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { CHILD_NAME } from "../api.ts";
import { planDeployment } from "../deployment/plan.ts";
import { planSet } from "../set/plan.ts";
import { aDeployment, ago, aMachine, aSet, ctx, machinesOf, observed, TERMINATING } from "../testing/builders.ts";

const set = aSet(1, 3);
const full = machinesOf(set, 3);
const ORPHAN = { ownerReferences: [] };
const named = (name: string) => ({ annotations: { [CHILD_NAME]: name } });
const copyOf = (object, metadata: object = {}) => ({
  ...object,
  metadata: { ...object.metadata, name: "copy", uid: "uid-copy", creationTimestamp: ago(5), ...metadata },
});
const released = (original: string) => [["copy", { ...ORPHAN, ...named(original) }]];
const changesOf = ({ writes, statusFirst }) => [
  ...(statusFirst ? ["claim"] : []),
  ...writes
    .filter(({ op }) => op !== "status")
    .map(({ op, at, body }) => [at.name, op === "patch" ? body.metadata : op]),
];

const MACHINES = [
  { name: "releases a copy of a Machine", extra: copyOf(full[0], named("md-1-0")), changes: released("md-1-0") },
  {
    name: "releases a copy whose original is gone",
    extra: copyOf(aMachine(set, 9), named("md-1-9")),
    changes: released("md-1-9"),
  },
  { name: "knows a copy without the annotation by its Node", extra: copyOf(full[0]), changes: released("md-1-0") },
  {
    name: "releases a copy that is being deleted",
    extra: copyOf(full[0], { ...named("md-1-0"), ...TERMINATING }),
    changes: released("md-1-0"),
  },
  {
    name: "does not adopt a copy of a Machine",
    extra: copyOf(full[0], { ...named("md-1-0"), ...ORPHAN }),
    changes: [],
  },
  {
    name: "adopts a Machine that is no copy, and annotates it",
    extra: aMachine(set, "own", ORPHAN),
    changes: [["md-1-own", { ownerReferences: full[0].metadata.ownerReferences, ...named("md-1-own") }]],
  },
];

it.each(MACHINES)("a MachineDeployment $name", ({ extra, changes }) => {
  expect(changesOf(planDeployment(deepFreeze(observed(aDeployment(), [set], [...full, extra])), ctx))).toEqual(changes);
});

it.each(MACHINES)("a MachineSet on its own $name", ({ extra, changes }) => {
  expect(changesOf(planSet(deepFreeze(observed(aSet(1, 3, ORPHAN), [], [...full, extra])), ctx))).toEqual(changes);
});

const upstream = aSet(1, 3, { name: "md-f47549c58", labels: { pool: "md", "machine-template-hash": "903105714" } });

it.each([
  { name: "releases a copy of its set", sets: [set, copyOf(set, named("md-1"))], changes: released("md-1") },
  { name: "releases a larger copy", sets: [set, copyOf(aSet(1, 9), named("md-1"))], changes: released("md-1") },
  { name: "knows a copy without the annotation by its hash", sets: [set, copyOf(set)], changes: released("md-1") },
  {
    name: "knows upstream's set from a copy of the same age",
    sets: [upstream, copyOf(upstream, { creationTimestamp: upstream.metadata.creationTimestamp })],
    changes: released("md-f47549c58"),
  },
  { name: "does not adopt a copy of its set", sets: [set, copyOf(set, { ...named("md-1"), ...ORPHAN })], changes: [] },
])("a MachineDeployment $name", ({ sets, changes }) => {
  expect(changesOf(planDeployment(deepFreeze(observed(aDeployment(), sets, full)), ctx))).toEqual(changes);
});
