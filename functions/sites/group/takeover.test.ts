import { conditionOf, identityMark } from "lull/kinds";
import { expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { sha1 } from "../labels.ts";
import { viewOf } from "../node/view.ts";
import { aNode } from "../testing/objects.ts";
import { theirGroup, theirUnit } from "../testing/superedge.ts";
import { firstRound, roundOf, stored } from "../testing/world.ts";
import { autoKeysOf, autoUnitFor, KEYS_HASH_LABEL } from "./auto.ts";
import { groupRoot } from "./index.ts";
import { plan } from "./plan.ts";
import { isAffectedByNodes } from "./watches.ts";

const byShops = (operator: string) => ({ selector: { matchExpressions: [{ key: "shops", operator }] } });
const MARKED = identityMark("all", "uid-all");
const held = { heldUnits: ["east"] };

it.each([
  {
    name: "stores the units that it holds before any write",
    members: ["east"],
    reason: "TakeoverHeld",
    statusFirst: true,
  },
  {
    name: "keeps a member that a group's label selects",
    annotations: MARKED,
    status: held,
    members: ["east"],
    reason: "TakeoverHeld",
  },
  {
    name: "keeps out a unit that a group's label excludes",
    operator: "DoesNotExist",
    groups: ["shops"],
    status: held,
    reason: "TakeoverHeld",
  },
  {
    name: "dismisses it once that is accepted",
    annotations: { "lull.dev/takeover": "accept" },
    status: held,
    writes: 1,
  },
  { name: "dismisses it when it leaves the other group", groups: ["all"], status: held, writes: 1 },
  { name: "holds nothing after the takeover", annotations: MARKED, writes: 1 },
])("$name", ({ operator = "Exists", groups = ["shops", "all"], annotations, status, ...expected }) => {
  const { members = [], writes = 0, reason = "Progressing", statusFirst } = expected;
  const root = { ...stored(theirGroup("all", byShops(operator), []), { annotations }), status };
  const planned = plan(deepFreeze({ root, units: [stored(theirUnit("east", {}, [], groups))], found: [] }), firstRound);

  expect([planned.writes.length, planned.statusFirst]).toEqual([writes, statusFirst]);
  expect([planned.status.nodeUnits, conditionOf(planned, "Ready").reason]).toEqual([members, reason]);
});

it.each([
  { name: "east", keys: ["role", "zone"], matchLabels: { role: "", zone: "east" } },
  { name: "east-east", keys: ["zone", "zone"], matchLabels: { zone: "east" } },
])("keeps SuperEdge's auto unit $name for the keys $keys, and makes no second one", ({ name, keys, matchLabels }) => {
  const root = stored(theirGroup("all", { autoFindNodeKeys: keys }, [name]));
  const unit = stored(theirUnit(name, { selector: { matchLabels } }, [], ["all"]));
  unit.metadata.labels[KEYS_HASH_LABEL] = sha1(keys.join(""));
  const node = viewOf(aNode("n", matchLabels));
  const planned = plan(deepFreeze({ root, units: [unit], found: [autoUnitFor(node, autoKeysOf(root))] }), firstRound);

  expect([planned.writes, planned.status.nodeUnits, conditionOf(planned, "Ready").reason]).toEqual([
    [],
    [name],
    "Ready",
  ]);
  expect(isAffectedByNodes(root, { nodes: [node], gone: [], units: new Map([[name, unit]]) })).toBe(false);
});

it("runs a group with a key that no Node can have", async () => {
  const root = theirGroup("all", { nodeUnits: ["east"], autoFindNodeKeys: ["a b"] }, ["east"]);
  const round = await roundOf(groupRoot, root, [stored(theirUnit("east", {}, [], ["all"]))]);
  expect(["Ready", "Supported"].map((type) => conditionOf(round, type).reason)).toEqual(["Ready", "IgnoredItems"]);
});
