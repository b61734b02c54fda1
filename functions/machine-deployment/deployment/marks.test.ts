import { describe, expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { DELETE_ANNOTATION, DESIRED_REPLICAS, MAX_REPLICAS, REVISION } from "../api.ts";
import { aDeployment, aMachine, aSet, ctx, NO_NODE, observed } from "../testing/builders.ts";
import { planDeployment } from "./plan.ts";

/** A set is a word with a letter for each Machine: `r` is ready, `u` is not, and a capital is marked. The last set is new. */
function deletesOf(words: string[], spec: object, from: number, changes: Record<number, object> = {}) {
  const sets = words.map((word, i) => {
    const { size = word.length, desired = from } = changes[i] ?? {};
    const annotations = { [REVISION]: `${i + 1}`, [DESIRED_REPLICAS]: `${desired}`, [MAX_REPLICAS]: `${desired + 1}` };
    return aSet(i + 1, size, { annotations });
  });
  const machines = words.flatMap((word, i) =>
    [...word].map((letter, n) =>
      aMachine(
        sets[i],
        n,
        /[RU]/.test(letter) ? { annotations: { [DELETE_ANNOTATION]: "yes" } } : {},
        /u/i.test(letter) ? NO_NODE : {},
      ),
    ),
  );
  const root = aDeployment(spec, { revision: words.length });
  return planDeployment(deepFreeze(observed(root, sets, machines)), ctx).writes.filter(({ op }) => op === "delete");
}
const namesOf = (writes) => writes.map(({ at }) => at.name).sort();

const onDelete = { strategy: { type: "OnDelete" } };
const recreate = { strategy: { type: "Recreate" } };

describe("a fall in replicas", () => {
  it.each([
    { name: "OnDelete, in the old set", spec: onDelete, sets: ["rR", "r"], deleted: ["md-1-1"] },
    { name: "OnDelete, in the new set", spec: onDelete, sets: ["rr", "R"], deleted: ["md-2-0"] },
    { name: "OnDelete, in the middle set", spec: onDelete, sets: ["r", "R", "r"], deleted: ["md-2-0"] },
    { name: "OnDelete, and no more than it fell", spec: onDelete, sets: ["RR", "R"], deleted: ["md-1-0"] },
    { name: "OnDelete, and then others", spec: onDelete, to: 1, sets: ["rR", "r"], deleted: ["md-1-1", "md-2-0"] },
    { name: "OnDelete, while paused", spec: { ...onDelete, paused: true }, sets: ["rr", "R"], deleted: ["md-2-0"] },
    { name: "a stuck rollout, in the new set", sets: ["rrr", "U"], deleted: ["md-2-0"] },
    { name: "a stuck rollout, in the old set", sets: ["R", "rru"], deleted: ["md-1-0"] },
    { name: "a rollout, in both sets", to: 1, sets: ["rrR", "U"], deleted: ["md-1-2", "md-2-0"] },
    { name: "a rollout that is under its ceiling", sets: ["rr", "R"], deleted: ["md-2-0"] },
    { name: "a paused rollout", spec: { paused: true }, sets: ["rrr", "R"], deleted: ["md-2-0"] },
    { name: "Recreate", spec: recreate, sets: ["rRr"], deleted: ["md-1-1"] },
    { name: "Recreate, while paused", spec: { ...recreate, paused: true }, sets: ["rr", "R"], deleted: ["md-2-0"] },
  ])("takes the marked Machine: $name", ({ spec, to = 2, sets, deleted }) => {
    expect(namesOf(deletesOf(sets, { replicas: to, ...spec }, 3))).toEqual(deleted);
  });

  it("is not taken twice after a pass that resized only one set", () => {
    const deletes = deletesOf(["rR", "rU"], { replicas: 2 }, 3, { 0: { size: 1, desired: 2 } });
    expect(namesOf(deletes)).toEqual(["md-1-1"]);
  });
});

it.each([{}, onDelete])("a mark alone deletes nothing (%o)", (spec) => {
  expect(deletesOf(["rR", "U"], { replicas: 3, ...spec }, 3)).toEqual([]);
});

it.each([
  [
    ["rR", "r"],
    { ...onDelete, replicas: 2 },
    `spec.replicas is 2, which shrinks MachineSet md-1 to 1; this Machine is marked with ${DELETE_ANNOTATION}`,
  ],
  [["rur"], { replicas: 2 }, "spec.replicas is 2, which shrinks MachineSet md-1 to 2; this Machine is not ready"],
  [
    ["rrr", "r"],
    {},
    "MachineSet md-1 has an old template, and the RollingUpdate to 3 replicas shrinks it to 2; this Machine is next by the delete policy Random",
  ],
])("a delete from %j says what asked for it, and why this Machine goes", (sets, spec, reason) => {
  expect(deletesOf(sets, spec, 3)).toMatchObject([{ reason }]);
});
