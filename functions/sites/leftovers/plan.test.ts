import { expect, it } from "vitest";
import { UNIT_MARK } from "../names.ts";
import { RECORD_ANNOTATION } from "../node/record.ts";
import { viewOf } from "../node/view.ts";
import { aNode } from "../testing/objects.ts";
import { fresh, stored } from "../testing/world.ts";
import { plan } from "./plan.ts";

function writesFor(record: object) {
  const node = stored(aNode("n", { gone: UNIT_MARK, tier: "shop" }), {
    annotations: { [RECORD_ANNOTATION]: JSON.stringify(record) },
  });
  return plan({ nodes: [viewOf(node)], units: new Set(["west"]), progress: fresh }).writes;
}
const tier = (...units: string[]) => ({ "label:tier": { units, value: "shop" } });

it("removes the membership label and the entries, and names the rest", () => {
  const [write] = writesFor({ "label:gone": { value: UNIT_MARK, units: ["gone"] }, ...tier("gone") });
  expect(write.body).toEqual({ metadata: { labels: { gone: null }, annotations: { [RECORD_ANNOTATION]: null } } });
  expect(write.event.message).toBe("NodeUnit gone is gone. Remove by hand what it left: label:tier");
});

it("leaves a shared item to the unit that remains", () => {
  const [write] = writesFor(tier("gone", "west"));
  expect(write.body).toEqual({ metadata: { annotations: { [RECORD_ANNOTATION]: JSON.stringify(tier("west")) } } });
  expect(write.event).toBeUndefined();
});

it("writes nothing for a unit that exists", () => {
  expect(writesFor(tier("west"))).toEqual([]);
});
