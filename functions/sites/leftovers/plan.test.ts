import { identityMark } from "lull/kinds";
import { expect, it } from "vitest";
import { identityOf } from "../../../shared/api/install.ts";
import { UNIT_LABEL_VALUE } from "../labels.ts";
import { RECORD_ANNOTATION } from "../node/record.ts";
import { viewOf } from "../node/view.ts";
import { aNode, aUnit } from "../testing/objects.ts";
import { contextOver, stored } from "../testing/world.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";

const now = new Date("2030-01-01T00:01:00Z");

function planFor(record: object, patchedAt?: string) {
  const node = stored(aNode("n", { gone: UNIT_LABEL_VALUE, tier: "shop" }), {
    annotations: { [RECORD_ANNOTATION]: JSON.stringify(record) },
  });
  return plan({ nodes: [{ ...viewOf(node), patchedAt }], units: new Set(["west"]) }, { now, results: [] });
}
const writesFor = (record: object) => planFor(record).writes;
const tier = (...units: string[]) => ({ "label:tier": { units, value: "shop" } });

it("removes the membership label and the entries, and names the rest", () => {
  const [write] = writesFor({ "label:gone": { value: UNIT_LABEL_VALUE, units: ["gone"] }, ...tier("gone") });
  expect(write.body).toEqual({ metadata: { labels: { gone: null }, annotations: { [RECORD_ANNOTATION]: null } } });
  expect(write.event.message).toBe("NodeUnit gone is gone. Remove by hand what it left: label:tier");
});

it("leaves a shared item to the unit that remains", () => {
  const [write] = writesFor(tier("gone", "west"));
  expect(write.body).toEqual({ metadata: { annotations: { [RECORD_ANNOTATION]: JSON.stringify(tier("west")) } } });
  expect(write.event).toBeUndefined();
});

it.each([
  ["just now", "2030-01-01T00:00:58Z", 0, new Date("2030-01-01T00:01:05Z")],
  ["five seconds ago", "2030-01-01T00:00:55Z", 1, undefined],
  ["at a forged time", "2031-01-01T00:00:00Z", 1, undefined],
])("gives the pass that patched a Node %s its time to take an item back", (_, patchedAt, count, wakeAt) => {
  const planned = planFor(tier("gone"), patchedAt);
  expect([planned.writes.length, planned.wakeAt]).toEqual([count, wakeAt]);
});

it("writes nothing for a unit that exists", () => {
  expect(writesFor(tier("west"))).toEqual([]);
});

const [long, lately] = ["2029-01-01T00:00:00Z", "2030-01-01T00:00:00Z"];

it.each([
  { name: "a young Node that came with its record", created: lately, waits: true },
  { name: "a young Node that came with lull's managedFields too", created: lately, patched: long, waits: true },
  { name: "a unit that was just restored", created: long, restored: lately, waits: true },
  { name: "a young Node that lull patched", created: lately, patched: lately, waits: false },
  { name: "a restore that is long over", created: long, restored: long, waits: false },
])("with $name, waits for the unit to come back: $waits", async ({ created, patched, restored, waits }) => {
  const node = stored(aNode("n"), {
    creationTimestamp: created,
    annotations: { [RECORD_ANNOTATION]: JSON.stringify(tier("gone")) },
    managedFields: patched && [{ manager: identityOf("sites"), time: patched }],
  });
  const unit = stored(aUnit("west"), {
    creationTimestamp: restored,
    annotations: restored && identityMark("west", "earlier"),
  });
  const { writes, wakeAt } = plan(
    await observe(
      {},
      contextOver(() => [node, unit]),
    ),
    { now, results: [] },
  );

  expect([writes.length, wakeAt]).toEqual(waits ? [0, new Date("2030-01-01T00:10:00Z")] : [1, undefined]);
});
