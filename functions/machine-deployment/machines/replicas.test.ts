import { describe, expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { MAX_SIZE, MIN_SIZE } from "../api.ts";
import { planDeployment } from "../deployment/plan.ts";
import { planSet } from "../set/plan.ts";
import { aDeployment, aMachine, aSet, ctx, machinesOf, observed } from "../testing/builders.ts";

const range = (min?: string, max?: string) => ({ [MIN_SIZE]: min, [MAX_SIZE]: max });
const ABSENT = { replicas: undefined };

const SIZES = [
  { name: "keeps its size", present: 5, replicas: 5 },
  { name: "keeps a size of 0", present: 0, replicas: 0 },
  { name: "keeps a size within the range", present: 5, annotations: range("3", "9"), replicas: 5 },
  { name: "rises to the minimum", present: 2, annotations: range("3", "9"), replicas: 3 },
  { name: "falls to the maximum", present: 5, annotations: range("1", "4"), replicas: 4 },
  { name: "starts at 1", replicas: 1 },
  { name: "starts at the minimum", annotations: range("3", "9"), replicas: 3 },
  { name: "starts at a minimum of 0", annotations: range("0", "9"), replicas: 0 },
  { name: "starts at a minimum that has no maximum", annotations: range("2"), replicas: 2 },
  ...["", "two", "-1", "2.5", "1e0", " 2", "2147483648"].map((max) => ({
    name: `ignores the maximum "${max}"`,
    present: 5,
    annotations: range("1", max),
    replicas: 5,
    type: "Warning",
  })),
  {
    name: "ignores a range that is upside down",
    present: 5,
    annotations: range("9", "3"),
    replicas: 5,
    type: "Warning",
  },
  { name: "starts at 1 if the minimum is malformed", annotations: range("x", "9"), replicas: 1, type: "Warning" },
];

describe("a MachineDeployment without replicas", () => {
  const plan = (...args: Parameters<typeof observed>) => planDeployment(deepFreeze(observed(...args)), ctx);

  it.each(SIZES)("$name", ({ present, annotations, replicas, type = "Normal" }) => {
    const root = aDeployment(ABSENT, { annotations, status: { desiredReplicas: present } });
    const sets = present === undefined ? [] : [aSet(1, present)];
    const machines = sets.flatMap((set) => machinesOf(set, present));
    expect(plan(root, sets, machines).writes).toMatchObject([
      { at: { name: "md" }, body: { spec: { replicas } }, event: { type, reason: "ReplicasDefaulted" } },
    ]);
  });

  it.each([
    { name: "one set", sizes: [5], machines: [5], replicas: 5 },
    { name: "a set that lacks Machines", sizes: [5], machines: [2], replicas: 5 },
    { name: "a rollout, less its surge", sizes: [3, 1], machines: [3, 1], replicas: 3 },
    { name: "a Recreate that has emptied every set", sizes: [0, 0], machines: [2, 0], replicas: 3 },
    { name: "empty sets", sizes: [0, 0], machines: [0, 0], replicas: 0 },
  ])("whose status records no size takes that of $name", ({ sizes, machines, replicas }) => {
    const sets = sizes.map((size, i) => aSet(i + 1, size));
    const all = sets.flatMap((set, i) => machinesOf(set, machines[i]));
    expect(plan(aDeployment(ABSENT), sets, all).writes).toMatchObject([{ body: { spec: { replicas } } }]);
  });

  it("counts the orphans that its first set will adopt", () => {
    const { body: set } = plan(aDeployment(), [], []).writes[0];
    const orphans = [0, 1, 2, 3].map((i) =>
      aMachine({ ...set, metadata: { ...set.metadata, uid: "gone" } }, i, { ownerReferences: [] }),
    );
    expect(plan(aDeployment(ABSENT), [], orphans).writes).toMatchObject([{ body: { spec: { replicas: 4 } } }]);
  });

  it.each([undefined, 0])("loses no Machine when the replicas of its set become %s", (replicas) => {
    const set = aSet(1, replicas);
    const root = aDeployment({ strategy: { rollingUpdate: { maxUnavailable: 1 } } });
    expect(plan(root, [set], machinesOf(set, 3)).writes).toMatchObject([{ body: { spec: { replicas: 3 } } }]);
  });
});

describe("a MachineSet on its own without replicas", () => {
  it.each(SIZES)("$name", ({ present, annotations, replicas, type = "Normal" }) => {
    const set = { ...aSet(1, undefined, { ownerReferences: [], annotations }), status: { desiredReplicas: present } };
    expect(planSet(deepFreeze(observed(set, [], machinesOf(set, present ?? 0))), ctx).writes).toMatchObject([
      { kind: { kind: "MachineSet" }, body: { spec: { replicas } }, event: { type } },
    ]);
  });

  it("keeps the Machines that it has, if its status records no size", () => {
    const set = aSet(1, undefined, { ownerReferences: [] });
    const { writes } = planSet(observed(set, [], machinesOf(set, 4)), ctx);
    expect(writes).toMatchObject([{ body: { spec: { replicas: 4 } } }]);
  });
});
