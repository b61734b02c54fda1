import fc from "fast-check";
import type { Node } from "lull/kinds";
import { expect, it } from "vitest";
import { mergePatch } from "../../../shared/util/json.ts";
import { runs } from "../../../test/support/seeded.ts";
import { type ItemId, partsOf, taintId, valueOn } from "../node/items.ts";
import { viewOf } from "../node/view.ts";
import { aNode, aUnit } from "../testing/objects.ts";
import { World } from "../testing/world.ts";

/* Few names and values, so that units and the other writer keep meeting. */
const NODES = ["n1", "n2"];
const KEYS = ["a", "b", "constructor"];
const key = fc.constantFrom(...KEYS);
const value = fc.constantFrom("1", "2", "");
const unitName = fc.constantFrom("u1", "u2", "u3");
const map = fc.dictionary(key, value, { maxKeys: 2, noNullPrototype: true });

const term = fc.oneof(
  fc.record({ key: fc.oneof(key, unitName), operator: fc.constantFrom("Exists", "DoesNotExist") }),
  fc.record({ key, operator: fc.constantFrom("In", "NotIn"), values: fc.tuple(value) }),
);
const spec = fc.record({
  nodes: fc.subarray(NODES),
  selector: fc.record({ matchExpressions: fc.array(term, { maxLength: 2 }) }),
  unschedulable: fc.boolean(),
  setNode: fc.record({
    labels: map,
    annotations: map,
    taints: map.map((taints) => Object.entries(taints).map(([key, value]) => ({ key, value, effect: "NoSchedule" }))),
  }),
});
const itemId = fc.constantFrom(
  "unschedulable",
  ...KEYS.flatMap((key) => [`label:${key}`, `annotation:${key}`, `taint:${key}:NoSchedule`]),
);
const step = fc.oneof(
  fc.record({ does: fc.constant("apply"), unit: unitName, spec }),
  fc.record({ does: fc.constant("delete"), unit: unitName }),
  fc.record({ does: fc.constant("pass"), unit: unitName, diesAfter: fc.nat(4) }),
  fc.record({ does: fc.constant("settle") }),
  fc.record({ does: fc.constant("edit"), node: fc.constantFrom(...NODES), id: itemId, value: fc.option(value) }),
);

function edited(node: Node, id: ItemId, value: string | null): Node {
  const { type, key, effect } = partsOf(id);
  if (type === "unschedulable") return mergePatch(node, { spec: { unschedulable: value === null ? null : true } });
  if (type !== "taint") return mergePatch(node, { metadata: { [`${type}s`]: { [key]: value } } });
  const others = node.spec.taints?.filter((taint) => taintId(taint) !== id) ?? [];
  return mergePatch(node, { spec: { taints: value === null ? others : [...others, { key, effect, value }] } });
}

function marksOf({ metadata: { labels = {}, annotations = {} }, spec: { taints = [], unschedulable } }: Node) {
  return { labels, annotations, taints, unschedulable };
}

it("leaves exactly the other writer's labels, annotations and taints once all units are deleted", async () => {
  let itemsPlaced = 0;
  const property = fc.asyncProperty(fc.array(step, { maxLength: 40, size: "max" }), async (steps) => {
    const world = new World(NODES.map((name) => aNode(name)));
    const theirs = new Map(world.nodes);

    for (const [time, step] of steps.entries()) {
      if (step.does === "delete") world.delete(step.unit);
      if (step.does === "pass") await world.pass(step.unit, step.diesAfter);
      if (step.does === "settle") await world.settle();
      if (step.does === "apply") {
        const born = mergePatch(aUnit(step.unit), {
          metadata: { creationTimestamp: new Date(time * 1000).toISOString() },
        });
        world.units.set(step.unit, { ...(world.units.get(step.unit) ?? born), spec: step.spec });
      }
      if (step.does === "edit") {
        const view = viewOf(world.nodes.get(step.node));
        const next = step.id === "unschedulable" && step.value !== null ? "true" : step.value;
        // Writing the very value that the record shows leaves no trace, so nobody could tell whose it is.
        if (view.record.get(step.id)?.value === next) continue;
        for (const nodes of [world.nodes, theirs]) nodes.set(step.node, edited(nodes.get(step.node), step.id, next));
      }
    }
    await world.settle();
    for (const view of [...world.nodes.values()].map(viewOf))
      itemsPlaced += [...view.record].filter(([id, { value }]) => valueOn(view, id) === value).length;
    for (const name of world.units.keys()) world.delete(name);
    await world.settle();

    expect(world.units.size).toBe(0);
    expect([...world.nodes.values()].map(marksOf)).toEqual([...theirs.values()].map(marksOf));
  });

  await fc.assert(property, { seed: 5, numRuns: runs(40, 400) });
  expect(itemsPlaced).toBeGreaterThan(runs(40, 400));
});
