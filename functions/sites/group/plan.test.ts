import { describe, expect, it } from "vitest";
import { deepFreeze, eachUpstream, hasUpstream } from "../../../test/support/data.ts";
import { GROUP_LABEL_VALUE, sha1 } from "../labels.ts";
import { RECORD_ANNOTATION } from "../node/record.ts";
import { viewOf } from "../node/view.ts";
import { aGroup, aNode, aUnit } from "../testing/objects.ts";
import { firstRound, stored } from "../testing/world.ts";
import { autoKeysOf, autoUnitFor, KEYS_HASH_LABEL, keysHashOf } from "./auto.ts";
import { plan } from "./plan.ts";
import { isAffectedByNodes } from "./watches.ts";

const inShops = { shops: GROUP_LABEL_VALUE };
const marked = { ...inShops, [KEYS_HASH_LABEL]: sha1("disk") };
const ssd = { selector: { matchLabels: { disk: "ssd" } } };
const byDisk = { autoFindNodeKeys: ["disk"] };

function observed(spec: object, units = [], nodeLabels = []) {
  const root = aGroup("shops", spec);
  const found = nodeLabels.flatMap((labels) => autoUnitFor(viewOf(aNode("n", labels)), autoKeysOf(root)) ?? []);
  return deepFreeze({ root, units: units.map((unit) => stored(unit)), found });
}

it.each([
  {
    name: "labels a named unit",
    spec: { nodeUnits: ["east", "absent"] },
    units: [aUnit("east")],
    bodies: [{ metadata: { labels: inShops } }],
    members: ["east"],
  },
  {
    name: "writes nothing once settled",
    spec: { selector: {} },
    units: [aUnit("east", {}, inShops)],
    members: ["east"],
    reason: "Ready",
  },
  { name: "has no members without a selector", spec: {}, units: [aUnit("east")], reason: "Ready" },
  {
    name: "ignores group labels when it selects",
    spec: { selector: { matchLabels: inShops } },
    units: [aUnit("east", {}, inShops)],
    bodies: [{ metadata: { labels: { shops: null } } }],
  },
  {
    name: "keeps a former member's label while a name is mistyped",
    spec: { nodeUnits: ["esat"] },
    units: [aUnit("east", {}, inShops)],
    reason: "MembersKept",
  },
  { name: "keeps it when the list is dropped", spec: {}, units: [aUnit("east", {}, inShops)], reason: "MembersKept" },
  {
    name: "takes it off for an empty list",
    spec: { nodeUnits: [] },
    units: [aUnit("east", {}, inShops)],
    bodies: [{ metadata: { labels: { shops: null } } }],
  },
  {
    name: "keeps another value under its key",
    spec: { nodeUnits: ["east"] },
    units: [aUnit("east", {}, { shops: "x" })],
    members: ["east"],
    reason: "Conflict",
  },
  {
    name: "makes one auto unit for two Nodes",
    spec: byDisk,
    nodes: [{ disk: "ssd" }, { disk: "ssd" }, {}],
    bodies: [
      {
        ...aUnit("ssd"),
        metadata: { name: "ssd", labels: marked, annotations: { disk: "ssd" } },
        spec: { type: "edge", ...ssd },
      },
    ],
  },
  {
    name: "claims a unit with the same selector",
    spec: byDisk,
    units: [aUnit("ssd", ssd)],
    nodes: [{ disk: "ssd" }],
    bodies: [{ metadata: { labels: marked } }],
    members: ["ssd"],
  },
  {
    name: "leaves one with another selector",
    spec: byDisk,
    units: [aUnit("ssd")],
    nodes: [{ disk: "ssd" }],
    reason: "Conflict",
  },
  {
    name: "keeps an auto unit that has no Node",
    spec: byDisk,
    units: [aUnit("ssd", ssd, marked)],
    members: ["ssd"],
    reason: "Ready",
  },
  {
    name: "makes none of 1,001",
    spec: byDisk,
    nodes: Array.from({ length: 1001 }, (_, i) => ({ disk: `d${i}` })),
    reason: "TooManyUnits",
  },
])("$name", ({ spec, units, nodes, bodies = [], members = [], reason = "Progressing" }) => {
  const { writes, status } = plan(observed(spec, units, nodes), firstRound);

  expect(writes.map(({ body }) => body)).toEqual(bodies);
  expect([status.nodeUnits, status.conditions[0].reason]).toEqual([members, reason]);
});

it("releases its finalizer only when no unit has its label", () => {
  const root = stored(aGroup("shops", { selector: {} }), { deletionTimestamp: "2030-01-01T00:00:00Z" });
  expect(plan({ ...observed({}, [aUnit("east", {}, inShops)]), root }, firstRound)).toMatchObject({
    finalized: false,
    writes: [{ op: "patch" }],
  });
  expect(plan({ ...observed({}, [aUnit("east")]), root }, firstRound)).toMatchObject({ finalized: true, writes: [] });
});

it("finds no unit by a label that lull set", () => {
  const node = aNode("n", { disk: "ssd" });
  node.metadata.annotations = { [RECORD_ANNOTATION]: '{"label:disk":{"value":"ssd","units":["east"]}}' };
  expect(autoUnitFor(viewOf(node), ["disk"])).toBeUndefined();
});

it.each([
  { name: "a missing auto unit", runs: true },
  { name: "an auto unit that is there", unit: aUnit("ssd", ssd, marked), runs: false },
  { name: "a new conflict", unit: aUnit("ssd"), runs: true },
  { name: "a known conflict", unit: aUnit("ssd"), reason: "Conflict", runs: false },
])("a Node with $name runs the group: $runs", ({ unit, reason = "Ready", runs }) => {
  const group = { ...aGroup("shops", byDisk), status: { conditions: [{ type: "Ready", status: "True", reason }] } };
  const changes = {
    nodes: [viewOf(aNode("n", { disk: "ssd" }))],
    gone: [],
    units: new Map(unit ? [["ssd", unit]] : []),
  };
  expect(isAffectedByNodes(group, changes)).toBe(runs);
});

describe.skipIf(!hasUpstream)("auto-find.json", () => {
  eachUpstream("sites/vectors/auto-find.json")("$keys give $unit", ({ nodeLabels, keys, unit, keysHash }) => {
    const group = aGroup("auto", { autoFindNodeKeys: keys });
    expect(autoUnitFor(viewOf(aNode("n", nodeLabels)), autoKeysOf(group))?.name ?? null).toBe(unit);
    expect(keysHashOf(group)).toBe(keysHash);
  });
});

it("names a unit that does not exist in ResolvedRefs", () => {
  const { status } = plan(observed({ nodeUnits: ["east", "wset"] }, [aUnit("east", {}, inShops)]), firstRound);
  expect(status.conditions[2]).toMatchObject({
    status: "False",
    message: "spec.nodeUnits: NodeUnit wset does not exist",
  });
});
