import { identityMark } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { mergePatch } from "../../../shared/util/json.ts";
import { deepFreeze } from "../../../test/support/data.ts";
import { GROUP_LABEL_VALUE, UNIT_LABEL_VALUE } from "../labels.ts";
import { RECORD_ANNOTATION } from "../node/record.ts";
import { viewOf } from "../node/view.ts";
import { aNode, aUnit } from "../testing/objects.ts";
import { observed, roundOf, stored, World } from "../testing/world.ts";
import { CREATED_ANNOTATION } from "./age.ts";
import { unitRoot } from "./index.ts";
import { plan } from "./plan.ts";
import { isAffectedByNodes } from "./watches.ts";

const entry = (value: string, ...units: string[]) => ({ value, units });
const membership = { "label:east": entry(UNIT_LABEL_VALUE, "east") };
const applied = ["label:east", "label:tier"];
const east = (spec: object = {}, status: object = { applied }) => ({
  ...aUnit("east", { nodes: ["n"], ...spec }),
  status,
});
const wanting = (tier?: string) => east({ setNode: { labels: tier ? { tier } : {} } });
const INVALID = { setNode: { labels: { a: "b c" } } };
const readyOf = ({ status }) => status.conditions.find(({ type }) => type === "Ready");

function member(tier?: string, recorded?: object, name = "n") {
  const node = aNode(name, { east: UNIT_LABEL_VALUE, ...(tier && { tier }) });
  node.metadata.annotations = { [RECORD_ANNOTATION]: JSON.stringify({ ...membership, "label:tier": recorded }) };
  return node;
}

describe("one item on one Node", () => {
  it.each([
    { name: "absent and wanted", wants: "shop", ends: "shop", record: entry("shop", "east") },
    {
      name: "absent, recorded for another",
      was: entry("shop", "west"),
      wants: "shop",
      ends: "shop",
      record: entry("shop", "east", "west"),
    },
    { name: "absent and not wanted", was: entry("shop", "east") },
    {
      name: "settled",
      has: "shop",
      was: entry("shop", "east"),
      wants: "shop",
      ends: "shop",
      record: entry("shop", "east"),
      writes: 0,
    },
    {
      name: "another's, and the same",
      has: "shop",
      was: entry("shop", "west"),
      wants: "shop",
      ends: "shop",
      record: entry("shop", "east", "west"),
    },
    {
      name: "its own, with a new value",
      has: "shop",
      was: entry("shop", "east"),
      wants: "gold",
      ends: "gold",
      record: entry("gold", "east"),
    },
    {
      name: "shared, with a new value",
      has: "shop",
      was: entry("shop", "east", "west"),
      wants: "gold",
      ends: "shop",
      record: entry("shop", "west"),
      conflict: true,
    },
    {
      name: "another's, and different",
      has: "shop",
      was: entry("shop", "west"),
      wants: "gold",
      ends: "shop",
      record: entry("shop", "west"),
      conflict: true,
      writes: 0,
    },
    { name: "its own, and not wanted", has: "shop", was: entry("shop", "east") },
    {
      name: "shared, and not wanted",
      has: "shop",
      was: entry("shop", "east", "west"),
      ends: "shop",
      record: entry("shop", "west"),
    },
    {
      name: "changed by hand, and wanted",
      has: "gold",
      was: entry("shop", "east"),
      wants: "shop",
      ends: "gold",
      conflict: true,
    },
    { name: "changed by hand, and not wanted", has: "gold", was: entry("shop", "east"), ends: "gold" },
    { name: "there first, and equal", has: "shop", wants: "shop", ends: "shop", writes: 0 },
    { name: "there first, and different", has: "gold", wants: "shop", ends: "gold", conflict: true, writes: 0 },
  ])("$name", ({ has, was, wants, ends, record, conflict = false, writes = 1 }) => {
    const node = member(has, was);
    const planned = plan(deepFreeze(observed(wanting(wants), [node])));
    const after = viewOf(mergePatch(node, planned.writes[0]?.body ?? {}));

    expect(planned.writes.map(({ op }) => op)).toEqual(Array(writes).fill("patch"));
    expect(after.metadata.labels.tier).toBe(ends);
    expect(after.record.get("label:tier")).toEqual(record);
    expect(planned.status.conflictNodes).toEqual(conflict ? ["n"] : []);
  });
});

