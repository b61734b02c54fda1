import { expect, it } from "vitest";
import { mergePatch } from "../../../shared/util/json.ts";
import { deepFreeze } from "../../../test/support/data.ts";
import { HASH_LABEL } from "../api.ts";
import { aDeployment, aSet, aTemplate, ctx, machinesOf, observed } from "../testing/builders.ts";
import { strategyWarnings } from "../validate.ts";
import { planDeployment } from "./plan.ts";
import { strategyOf } from "./strategy.ts";

const labels = { pool: "md", [HASH_LABEL]: "903105714" };
const theirSet = aSet(
  1,
  3,
  { name: "md-f47549c58", labels },
  { selector: { matchLabels: labels }, template: aTemplate(1, labels) },
);

it.each([
  { name: "an unknown version", change: { spec: { versions: { containerd: "2.0" } } } },
  { name: "a key beside providerSpec.value", change: { spec: { providerSpec: { cloudProvider: "aws" } } } },
  {
    name: "a misspelt key of metadata",
    change: { metadata: { lables: { a: "b" } }, spec: { metadata: { label: "a" } } },
  },
  { name: "a new kubelet", change: { spec: { versions: { kubelet: "1.2.0" } } }, rolls: true },
  { name: "a key in providerSpec.value", change: { spec: { providerSpec: { value: { a: 1 } } } }, rolls: true },
  { name: "a label for the Node", change: { spec: { metadata: { labels: { a: "b" } } } }, rolls: true },
  {
    name: "an unknown version, if lull made the set",
    set: aSet(1, 3),
    change: { spec: { versions: { containerd: "2.0" } } },
    rolls: true,
  },
])(
  "rolls a pool for $name only if Kubermatic would, or the set is lull's",
  ({ set = theirSet, change, rolls = false }) => {
    const root = aDeployment({ template: mergePatch(aTemplate(1), change) });
    const { writes, status } = planDeployment(deepFreeze(observed(root, [set], machinesOf(set, 3))), ctx);

    expect(writes.some(({ kind, at }) => kind.kind === "MachineSet" && at.name !== set.metadata.name)).toBe(rolls);
    expect(status.updatedReplicas).toBe(rolls ? 0 : 3);
  },
);

it("reads an empty type and a number in quotes as Kubermatic does", () => {
  const root = aDeployment({ replicas: 20, strategy: { type: "", rollingUpdate: { maxSurge: "10" } } });
  expect(strategyOf(root)).toMatchObject({ type: "RollingUpdate", ceiling: 22, floor: 20 });
  expect(strategyWarnings(root)).toEqual([expect.stringContaining('maxSurge: "10" means 10%')]);
});
