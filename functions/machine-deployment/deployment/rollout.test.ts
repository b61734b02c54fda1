import { conditionOf } from "lull/kinds";
import { expect, it } from "vitest";
import { Machine } from "../api.ts";
import { aDeployment, ago, aMachine, aSet, machinesOf, NO_NODE, observed, roundOf } from "../testing/builders.ts";

const set = aSet(1, 3);
const stored = (type: string, status: string, reason: string) => ({ type, status, reason, observedGeneration: 1 });
const complete = { conditions: [stored("RolledOut", "True", "RolloutComplete")] };
const late = {
  ...{ replicas: 3, availableReplicas: 3, lastProgressTime: ago(600) },
  conditions: [stored("Progressing", "True", "MachineSetUpdated")],
};
const refusal = {
  write: { op: "create", kind: Machine, at: {} },
  outcome: "refused",
  code: 403,
  message: "exceeded quota",
};
const fight = { object: "MachineSet/ns/md-1", by: "rival", write: "w", retryAt: ago(-9), reportUntil: ago(-9) };

it.each([
  { name: "a new template", revision: 2, reason: "RolloutStarted" },
  { name: "a new template while paused", revision: 2, spec: { paused: true }, reason: "RolloutComplete" },
  { name: "scaling", spec: { replicas: 5 }, reason: "RolloutComplete" },
  { name: "scaling that is refused", spec: { replicas: 5 }, results: [refusal], reason: "RolloutComplete" },
  { name: "a missed deadline", revision: 2, status: late, reason: "RolloutFailed", text: "ProgressDeadlineExceeded" },
  { name: "a refusal", revision: 2, results: [refusal], reason: "RolloutFailed", text: "FailedCreate: exceeded quota" },
  { name: "a held write", revision: 2, results: [{ ...refusal, fight }], reason: "RolloutStarted" },
  {
    name: "a Node that failed under an earlier lull",
    status: { conditions: [stored("Progressing", "True", "NewMachineSetAvailable")] },
    available: 2,
  },
])("after $name, RolledOut is $reason", async (row) => {
  const { spec, revision, status = complete, available, results, reason, text } = row;
  const seen = observed(aDeployment(spec, { revision, status }), [set], machinesOf(set, 3, { available }));
  const found = conditionOf(await roundOf(seen, results), "RolledOut");
  expect(found?.reason).toBe(reason);
  if (text) expect(found.message).toContain(text);
});

it.each([aDeployment(), aSet(1, 3, { ownerReferences: [] })])("a $kind names its unready Machines", async (root) => {
  const broken = aMachine(set, "z", {}, { ...NO_NODE, errorReason: "CreateError", errorMessage: "no such image" });
  const round = await roundOf(observed(root, [set], [...machinesOf(set, 2, { available: 1 }), broken]));
  expect(conditionOf(round, "Ready").message).toMatch(/\. Not ready: md-1-z \(CreateError: no such image\), md-1-1$/);
});