describe("status.applied", () => {
  it("gains an id before any Node does", async () => {
    const { statusFirst, writes } = await roundOf(unitRoot, east({}, {}), [stored(aNode("n"))]);
    expect([statusFirst, ...writes]).toMatchObject([{ op: "status", body: { applied: ["label:east"] } }]);
  });

  it("keeps an id until the last Node has lost it", () => {
    expect(plan(observed(east(), [member("shop", entry("shop", "east"))])).status.applied).toEqual(applied);
    expect(plan(observed(east(), [member()])).status.applied).toEqual(["label:east"]);
  });

  it("decides whether an entry may change a value", () => {
    const node = member("gold", entry("gold", "east"));
    const { writes } = plan(observed({ ...wanting("shop"), status: { applied: ["label:east"] } }, [node]));
    expect(writes.map(({ body }) => body)).toEqual([
      { metadata: { annotations: { [RECORD_ANNOTATION]: expect.not.stringContaining("tier") } } },
    ]);
  });

  it("takes back an id that another replica dropped while this pass patched", () => {
    const root = east({}, { applied: ["label:east"] });
    const planned = plan(observed(root, [member("shop", entry("shop", "east"))], { applied }));
    expect(planned).toMatchObject({ statusFirst: true, status: { applied }, writes: [] });
  });

  it.each([
    { name: "a member", nodes: ["n"], reason: "Ready" },
    { name: "a former member that is kept", nodes: ["m"], reason: "MembersKept" },
  ])("is rebuilt after a restore from the record of $name", ({ nodes, reason }) => {
    const spec = { nodes, setNode: { labels: { tier: "shop" } } };
    const root = stored(east(spec, {}), { annotations: identityMark("east", "earlier") });
    const planned = plan(observed(root, [member("shop", entry("shop", "east"))]));
    expect([planned.writes, planned.status.applied, readyOf(planned).reason]).toEqual([[], applied, reason]);
  });

  it("outlasts an invalid spec", async () => {
    const planned = await roundOf(unitRoot, east(INVALID), [aNode("n")]);
    expect(planned).toMatchObject({ writes: [], status: { applied } });
    expect(readyOf(planned).reason).toBe("InvalidSpec");
    expect(planned.status.conditions.map(({ type }) => type)).toEqual(["Ready", "Stalled", "Supported"]);
  });
});

describe("members", () => {
  async function settled(nodes, ...units) {
    const world = new World(nodes);
    for (const unit of units) world.units.set(unit.metadata.name, unit);
    await world.settle();
    return world;
  }
  const labelsIn = (world: World) => world.nodes.get("n").metadata.labels;

  it("are none for an empty selector", async () => {
    expect(labelsIn(await settled([aNode("n")], aUnit("east", { selector: {} })))).toEqual({});
  });

  it("may be chosen by an older unit's labels, and not by a younger one's", async () => {
    const setter = (name: string) => aUnit(name, { nodes: ["n"], setNode: { labels: { x: "1" } } });
    const chooser = aUnit("m", { selector: { matchLabels: { x: "1" } } });
    expect(labelsIn(await settled([aNode("n")], setter("a"), chooser))).toHaveProperty("m");
    expect(labelsIn(await settled([aNode("n")], setter("z"), chooser))).not.toHaveProperty("m");
  });

  it("go by the units' first ages, which are kept for a restore", async () => {
    const born = (unit, creationTimestamp: string, annotations?: object) =>
      stored(unit, { creationTimestamp, annotations });
    const setter = aUnit("z", { nodes: ["n"], setNode: { labels: { x: "1" } } });
    const chooser = aUnit("m", { selector: { matchLabels: { x: "1" } } });
    const world = await settled(
      [aNode("n")],
      born(setter, "2032", { [CREATED_ANNOTATION]: "2030" }),
      born(chooser, "2031"),
    );

    expect(labelsIn(world)).toHaveProperty("m");
    expect(world.units.get("m").metadata.annotations[CREATED_ANNOTATION]).toBe("2031");
  });

  it("that do not exist are named in ResolvedRefs", () => {
    const planned = plan(observed(east({ nodes: ["n", "m"] }), [member()]));
    expect(readyOf(planned).status).toBe("True");
    expect(planned.status.conditions.at(-1)).toMatchObject({
      status: "False",
      message: "spec.nodes: Node m does not exist",
    });
  });

  it("that are in conflict, missing or not ready are all named at once", () => {
    const nodes = [aNode("clash", { tier: "other" }), aNode("down")];
    const spec = { nodes: ["clash", "down", "gone"], setNode: { labels: { tier: "shop" } } };
    const { status } = plan(observed(east(spec), nodes));
    expect(status.missingNodes).toEqual(["gone"]);
    expect(status.conditions.find(({ type }) => type === "NodesHealthy")).toMatchObject({
      status: "False",
      message: "conflict: clash; missing: gone; not ready: clash, down",
    });
  });

  it("get the membership label before a group's, and a group's before setNode's", async () => {
    const unit = aUnit(
      "east",
      { nodes: ["n"], setNode: { labels: { shops: "x", constructor: "y" } } },
      { east: GROUP_LABEL_VALUE, shops: GROUP_LABEL_VALUE },
    );
    expect(labelsIn(await settled([aNode("n")], unit))).toEqual({
      east: UNIT_LABEL_VALUE,
      shops: "east",
      constructor: "y",
    });
  });

  it.each(["{", "null", '"text"', '{"label:x":{"value":1}}', '{"__proto__":{"value":"","units":["east"]}}'])(
    "read the record %s as empty",
    async (text) => {
      const node = aNode("n");
      node.metadata.annotations = { [RECORD_ANNOTATION]: text };
      expect(Object.fromEntries(viewOf((await settled([node], east({}, {}))).nodes.get("n")).record)).toEqual(
        membership,
      );
    },
  );

  it("that SuperEdge left behind are cleaned up, even by a unit that is already being deleted", async () => {
    const unit = aUnit("east", {
      selector: { matchLabels: { zone: "east" } },
      setNode: { labels: { tier: "shop", zone: "east" } },
    });
    unit.metadata.deletionTimestamp = "2030-01-01T00:00:00Z";
    unit.metadata.finalizers = [unitRoot.finalizer.name];
    const world = await settled([aNode("n", { zone: "east", east: UNIT_LABEL_VALUE, tier: "shop" })], unit);
    expect([labelsIn(world), world.units.size]).toEqual([{ zone: "east" }, 0]);
  });
});

