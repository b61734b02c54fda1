import fc from "fast-check";
import type { Write } from "lull";
import { ConfigMap, type Obj } from "lull/kinds";
import { expect, it } from "vitest";
import { runs, SEED } from "../../test/support/seeded.ts";
import { droppedSpecErrors, knownTo } from "./known.ts";
import { checkNotEmptied, nextRevision } from "./release/record.ts";
import { renderOf } from "./release/render.ts";
import { replacementOf, unrenderedIn } from "./release/replacements.ts";
import { planTenancy } from "./tenancies/plan.ts";
import { anItem, applied, appliedRecord, aRelease, aRoot } from "./testing/builders.ts";

const ANNOTATIONS = {
  plain: {},
  hook: { "helm.sh/hook": "pre-install" },
  kept: { "helm.sh/resource-policy": "keep" },
};
const REMOVABLE = [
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
      removedAnnotation: fc.option(fc.constantFrom(...REMOVABLE), { freq: 2 }),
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
      const live = chart.flatMap(({ item, role, copied, removedAnnotation }) => {
        const object = applied(item, { run: role === "hook" ? "pre-install/1/1" : undefined });
        const annotations = { ...object.metadata.annotations, [removedAnnotation ?? ""]: undefined };
        return [changed(object, { annotations }), ...(copied ? [changed(object, { name: `${item.name}-copy` })] : [])];
      });

      const deletionPolicy = orphan ? "Orphan" : undefined;
      const storedStatus = { chartName: "chart", revision: 1, state: "Applied", deletionPolicy };
      const status = { observedGeneration: 1, updatedTenancies: [{ namespace: "app", chartMessages: [storedStatus] }] };
      const root = aRoot(EDITS[edit], status, 2);
      const next = chart.filter(({ staysInChart }) => staysInChart).map(({ item }) => item);
      const record = appliedRecord(items, { deletionPolicy, ...(earlierLull && { inventory: items }) });
      const deleted = deletesOf(
        root,
        edit === "changed values" ? revised(root, record, next) : record,
        live,
        storedStatus,
      );

      const rendersObjects = chart.some(({ role, staysInChart }) => staysInChart && role !== "hook");
      const givenUp = chart.filter(
        ({ role, staysInChart }) =>
          role === "plain" &&
          (edit === "removed entry" ? !orphan : edit === "changed values" && rendersObjects && !staysInChart),
      );
      expect(givenUp.map(({ item }) => item.name)).toEqual(expect.arrayContaining(deleted));
      if (chart.every(({ removedAnnotation }) => !removedAnnotation)) expect(deleted).toHaveLength(givenUp.length);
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
function deletesOf(root, first, objects: Obj[], storedStatus): string[] {
  const known = knownTo(root);
  if (droppedSpecErrors(known).length > 0) return [];
  const wanted = known.wanted.releases.find(({ namespace, label }) => namespace === "app" && label === "chart");
  const live = new Map(objects.map((object) => [object.metadata.name, object]));
  const results = [];
  const deleted = [];
  let record = first;

  for (let round = 0; round < 10; round++) {
    const release = aRelease(record, [...live.values()], { root, wanted, storedStatus, results: [...results] });
    const releases = [{ ...release, replacement: replacementOf(release, unrenderedIn(root)) }];
    const tenancy = {
      root,
      task: { namespace: "app" },
      wanted: true,
      errors: [],
      namespace: { metadata: {} },
      results: [],
    };
    const writes: Write[] = planTenancy({ ...tenancy, releases }).writes;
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
