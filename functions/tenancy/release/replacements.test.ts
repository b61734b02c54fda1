import { expect, it } from "vitest";
import { idOf } from "../spec.ts";
import { aRoot } from "../testing/builders.ts";
import { replacementOf, unrenderedIn } from "./replacements.ts";

it.each([
  { name: "a new entry in its namespace", namespace: "app", charts: ["wbe"], waitsFor: "wbe" },
  { name: "its own chart in a new namespace", namespace: "pap", charts: ["web"], waitsFor: "web" },
  { name: "another chart elsewhere", namespace: "other", charts: ["db"] },
  {
    name: "an entry that was rendered",
    namespace: "app",
    charts: ["db"],
    storedStatus: { chartName: "db", revision: 1 },
  },
  {
    name: "an entry that was failing before",
    namespace: "app",
    charts: ["db"],
    storedStatus: { chartName: "db", changedIn: 3 },
  },
  {
    name: "a duplicate that lost",
    namespace: "app",
    charts: ["db", "db(app)"],
    storedStatus: { chartName: "db(app)", revision: 1 },
  },
])("a removed release beside $name waits for $waitsFor", ({ namespace, charts, storedStatus, waitsFor }) => {
  const entries = charts.map((label) => {
    const [chartName, releaseName] = label.split(/[()]/);
    return { chartName, releaseName };
  });
  const status = {
    observedGeneration: 4,
    updatedTenancies: [{ namespace, chartMessages: storedStatus && [storedStatus] }],
  };
  const root = aRoot({ tenancies: [{ namespace, charts: entries }] }, status, 5);

  expect(replacementOf({ root, id: idOf("app", "web") }, unrenderedIn(root))?.label).toBe(waitsFor);
});
