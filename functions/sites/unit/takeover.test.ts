import { conditionOf, identityMark, nameOf } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { mergePatch } from "../../../shared/util/json.ts";
import { UNIT_LABEL_VALUE } from "../labels.ts";
import { viewOf } from "../node/view.ts";
import { aNode, aUnit } from "../testing/objects.ts";
import { theirNode, theirUnit } from "../testing/superedge.ts";
import { stored, World } from "../testing/world.ts";
import { isAffectedByNodes } from "./watches.ts";

const ACCEPT = { metadata: { annotations: { "lull.dev/takeover": "accept" } } };
const pci = { key: "pci", effect: "NoSchedule" };
const evicting = { key: "drain", effect: "NoExecute" };
const byZone = { selector: { matchLabels: { zone: "east" } } };
const byShops = (operator: string) => ({ selector: { matchExpressions: [{ key: "shops", operator }] } });

// Units of one age are ordered by name, so `east` is the younger.
const east = theirUnit("east", { nodes: ["n"] }, ["n"], ["shops"]);
const allShops = theirUnit("all", { ...byShops("Exists"), setNode: { taints: [pci] } }, ["n"]);
const zoned = theirUnit("all", { ...byZone, setNode: { taints: [pci] } }, []);
const cordoning = theirUnit("all", { nodes: ["n"], unschedulable: true }, ["n"]);

async function takenOver(node, units) {
  const world = new World([node]);
  for (const unit of units) world.units.set(nameOf(unit), unit);
  await world.settle();
  return world;
}

async function edit(world: World, change: object) {
  world.units.set("all", mergePatch(world.units.get("all"), change));
  await world.settle();
}

function itemsOn(node) {
  const { metadata, taints, unschedulable } = viewOf(node);
  return { labels: metadata.labels, annotations: metadata.annotations, taints, unschedulable };
}

const readyOf = (world: World) => conditionOf(world.units.get("all"), "Ready");
const isWoken = (world: World) =>
  isAffectedByNodes(world.units.get("all"), {
    nodes: [...world.nodes.values()].map(viewOf),
    gone: [],
    units: world.units,
  });

describe.each([
  {
    name: "a Node that only a younger unit's label selects",
    units: [allShops, east],
    node: theirNode("n", {}, allShops, east),
    says: "The items stay on n, selected only by",
    accepted: { taints: [] },
  },
  {
    name: "a Node that only a younger unit's label excludes",
    units: [theirUnit("all", { ...byShops("DoesNotExist"), setNode: { taints: [pci] } }, []), east],
    node: theirNode("n", {}, east),
    says: "No item is set on n",
    accepted: { taints: [pci] },
  },
  {
    name: "a Node that SuperEdge did not clean up",
    units: [zoned],
    node: theirNode("n", { zone: "west" }, zoned),
    says: "The items stay on n, which the spec no longer selects",
    accepted: { labels: { zone: "west" }, taints: [] },
  },
  {
    name: "a cordon that SuperEdge ignored",
    units: [cordoning],
    node: theirNode("n", {}, cordoning),
    says: "did not set unschedulable on n",
    accepted: { unschedulable: true },
  },
  {
    name: "an evicting taint that SuperEdge failed to set",
    units: [theirUnit("all", { nodes: ["n"], setNode: { taints: [evicting] } }, ["n"])],
    node: aNode("n", { all: UNIT_LABEL_VALUE }),
    says: "did not set taint:drain:NoExecute on n",
    accepted: { taints: [evicting] },
  },
])("$name", ({ units, node, says, accepted }) => {
  it.each([
    { order: "first", units },
    { order: "last", units: units.toReversed() },
  ])("is held until that is accepted, if its unit runs $order", async ({ units }) => {
    const world = await takenOver(node, units);
    expect(itemsOn(world.nodes.get("n"))).toEqual(itemsOn(node));
    expect(readyOf(world)).toMatchObject({ reason: "TakeoverHeld", message: expect.stringContaining(says) });
    expect(world.units.get("all").status.takeover.heldNodes).toEqual(["n"]);
    expect(isWoken(world)).toBe(false);

    await edit(world, ACCEPT);
    expect(itemsOn(world.nodes.get("n"))).toMatchObject(accepted);
    expect([readyOf(world).reason, world.units.get("all").status.takeover]).toEqual(["Ready", undefined]);
  });

  it("is still held after an unrelated edit, and after a restore", async () => {
    const world = await takenOver(node, units);
    await edit(world, { spec: { type: "cloud" } });
    await edit(world, { metadata: { annotations: identityMark("all", "earlier") }, status: null });
    expect([itemsOn(world.nodes.get("n")), readyOf(world).reason]).toEqual([itemsOn(node), "TakeoverHeld"]);
  });
});

