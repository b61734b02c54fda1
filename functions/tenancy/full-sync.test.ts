import { expect, it } from "vitest";
import { cursorText, fullSyncOf, START, tasksOf } from "./full-sync.ts";
import { knownTo } from "./known.ts";
import { plan } from "./plan.ts";
import { aRoot } from "./testing/builders.ts";
import { changedTenancies } from "./watches.ts";

const spec = {
  tenancies: [{ namespace: "a", charts: [{ chartName: "web", source: { configMap: { name: "chart" } } }] }],
};
const midway = { generation: 2, namespace: "b", release: "web" };
const [synced, syncing] = [{ observedGeneration: 2 }, { observedGeneration: 1, cursor: cursorText(midway) }];
const fromStart = { ...START, generation: 2 };
const pod = { group: "", kind: "Pod", namespace: "a", name: "p" };
const configMap = (name: string) => ({ group: "", kind: "ConfigMap", namespace: "home", name });

it.each([
  ["a new generation", { observedGeneration: 1 }, pod, fromStart],
  ["an earlier generation's cursor", { cursor: cursorText({ ...midway, generation: 1 }) }, "resume", fromStart],
  ["a cursor that is not lull's", { cursor: "{" }, "resume", fromStart],
  [
    "its own echo",
    synced,
    { group: "multitenancy.dev", kind: "Controller", namespace: "home", name: "root" },
    undefined,
  ],
  ["a pod", synced, pod, undefined],
  ["resume with no cursor", synced, "resume", undefined],
  ["another ConfigMap", synced, configMap("other"), undefined],
  ["a ConfigMap of another group", synced, { ...configMap("chart"), group: "example.com" }, undefined],
  ["its chart", synced, configMap("chart"), fromStart],
  ["a sweep", synced, "all", fromStart],
  ["the end of a pause", { ...synced, conditions: [{ type: "Paused" }] }, pod, fromStart],
  ["a wait for a restore", { ...synced, conditions: [{ type: "Ready", reason: "Restoring" }] }, pod, fromStart],
  ["resume", syncing, "resume", midway],
  ["a sweep during a full sync", syncing, "all", { ...midway, again: true }],
])("finds the full sync for %s", (_, status, cause, expected) => {
  expect(fullSyncOf(aRoot(spec, status, 2), [cause])).toEqual(expected);
});

it("looks at an event's tenancy without helm, and then the rest of the full sync", () => {
  const root = aRoot({ tenancies: ["c", "b", "a", "aa"].map((namespace) => ({ namespace, charts: [] })) });
  const changed = changedTenancies(root, [pod, { ...pod, namespace: "foreign" }]);

  expect(tasksOf(knownTo(root).namespaces, midway, changed)).toEqual([
    { namespace: "a" },
    { namespace: "b", renderFrom: "web" },
    { namespace: "c", renderFrom: "" },
  ]);
});

it.each([
  {
    name: "goes on while there is time",
    seen: { pending: [{ namespace: "c" }] },
    more: true,
    resume: false,
    observed: 1,
    cursor: { namespace: "c" },
  },
  {
    name: "hands on its place and its alarm",
    seen: {
      pending: [{ namespace: "c" }],
      hasTime: false,
      finished: [{ task: { namespace: "b" }, writes: [], events: [], wakeIn: 30 }],
    },
    more: false,
    resume: true,
    observed: 1,
    cursor: { namespace: "c", wakeIn: 30 },
  },
  { name: "ends the full sync", seen: {}, more: false, resume: false, observed: 2, cursor: undefined },
  {
    name: "begins the full sync that was asked for meanwhile",
    seen: { fullSync: { ...midway, again: true } },
    more: false,
    resume: true,
    observed: 2,
    cursor: START,
  },
])("$name", ({ seen, more, resume, observed, cursor }) => {
  const idle = {
    ...knownTo(aRoot(spec, syncing, 2)),
    fullSync: midway,
    finished: [],
    postponed: [],
    tenancies: [],
    pending: [],
    hasTime: true,
  };
  const planned = plan({ ...idle, ...seen }, { now: new Date(0), results: [] });

  expect(planned).toMatchObject({ more, resume, status: { observedGeneration: observed } });
  expect(planned.status.cursor).toBe(cursor && cursorText({ ...fromStart, ...cursor }));
});
