import { expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { anEDeployment } from "../testing/objects.ts";
import { fresh, stored } from "../testing/world.ts";
import { childFor } from "./child.ts";
import { viewOf } from "./observe.ts";
import { plan } from "./plan.ts";

const targets = [{ name: "east", deployment: "web-east", generation: 1 }];
const root = {
  ...stored(anEDeployment("web", { placement: {}, replicas: 2 })),
  status: { observedGeneration: 1, targets },
};
const rolledOut = { observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 };
const child = (target: string, metadata: object = {}, status: object = {}) =>
  viewOf({ ...stored(childFor(root, target), metadata), status: { ...rolledOut, ...status } });
const edited = child("east", { generation: 2 }, { observedGeneration: 2 });
const refusing = (name: string) => ({ progress: { room: 500, refused: new Map([[name, "over quota"]]) } });

function planFor(rest: object) {
  const settled = {
    root,
    targets: ["east"],
    silentGroups: [],
    deployments: [child("east")],
    written: new Map(),
    progress: fresh,
  };
  return plan(deepFreeze({ ...settled, ...rest }));
}

it.each([
  { name: "writes nothing once rolled out", reason: "Ready" },
  { name: "makes a missing child", deployments: [], writes: ["apply web-east"] },
  { name: "restores an edited child", deployments: [edited], writes: ["apply web-east"] },
  {
    name: "trusts the generation that it has just written",
    deployments: [edited],
    written: new Map([["web-east", 2]]),
    reason: "Ready",
  },
  {
    name: "updates a child with another hash",
    deployments: [child("east", { annotations: {} })],
    writes: ["apply web-east"],
  },
  { name: "waits for old Pods to go", deployments: [child("east", {}, { replicas: 3 })] },
  {
    name: "waits for a child that is being deleted",
    deployments: [child("east", { deletionTimestamp: "x", generation: 2 })],
  },
  { name: "deletes a former target's child", deployments: [child("east"), child("west")], writes: ["delete web-west"] },
  {
    name: "keeps it while a group has no status",
    deployments: [child("east"), child("west")],
    silentGroups: ["shops"],
  },
  {
    name: "deletes no stranger with its label",
    deployments: [child("east"), child("west", { ownerReferences: [] })],
    reason: "Ready",
  },
  {
    name: "writes no stranger with a child's name",
    deployments: [child("east", { ownerReferences: [] })],
    reason: "TargetError",
  },
  { name: "reports a refused write", deployments: [], ...refusing("web-east"), reason: "TargetError" },
  {
    name: "reports a refused delete",
    deployments: [child("east"), child("west")],
    ...refusing("web-west"),
    reason: "TargetError",
  },
  { name: "has no targets", targets: [], writes: ["delete web-east"], reason: "NoTargets" },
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
  {
    name: "changes no child for an invalid spec",
    root: { ...root, spec: { ...root.spec, replicas: -1 } },
    targets: [],
    reason: "InvalidSpec",
  },
])("$name", ({ name: _name, writes = [], reason = "Progressing", ...rest }) => {
  const planned = planFor(rest);

  expect(planned.writes.map(({ op, at }) => `${op} ${at.name}`)).toEqual(writes);
  expect(planned.status.conditions[0].reason).toBe(reason);
});

it("keeps a refusal's first wording, so that its echo writes nothing", () => {
  const first = planFor({ deployments: [], ...refusing("web-east") }).status.targets;
  const progress = { room: 500, refused: new Map([["web-east", "over quota, again"]]) };
  const again = planFor({
    root: { ...root, status: { observedGeneration: 1, targets: first } },
    deployments: [],
    progress,
  });
  expect(again.status.targets).toEqual(first);
});
