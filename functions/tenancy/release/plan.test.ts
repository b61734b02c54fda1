import { ConfigMap, Deployment, Job, Namespace, Secret } from "lull/kinds";
import { describe, expect, it } from "vitest";
import {
  aKnownRelease,
  anItem,
  applied,
  appliedRecord,
  aRelease,
  aRoot,
  firstRecord,
  unannotated,
} from "../testing/builders.ts";
import { planRelease } from "./plan.ts";
import { safeError } from "./secrets.ts";
import { stateOf } from "./state.ts";

const [a, b] = [anItem("a"), anItem("b")];
const kept = anItem("kept", ConfigMap, { "helm.sh/resource-policy": "keep" });
const space = anItem("space", Namespace);
const hook = (event: string, more = {}) => anItem("hook", Job, { "helm.sh/hook": event }, more);
const install = hook("pre-install");
const ran = (type: string) =>
  applied(install, { run: "pre-install/1/1/root-uid", status: { conditions: [{ type, status: "True" }] } });
const removed = { wanted: undefined };
const GONE = { state: "Gone", writes: [] };
const SAVE = "patch record";
const resultOn = (outcome: string, more = {}) => ({
  outcome,
  write: { op: "apply", kind: ConfigMap, at: { name: "a" }, body: applied(a) },
  ...more,
});
const renderFailed = { chart: { is: "failed", failure: { state: "RenderFailed", message: "no" } } };

it.each([
  {
    name: "writes nothing once settled",
    release: aRelease(appliedRecord([a, install]), [applied(a)]),
    state: "Applied",
    writes: [],
  },
  {
    name: "stores a render, and applies none of it yet",
    release: aRelease(appliedRecord([a]), [], { chart: { is: "rendered", next: firstRecord([b]) } }),
    state: "Progressing",
    writes: [SAVE],
  },
  {
    name: "applies in order, behind the record",
    release: aRelease(firstRecord([b, a])),
    state: "Progressing",
    writes: [SAVE, "apply b", "apply a"],
  },
  {
    name: "applies nothing while one object is a stranger's",
    release: aKnownRelease(firstRecord([a, b]), [unannotated(b)]),
    state: "Conflict",
    writes: [],
  },
  {
    name: "repairs only what drifted",
    release: aRelease(appliedRecord([a, b]), [applied(a), applied(b, { fields: { "f:data": undefined } })]),
    state: "Progressing",
    writes: [SAVE, "apply b"],
  },
  {
    name: "repairs the last revision while the chart is broken",
    release: aRelease(appliedRecord([a]), [], renderFailed),
    state: "RenderFailed",
    writes: [SAVE, "apply a"],
  },
  {
    name: "keeps a chart's failure when it has not looked at the chart",
    release: aRelease(appliedRecord([a]), [applied(a)], { storedStatus: { state: "SourceError" } }),
    state: "SourceError",
    writes: [],
  },
  {
    name: "waits for a terminating object",
    release: aRelease(appliedRecord([a]), [applied(a, { metadata: { deletionTimestamp: "now" } })]),
    state: "Progressing",
    writes: [],
  },
  {
    name: "leaves a record of a later spec alone",
    release: aRelease(firstRecord([a], { generation: 2 })),
    state: "Progressing",
    writes: [],
  },
  {
    name: "does not remove a record of a later spec",
    release: aRelease(appliedRecord([a], { generation: 2 }), [applied(a)], removed),
    state: "Removing",
    writes: [],
  },
  {
    name: "stops at a refusal",
    release: aRelease(firstRecord([a, b]), [], { results: [resultOn("refused", { code: 422 })] }),
    state: "ApplyFailed",
    writes: [],
  },
  {
    name: "gives up on a write that stays stale",
    release: aRelease(firstRecord([a]), [], { results: Array(4).fill(resultOn("stale")) }),
    state: "ApplyFailed",
    writes: [],
  },
  {
    name: "prunes only after all is applied",
    release: aRelease(appliedRecord([a], { inventory: [a, b] }), [applied(b)]),
    state: "Progressing",
    writes: [SAVE, "apply a"],
  },
  {
    name: "prunes what is its own, and not spared",
    release: aRelease(appliedRecord([], { inventory: [a, b, kept, space] }), [
      applied(a),
      unannotated(b),
      applied(kept),
      applied(space),
    ]),
    state: "Progressing",
    writes: [SAVE, "delete a"],
  },
  {
    name: "does not prune an object that moved to another version",
    release: aRelease(appliedRecord([a], { inventory: [{ ...a, kind: { ...a.kind, apiVersion: "v0" } }] }), [
      applied(a),
    ]),
    state: "Applied",
    writes: [],
  },
  {
    name: "starts with the hook",
    release: aRelease(firstRecord([a, install])),
    state: "Progressing",
    writes: [SAVE, "apply hook"],
  },
  {
    name: "runs the hook though a kept object is there",
    release: aRelease(firstRecord([kept, install]), [applied(kept)]),
    state: "Progressing",
    writes: [SAVE, "apply hook"],
  },
  {
    name: "waits for a running hook",
    release: aKnownRelease(firstRecord([a, install], { started: true }), [ran("Suspended")]),
    state: "Progressing",
    writes: [],
  },
  {
    name: "records a hook's success before it goes on",
    release: aRelease(firstRecord([a, install], { started: true }), [ran("Complete")]),
    state: "Progressing",
    writes: [SAVE],
  },
  {
    name: "records a hook's failure, and leaves the hook",
    release: aRelease(firstRecord([a, install], { started: true }), [ran("Failed")]),
    state: "HookFailed",
    writes: [SAVE],
  },
  {
    name: "replaces an earlier revision's hook",
    release: aRelease(firstRecord([a, install], { revision: 2 }), [ran("Failed")]),
    state: "Progressing",
    writes: [SAVE, "delete hook"],
  },
  {
    name: "does not replace a stranger's Job",
    release: aKnownRelease(firstRecord([a, install], { started: true }), [unannotated(install)]),
    state: "Conflict",
    writes: [],
  },
  {
    name: "runs the delete hook first",
    release: aRelease(appliedRecord([a, hook("pre-delete")]), [applied(a)], removed),
    state: "Removing",
    writes: [SAVE, "apply hook"],
  },
  {
    name: "runs no delete hook for what was never installed",
    release: aRelease(firstRecord([a, hook("pre-delete")]), [], removed),
    state: "Removing",
    writes: ["delete record"],
  },
  {
    name: "runs no delete hook in a namespace that is gone",
    release: aRelease(appliedRecord([a, hook("pre-delete")]), [], removed),
    namespaceState: "unavailable",
    state: "Removing",
    writes: ["delete record"],
  },
  {
    name: "only forgets a release in a protected namespace",
    release: aRelease(appliedRecord([a]), [applied(a)], removed),
    namespaceState: "protected",
    state: "Removing",
    writes: ["delete record"],
  },
  { name: "is gone with its record", release: aRelease(undefined, [], removed), state: "Gone", writes: [] },
])("$name", ({ release, namespaceState = "active", state, writes }) => {
  const plan = planRelease({ ...release, namespaceState }) ?? GONE;

  expect({ state: plan.state, writes: plan.writes.map(({ op, at }) => `${op} ${at.name}`) }).toEqual({ state, writes });
  for (const write of plan.writes)
    expect(write).toMatchObject({ as: "system:serviceaccount:home:lull-applier", sequence: "record" });
});

