import { expect, it } from "vitest";
import { plan } from "./plan.ts";
import { aRoot } from "./testing/builders.ts";
import { cursorText, START, stopsOf, walkOf } from "./walk.ts";

const spec = {
  tenancies: [{ namespace: "a", charts: [{ chartName: "web", source: { configMap: { name: "chart" } } }] }],
};
const midway = { generation: 2, namespace: "b", release: "web" };
const [walked, walking] = [{ observedGeneration: 2 }, { observedGeneration: 1, cursor: cursorText(midway) }];
const fromStart = { ...START, generation: 2 };
const pod = { kind: "Pod", namespace: "a", name: "p" };
const configMap = (name: string) => ({ kind: "ConfigMap", namespace: "home", name });

it.each([
  ["a new generation", { observedGeneration: 1 }, pod, fromStart],
  ["an earlier generation's cursor", { cursor: cursorText({ ...midway, generation: 1 }) }, "resume", fromStart],
  ["a cursor that is not lull's", { cursor: "{" }, "resume", fromStart],
  ["its own echo", walked, { kind: "Controller", namespace: "home", name: "root" }, undefined],
  ["a pod", walked, pod, undefined],
  ["resume with no cursor", walked, "resume", undefined],
  ["another ConfigMap", walked, configMap("other"), undefined],
  ["its chart", walked, configMap("chart"), fromStart],
  ["a sweep", walked, "all", fromStart],
  ["the end of a pause", { ...walked, conditions: [{ type: "Paused" }] }, pod, fromStart],
  ["resume", walking, "resume", midway],
  ["a sweep during a walk", walking, "all", { ...midway, again: true }],
])("finds the walk for %s", (_, status, cause, walk) => {
  expect(walkOf(aRoot(spec, status, 2), [cause])).toEqual(walk);
});

it("visits an event's tenancy without helm, and then the rest of the walk", () => {
  expect(stopsOf(["c", "b", "a", "aa"], midway, [pod, { ...pod, namespace: "foreign" }])).toEqual([
    { namespace: "a" },
    { namespace: "b", renderFrom: "web" },
    { namespace: "c", renderFrom: "" },
  ]);
});

it.each([
  {
    name: "goes on while there is time",
    seen: { toCome: [{ namespace: "c" }] },
    more: true,
    resume: false,
    observed: 1,
    cursor: { namespace: "c" },
  },
  {
    name: "hands on its place and its alarm",
    seen: { toCome: [{ namespace: "c" }], hasTime: false, over: [{ writes: [], events: [], wakeIn: 30 }] },
    more: false,
    resume: true,
    observed: 1,
    cursor: { namespace: "c", wakeIn: 30 },
  },
  { name: "ends the walk", seen: {}, more: false, resume: false, observed: 2, cursor: undefined },
  {
    name: "begins the walk that was asked for meanwhile",
    seen: { walk: { ...midway, again: true } },
    more: false,
    resume: true,
    observed: 2,
    cursor: START,
  },
])("$name", ({ seen, more, resume, observed, cursor }) => {
  const idle = {
    root: aRoot(spec, walking, 2),
    listed: [],
    faults: [],
    walk: midway,
    over: [],
    visits: [],
    toCome: [],
    hasTime: true,
  };
  const planned = plan({ ...idle, ...seen }, new Date(0));

  expect(planned).toMatchObject({ more, resume, status: { observedGeneration: observed } });
  expect(planned.status.cursor).toBe(cursor && cursorText({ ...fromStart, ...cursor }));
});
