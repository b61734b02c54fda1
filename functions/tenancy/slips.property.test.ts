import fc from "fast-check";
import { expect, it } from "vitest";
import { ConfigMap, type Obj, type Write } from "../../shared/index.ts";
import { runs, SEED } from "../../test/support/seeded.ts";
import { droppedSpecFaults } from "./observe.ts";
import { checkNotEmptied, nextRevision } from "./release/record.ts";
import { renderOf } from "./release/render.ts";
import { replacementOf, unrenderedIn } from "./replacements.ts";
import { tenanciesOf } from "./spec.ts";
import { anItem, applied, appliedRecord, aRelease, aRoot, NO_BOUNDS } from "./testing/builders.ts";
import { planVisit } from "./visit/plan.ts";

const ANNOTATIONS = {
  plain: {},
  hook: { "helm.sh/hook": "pre-install" },
  kept: { "helm.sh/resource-policy": "keep" },
};
const MARKS = [
  "lull.dev/controller",
  "lull.dev/release",
  "lull.dev/hook-run",
  "helm.sh/hook",
  "helm.sh/resource-policy",
];
const ENTRY = { chartName: "chart" };
const listing = (namespace: string, ...charts: object[]) => ({ tenancies: [{ namespace, charts }] });

/** The spec after each edit. A mistyped entry cannot be rendered. */
const EDITS = {
  "changed values": listing("app", ENTRY),
  "removed entry": listing("app"),
  "mistyped chartName": listing("app", { chartName: "chrat" }),
  "mistyped releaseName": listing("app", { ...ENTRY, releaseName: "App" }),
  "mistyped namespace": listing("App", ENTRY),
  "dropped spec": null,
};

const cases = fc.record({
  objects: fc.array(
    fc.record({
      role: fc.constantFrom("plain", "hook", "kept"),
      staysInChart: fc.boolean(),
      copied: fc.boolean(),
      removedMark: fc.option(fc.constantFrom(...MARKS), { freq: 2 }),
    }),
    { minLength: 1, maxLength: 5 },
  ),
  edit: fc.constantFrom(...Object.keys(EDITS)),
  orphan: fc.boolean(),
  /** An earlier lull listed hooks in the inventory. */
  earlierLull: fc.boolean(),
});

it("deletes what the spec gave up and nothing else, whatever slips are made", () => {
  fc.assert(
    fc.property(cases, ({ objects, edit, orphan, earlierLull }) => {
      const chart = objects.map((each, i) => ({
        ...each,
        item: anItem(`object-${i}`, ConfigMap, ANNOTATIONS[each.role]),
      }));
      const items = chart.map(({ item }) => item);
      const live = chart.flatMap(({ item, role, copied, removedMark }) => {
        const object = applied(item, { run: role === "hook" ? "pre-install/1/1" : undefined });
        const annotations = { ...object.metadata.annotations, [removedMark ?? ""]: undefined };
        return [changed(object, { annotations }), ...(copied ? [changed(object, { name: `${item.name}-copy` })] : [])];
      });

      const deletionPolicy = orphan ? "Orphan" : undefined;
      const said = { chartName: "chart", revision: 1, state: "Applied", deletionPolicy };
      const status = { observedGeneration: 1, updatedTenancies: [{ namespace: "app", chartMessages: [said] }] };
      const root = aRoot(EDITS[edit], status, 2);
      const next = chart.filter(({ staysInChart }) => staysInChart).map(({ item }) => item);
      const record = appliedRecord(items, { deletionPolicy, ...(earlierLull && { inventory: items }) });
      const deleted = walk(root, edit === "changed values" ? revised(root, record, next) : record, live, said);

      const rendersObjects = chart.some(({ role, staysInChart }) => staysInChart && role !== "hook");
      const givenUp = chart.filter(
        ({ role, staysInChart }) =>
          role === "plain" &&
          (edit === "removed entry" ? !orphan : edit === "changed values" && rendersObjects && !staysInChart),
      );
      expect(givenUp.map(({ item }) => item.name)).toEqual(expect.arrayContaining(deleted));
      if (chart.every(({ removedMark }) => !removedMark)) expect(deleted).toHaveLength(givenUp.length);
    }),
    { seed: SEED, numRuns: runs(400, 10_000) },
  );
});

function changed(object: Obj, metadata: object): Obj {
  return { ...object, metadata: { ...object.metadata, ...metadata } };
}

/** The next revision, or the same one if the render is refused. */
function revised(root, record, items) {
  const next = nextRevision(root, record, { digest: "next", render: renderOf(items) });
  try {
    checkNotEmptied(record, next);
    return next;
  } catch {
    return record;
  }
}

/** Plans round after round, and gives the names of the tenant's objects that are deleted. */
function walk(root, first, objects: Obj[], said): string[] {
  const tenancies = tenanciesOf(root, NO_BOUNDS);
  if (droppedSpecFaults({ root, tenancies, recorded: [] }).length > 0) return [];
  const wanted = tenancies.get("app")?.find(({ label }) => label === "chart");
  const live = new Map(objects.map((object) => [object.metadata.name, object]));
  const results = [];
  const deleted = [];
  let record = first;

  for (let round = 0; round < 10; round++) {
    const seen = aRelease(record, [...live.values()], { root, wanted, said, results: [...results] });
    const releases = [{ ...seen, replacement: replacementOf(seen, unrenderedIn(root)) }];
    const visit = {
      root,
      stop: { namespace: "app" },
      listed: true,
      faults: [],
      namespace: { metadata: {} },
      results: [],
    };
    const writes: Write[] = planVisit({ ...visit, releases }).writes;
    if (writes.length === 0) return deleted;
    for (const write of writes) {
      const { name } = write.at;
      if (name === "record")
        record =
          write.op === "delete" ? undefined : { ...JSON.parse(atob(write.body.data.progress)), render: record.render };
      else if (write.op === "delete") {
        live.delete(name);
        deleted.push(name);
      } else {
        live.set(name, changed(write.body, { uid: "uid", resourceVersion: "8" }));
        results.push({ outcome: "done", write, object: live.get(name) });
      }
    }
  }
  throw new Error("the release does not settle");
}