it.each([
  ["blocked", aRelease(undefined, [], { unreadable: { state: "Forbidden", message: "no" } })],
  ["absent", aRelease(undefined)],
  ["outdated", aRelease(appliedRecord([a]), [applied(a)], { chart: { is: "rendered", next: firstRecord([b]) } })],
  ["superseded", aRelease(firstRecord([a], { generation: 2 }))],
  ["suspended", aRelease(appliedRecord([a]), [], { namespaceState: "missing" })],
  ["failed", aRelease(firstRecord([a]), [], { results: [resultOn("refused", { code: 422 })] })],
  ["outOfSync", aRelease(appliedRecord([a]))],
  ["inSync", aRelease(appliedRecord([a]), [applied(a)])],
  ["removing", aRelease(appliedRecord([a]), [applied(a)], removed)],
  ["gone", aRelease(undefined, [], removed)],
])("names the state %s", (state, release) => {
  expect(stateOf(release).is).toBe(state);
});

describe("what is applied", () => {
  const bodyOf = (release) => planRelease(release).writes.at(-1).body;

  it("leaves scaled replicas alone in a repair, and takes them back in a new revision", () => {
    const app = anItem("app", Deployment, {}, { spec: { replicas: 1, paused: false } });
    const scaled = applied(app, { fields: { "f:spec": { "f:other": {} } } });

    expect(bodyOf(aRelease(appliedRecord([app]), [scaled])).spec).toEqual({ paused: false });
    expect(bodyOf(aRelease(appliedRecord([app], { revision: 2 }), [scaled])).spec).toEqual({
      replicas: 1,
      paused: false,
    });
  });

  it("keeps an adopted Secret's values, and adds the chart's new keys", () => {
    const secret = anItem("app", Secret, {}, { stringData: { old: "drawn", added: "new" } });
    const live = { ...unannotated(secret), data: { old: btoa("live"), theirs: btoa("x") } };

    expect(bodyOf(aRelease(firstRecord([secret]), [live], { root: aRoot({ adoptExisting: true }) })).data).toEqual({
      old: btoa("live"),
      added: btoa("new"),
    });
  });

  it("lets a hook's Job outlast a lost event", () => {
    const brief = hook("pre-install", { spec: { ttlSecondsAfterFinished: 0 } });

    expect(bodyOf(aRelease(firstRecord([brief]))).spec.ttlSecondsAfterFinished).toBe(900);
  });
});

it("masks a Secret's values, plain, quoted or encoded, before it cuts an error", () => {
  const value = 'pass"word';
  const { render } = firstRecord([anItem("app", Secret, {}, { stringData: { value } })]);

  expect(safeError(`${value} ${JSON.stringify(value)} ${btoa(value)}`, [render])).toBe('*** "***" ***');
  expect(safeError(`${"x".repeat(503)}${value}${"x".repeat(99)}`, [render])).toMatch(/^x{503}\*\*\*xxx\.\.\.$/);
});