describe("a former member", () => {
  it.each([
    { name: "keeps its items while a name is mistyped", nodes: ["m"], reason: "MembersKept" },
    { name: "keeps them when the list is dropped", nodes: undefined, reason: "MembersKept" },
    { name: "loses them to an empty list", nodes: [], writes: 1 },
    { name: "is not one by its own record alone", nodes: ["m"], listed: [], writes: 1 },
  ])("$name", ({ nodes, listed = ["n"], writes = 0, reason = "Progressing" }) => {
    const root = east({ nodes }, { applied, notReadyNodes: listed });
    const planned = plan(deepFreeze(observed(root, [member("shop", entry("shop", "east"))])));

    expect([planned.writes.length, readyOf(planned).reason, planned.status.applied]).toEqual([writes, reason, applied]);
    expect(isAffectedByNodes(root, { nodes: [viewOf(member())], gone: [], units: new Map() })).toBe(writes > 0);
  });
});

describe("a large unit", () => {
  const nodes = Array.from({ length: 1200 }, (_, i) => aNode(`n${1000 + i}`, { zone: "east" }));
  const root = east({ selector: { matchLabels: { zone: "east" } } });
  const planWith = (room: number, refused = new Map()) => plan(observed(root, nodes, { progress: { room, refused } }));

  it("patches 500 Nodes, each in its own sequence, and then resumes", () => {
    expect(new Set(planWith(500).writes.map(({ sequence }) => sequence)).size).toBe(500);
    expect(planWith(0)).toMatchObject({ writes: [], resume: true });
    expect(readyOf(planWith(0)).reason).toBe("Progressing");
  });

  it("gets past 500 Nodes that refuse", () => {
    const refused = new Map(nodes.slice(0, 500).map(({ metadata }) => [metadata.name, "no"]));
    expect(planWith(500, refused).writes[0].at.name).toBe("n1500");
  });
});

it("holds its finalizer while a Node refuses to give its items back", () => {
  const root = stored(east(), { deletionTimestamp: "2030-01-01T00:00:00Z" });
  const planned = plan(observed(root, [member()], { progress: { room: 500, refused: new Map([["n", "no"]]) } }));
  expect([planned.finalized, readyOf(planned).reason]).toEqual([false, "NodeError"]);
});

describe("a Node's event", () => {
  const status = { applied, notReadyNodes: ["n"] };
  const ready = { ...member(), status: { conditions: [{ type: "Ready", status: "True" }] } };
  const paused = stored(east({}, status), { annotations: { "lull.dev/paused": "true" } });

  it.each([
    { name: "a settled member", nodes: [member()], runs: false },
    { name: "a stranger", nodes: [aNode("other")], runs: false },
    { name: "a member that lost its label", nodes: [aNode("n")], runs: true },
    { name: "a member that turned Ready", nodes: [ready], runs: true },
    { name: "a former member", nodes: [member(undefined, undefined, "former")], runs: true },
    { name: "a new conflict", unit: { ...wanting("shop"), status }, nodes: [member("gold")], runs: true },
    {
      name: "a known conflict",
      unit: { ...wanting("shop"), status: { ...status, conflictNodes: ["n"] } },
      nodes: [member("gold")],
      runs: false,
    },
    { name: "a deleted member", gone: ["n"], runs: true },
    { name: "a deleted stranger", gone: ["other"], runs: false },
    { name: "a paused unit's member", unit: paused, nodes: [aNode("n")], runs: false },
    { name: "an invalid unit's member", unit: east(INVALID, status), nodes: [member()], runs: false },
  ])("for $name runs the unit: $runs", ({ unit = east({}, status), nodes = [], gone = [], runs }) => {
    expect(isAffectedByNodes(unit, { nodes: nodes.map(viewOf), gone, units: new Map() })).toBe(runs);
  });
});
