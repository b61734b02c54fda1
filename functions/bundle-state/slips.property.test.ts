import fc from "fast-check";
import { controllerReference, matches, type Obj } from "lull/kinds";
import { validateSelector } from "lull/schema";
import { expect, it } from "vitest";
import { finishStatus } from "../../shared/kube/conditions.ts";
import { deepFreeze } from "../../test/support/data.ts";
import { runs } from "../../test/support/seeded.ts";
import { bundleState } from "./index.ts";
import { plan } from "./plan.ts";
import { aBundle, aConfigMap, aDeployment, aJob, aPod, aSecret, aService, SHOP } from "./testing/builders.ts";
import { observing } from "./testing/observing.ts";

const now = new Date("2030-01-01T12:00:00Z");
const shop = aBundle("shop", undefined, { uid: "uid-shop", generation: 1 });
const MEMBERS: Obj[] = [aConfigMap("a"), aSecret("b"), aPod("c"), aService("d"), aDeployment("e", 3), aJob("f")];

const selector = fc.constantFrom(
  { matchLabels: SHOP },
  { matchLabels: { app: "shpo" } },
  { matchLabels: { ap: "shop" } },
  { matchLabels: { app: "shop," } },
  {},
);
const index = fc.nat(MEMBERS.length - 1);
const marks = fc.constantFrom(
  { labels: undefined },
  { labels: { app: "other" } },
  { ownerReferences: [controllerReference(shop)] },
  { ownerReferences: undefined },
);
const slip = fc.oneof(
  fc.record({ does: fc.constant("select"), selector }),
  fc.record({ does: fc.constant("copy"), index }),
  fc.record({ does: fc.constant("mark"), index, marks }),
  fc.record({ does: fc.constant("drop status") }),
);

it("plans nothing but its own status, whatever the slips", () => {
  let membersLost = 0;
  const property = fc.property(fc.array(slip, { minLength: 1, maxLength: 12 }), (slips) => {
    const objects = [...MEMBERS];
    let root = shop;

    for (const slip of slips) {
      const object = "index" in slip ? objects[slip.index] : undefined;
      const changed = (metadata: object) => ({ ...object, metadata: { ...object.metadata, ...metadata } });
      if (slip.does === "select") root = { ...root, spec: { selector: slip.selector } };
      if (slip.does === "copy") objects.push(changed({ name: `copy-${objects.length}` }));
      if (slip.does === "mark") objects[slip.index] = changed(slip.marks);
      if (slip.does === "drop status") root = { ...root, status: undefined };

      const valid = validateSelector(root.spec.selector, "spec.selector").length === 0;
      const members = objects.filter(({ metadata }) => valid && matches(root.spec.selector, metadata.labels));
      const { status, ...rest } = plan(deepFreeze(observing(members, root)), { now });

      expect(rest).toEqual({ writes: [] });
      expect(status.resourceCount).toBe(members.length);
      if (members.length < (root.status?.resourceCount ?? 0)) membersLost++;
      root = { ...root, status: finishStatus(root, status, now) };
    }
  });

  fc.assert(property, { seed: 13, numRuns: runs(50, 1000) });
  expect(membersLost).toBeGreaterThan(runs(50, 1000) / 2);
});

it("asks only to read its members, and has nothing to do when a bundle is deleted", () => {
  expect(new Set(bundleState.rbac.flatMap(({ verbs }) => verbs))).toEqual(new Set(["get", "list"]));
  expect(bundleState.roots.map(({ finalizer }) => finalizer)).toEqual([undefined]);
});
