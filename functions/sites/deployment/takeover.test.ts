import { conditionOf, matches } from "lull/kinds";
import { isLabelValue } from "lull/schema";
import { expect, it } from "vitest";
import { aNode, anEDeployment } from "../testing/objects.ts";
import { roundOf, stored } from "../testing/world.ts";
import { childFor } from "./child.ts";
import { deploymentRoot } from "./index.ts";
import { validate } from "./validate.ts";

const nodeSelector = { role: "edge" };
const template = { spec: { nodeSelector, containers: [{ name: "main", image: "nginx:1.27" }] } };
const MIRROR = { "kubernetes.io/config.mirror": "4f2a" };
const aPod = (name: string, annotations: object = MIRROR) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, namespace: "default", annotations },
});
const onA = [aPod("agent-1-a"), aPod("agent-2-a")];

it.each([
  { name: "gives no Deployment to a Node with static Pods", pods: onA, made: ["agent-b"], heldNodes: ["a"] },
  {
    name: "goes on holding it",
    pods: onA,
    status: { targets: [], heldNodes: ["a"] },
    made: ["agent-b"],
    heldNodes: ["a"],
  },
  { name: "gives it one when they are gone", pods: [], status: { targets: [], heldNodes: ["a"] } },
  { name: "gives it one beside them once that is accepted", pods: onA, annotations: { "lull.dev/takeover": "accept" } },
  { name: "holds nothing for a root that lull already runs", pods: onA, status: { targets: [] } },
  {
    name: "takes no other Pod for a static one",
    pods: [aPod("agent-1-a", {}), aPod("agent-x-1-a"), aPod("agent-1-c")],
  },
])("$name", async ({ pods, status, annotations, made = ["agent-a", "agent-b"], heldNodes }) => {
  const root = { ...stored(anEDeployment("agent", { template }), { annotations }), status };
  const round = await roundOf(deploymentRoot, root, [aNode("a", nodeSelector), aNode("b", nodeSelector), ...pods]);

  expect([round.writes.map(({ at }) => at.name), round.status.heldNodes]).toEqual([made, heldNodes]);
  expect(conditionOf(round, "Ready")).toMatchObject(
    heldNodes
      ? { reason: "TakeoverHeld", message: expect.stringContaining("agent-1-a, agent-2-a") }
      : { reason: "Progressing" },
  );
});

it.each([
  { name: "an empty selector", selector: {} },
  { name: "a long name", rootName: "a".repeat(70), selector: { matchLabels: { app: "agent" } } },
  { name: "Exists", selector: { matchExpressions: [{ key: "app", operator: "Exists" }] } },
  {
    name: "Exists and In on one key",
    selector: {
      matchExpressions: [
        { key: "app", operator: "Exists" },
        { key: "app", operator: "In", values: ["agent", "b"] },
      ],
    },
  },
])("builds a valid Deployment from a template with no labels and $name", ({ rootName = "agent", selector }) => {
  const root = stored(anEDeployment(rootName, { selector, template }));
  const { spec } = childFor(root, "a");

  expect(validate(root)).toEqual([]);
  expect(matches(spec.selector, spec.template.metadata.labels)).toBe(true);
  expect(Object.values(spec.template.metadata.labels).filter((value) => !isLabelValue(value))).toEqual([]);
});
