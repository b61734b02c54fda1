import { describe, expect, it } from "vitest";
import { eachUpstream, hasUpstream, upstreamJson } from "../../test/support/data.ts";
import { DELETE_ANNOTATION } from "./api.ts";
import { historyWrites } from "./deployment/revisions.ts";
import { nextSizes } from "./deployment/sizes.ts";
import { deploymentStateOf } from "./deployment/state.ts";
import { isComplete } from "./deployment/status.ts";
import { strategyOf } from "./deployment/strategy.ts";
import { normalForm } from "./deployment/template.ts";
import { planSet } from "./set/plan.ts";
import { aDeployment, ago, aMachine, aSet, ctx, machinesOf, now, observed, TERMINATING } from "./testing/builders.ts";
import { validateDeployment } from "./validate.ts";

const VECTORS = "machine-deployment/vectors.json";

const rootOf = ({ replicas, maxSurge, maxUnavailable }) =>
  aDeployment({ replicas, strategy: { rollingUpdate: { maxSurge, maxUnavailable } } });

function sizesOf(row, paused: boolean) {
  const blank = { live: 0, available: 0, terminating: 0, marked: 0, desiredReplicas: row.replicas };
  const rows = row.sets.map((set) => ({ ...blank, ...set, isNew: set.new }));
  const sizes = nextSizes(rows, { ...strategyOf(rootOf(row)), type: "RollingUpdate", paused, strays: 0 });
  return Object.fromEntries(rows.map(({ name }, i) => [name, sizes[i]]));
}

describe.skipIf(!hasUpstream)("upstream's test tables", () => {
  it("has no group that is not run here", () => {
    const groups = ["bounds", "templateEqual", "complete", "rolling", "proportional", "history", "deleteOrder"];
    expect(Object.keys(upstreamJson(VECTORS))).toEqual(groups);
  });

  eachUpstream(VECTORS, "bounds")("bounds %#: $source", (row) => {
    const { replicas, ceiling, floor } = strategyOf(rootOf(row));
    if (row.expect === "invalid") expect(validateDeployment(rootOf(row))).not.toEqual([]);
    else expect({ S: ceiling - replicas, U: replicas - floor }).toEqual(row.expect);
  });

  eachUpstream(VECTORS, "templateEqual")("templateEqual %#: $source", (row) => {
    expect(normalForm(row.a) === normalForm(row.b)).toBe(row.expect);
  });

  eachUpstream(VECTORS, "complete")(
    "complete %#: $source",
    ({ replicas, live, updated, available, expect: complete }) => {
      const root = aDeployment({ replicas }, { revision: 2 });
      const sets = [aSet(1, live - updated), aSet(2, updated)];
      const machines = [
        ...machinesOf(sets[0], live - updated, { available: available - updated }),
        ...machinesOf(sets[1], updated, { available }),
      ];
      expect(isComplete(deploymentStateOf(observed(root, sets, machines), now))).toBe(complete);
    },
  );

  eachUpstream(VECTORS, "rolling")("rolling %#: $source", (row) => {
    expect(sizesOf(row, false)).toMatchObject(row.expect);
  });

  eachUpstream(VECTORS, "proportional")("proportional %#: $source", (row) => {
    expect(sizesOf(row, true)).toEqual(row.expect);
  });

  eachUpstream(VECTORS, "history")("history %#: $source", ({ revisionHistoryLimit, oldSets, expect: revisions }) => {
    const root = aDeployment({ revisionHistoryLimit }, { revision: 9 });
    const sets = oldSets.map(({ revision, size, terminating }) => aSet(revision, size, terminating && TERMINATING));
    const machines = sets.flatMap((set, i) => machinesOf(set, oldSets[i].machines));
    const writes = historyWrites(deploymentStateOf(observed(root, sets, machines), now));
    expect(writes.map(({ at }) => at.name)).toEqual(revisions.map((revision) => `md-${revision}`));
  });

  eachUpstream(VECTORS, "deleteOrder")("deleteOrder %#: $source", (row) => {
    const set = aSet(1, row.size, { ownerReferences: [] }, { deletePolicy: row.deletePolicy });
    const machines = row.machines.map(({ name, ageDays = 0, marked, terminating, ...status }) => {
      const annotations = marked && { [DELETE_ANNOTATION]: "yes" };
      const metadata = { creationTimestamp: ago(ageDays * 86_400), annotations, ...(terminating && TERMINATING) };
      return aMachine(set, name, metadata, status);
    });
    const deleted = planSet(observed(set, [], machines), ctx).writes.filter(({ op }) => op === "delete");
    expect(deleted).toHaveLength(row.expect.count);
    expect(deleted.map(({ at }) => at.name.slice("md-1-".length))).toEqual(expect.arrayContaining(row.expect.includes));
  });
});