it("wakes a unit when another unit adopts the label that it selects by", async () => {
  const world = await takenOver(theirNode("n", {}, allShops, east), [allShops]);
  expect([readyOf(world).reason, isWoken(world)]).toEqual(["Ready", false]);
  world.units.set("east", east);
  await world.pass("east");
  expect(isWoken(world)).toBe(true);
});

it("takes its items off a Node that leaves after the takeover", async () => {
  const world = await takenOver(theirNode("n", { zone: "east" }, zoned), [zoned]);
  world.nodes.set("n", mergePatch(world.nodes.get("n"), { metadata: { labels: { zone: "west" } } }));
  await world.settle();
  expect([world.nodes.get("n").metadata.labels, readyOf(world).reason]).toEqual([{ zone: "west" }, "Ready"]);
});

it("sets a cordon that is asked for anew", async () => {
  const world = await takenOver(theirNode("n", {}, cordoning), [cordoning]);
  await edit(world, { spec: { unschedulable: false } });
  expect(readyOf(world).reason).toBe("Ready");
  await edit(world, { spec: { unschedulable: true } });
  expect(world.nodes.get("n").spec.unschedulable).toBe(true);
});

it.each([
  { name: "an earlier lull took over", unit: { ...cordoning, status: { readyRate: "0/1", applied: [] } } },
  { name: "is new, with the membership label in its spec", unit: aUnit("all", cordoning.spec) },
])("holds nothing for a unit that $name", async ({ unit }) => {
  const world = await takenOver(aNode("n"), [unit]);
  expect([world.nodes.get("n").spec.unschedulable, readyOf(world).reason]).toEqual([true, "Ready"]);
});

it("drops SuperEdge's report on a K3s cluster", async () => {
  const world = await takenOver(theirNode("n", {}, cordoning), [cordoning]);
  expect(world.units.get("all").status.unitClusterStatus).toBeUndefined();
});

it.each([
  { name: "the takeover is accepted", change: ACCEPT },
  { name: "its level is L3", change: { spec: { autonomyLevel: "L3" } } },
])("keeps an L4 unit that SuperEdge refused to delete until $name", async ({ change }) => {
  const unit = theirUnit("all", { nodes: ["n"], autonomyLevel: "L4" }, ["n"]);
  const world = await takenOver(theirNode("n", {}, unit), [
    stored(unit, { deletionTimestamp: "2029-01-01T00:00:00Z" }),
  ]);
  expect([world.nodes.get("n").metadata.labels, readyOf(world).reason]).toEqual([
    { all: UNIT_LABEL_VALUE },
    "TakeoverHeld",
  ]);
  expect(isWoken(world)).toBe(false);

  await edit(world, change);
  expect([world.nodes.get("n").metadata.labels, world.units.size]).toEqual([{}, 0]);
});

it.each([
  {
    name: "a reserved taint",
    setNode: { taints: [{ key: "node.kubernetes.io/out-of-service", effect: "NoSchedule" }] },
  },
  { name: "a reserved label", setNode: { labels: { "lull.dev/paused": "true" } } },
  { name: "large annotations", setNode: { annotations: { note: "x".repeat(40_000) } } },
])("runs a unit with $name, which it neither sets nor removes", async ({ setNode }) => {
  const unit = theirUnit("all", { nodes: ["n", "new"], setNode }, ["n"]);
  const node = theirNode("n", {}, unit);
  const world = new World([node, aNode("new")]);
  world.units.set("all", unit);
  await world.settle();

  expect(itemsOn(world.nodes.get("n"))).toEqual(itemsOn(node));
  expect(itemsOn(world.nodes.get("new"))).toEqual(itemsOn(aNode("new", { all: UNIT_LABEL_VALUE })));
  expect([readyOf(world).reason, conditionOf(world.units.get("all"), "Supported").reason]).toEqual([
    "Ready",
    "IgnoredItems",
  ]);
});

it("keeps the annotations that it has set when they grow too large", async () => {
  const world = await takenOver(aNode("n"), [aUnit("all", { nodes: ["n"], setNode: { annotations: { a: "1" } } })]);
  await edit(world, { spec: { setNode: { annotations: { b: "x".repeat(40_000) } } } });
  expect(itemsOn(world.nodes.get("n")).annotations).toEqual({ a: "1" });
});
