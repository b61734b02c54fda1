import { ClusterRole, ConfigMap, Job } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { anItem, applied, appliedRecord, aRelease, aRoot, firstRecord, unannotated } from "../testing/builders.ts";
import { planRelease } from "./plan.ts";
import { nextRevision } from "./record.ts";
import { refId, renderOf } from "./render.ts";

const [a, b] = [anItem("a", ConfigMap, {}, { data: { limit: "10" } }), anItem("b")];
const job = anItem("job", Job, {}, { spec: { parallelism: 2 } });
const hook = (event: string) => anItem("hook", ConfigMap, { "helm.sh/hook": event });
const SAVE = "patch record";
const removed = { wanted: undefined };
const THEIRS = { "lull.dev/controller": "home/other", "lull.dev/release": "theirs" };
const NEW = { uid: "new" };
const owned = { ...NEW, ownerReferences: [{ controller: true, uid: "operator" }] };
const capped = { ...applied(a), data: { limit: "5" } };
const resultOn = (item, outcome: string, more = {}) => ({
  outcome,
  write: { op: "apply", kind: item.kind, at: { name: item.name }, body: applied(item), sequence: "record" },
  ...more,
});
const held = resultOn(a, "refused", { code: 409, fight: {} });
const lacking = resultOn(a, "done", { object: capped, lacks: ["data", "limit"] });
const progressOf = ({ body }) => JSON.parse(atob(body.data.progress));
const upgrade = (old, items) => nextRevision(aRoot(), old, { digest: "next", render: renderOf(items) });

function check({ release, state, writes }) {
  const plan = planRelease(release);
  expect({ state: plan.state, writes: plan.writes.map(({ op, at }) => `${op} ${at.name}`) }).toEqual({ state, writes });
}

describe("an object", () => {
  it.each([
    ["that lost its marks is repaired", [unannotated(a)], {}, "Progressing", [SAVE, "apply a"]],
    ["with forged marks is repaired", [unannotated(a, { annotations: THEIRS })], {}, "Progressing", [SAVE, "apply a"]],
    ["that was made anew is taken back", [unannotated(a, NEW)], {}, "Progressing", [SAVE, "apply a"]],
    ["that a controller made anew is left alone", [unannotated(a, owned)], {}, "Conflict", [SAVE]],
    [
      "that another record has is left alone",
      [unannotated(a, { annotations: THEIRS })],
      { lost: [refId(a)] },
      "Conflict",
      [SAVE],
    ],
    ["that was restored is only recorded", [applied(a, { metadata: NEW })], {}, "Progressing", [SAVE]],
    ["that lost its marks is removed", [unannotated(a)], removed, "Removing", [SAVE, "delete a"]],
    ["that was made anew is not removed", [unannotated(a, NEW)], removed, "Removing", ["delete record"]],
    [
      "is removed though its tenant marks it as kept, or as a hook",
      [unannotated(a, { annotations: { "helm.sh/resource-policy": "keep", "helm.sh/hook": "test" } })],
      removed,
      "Removing",
      [SAVE, "delete a"],
    ],
    ["that lacks a value is applied again", [capped], {}, "Progressing", [SAVE, "apply a"]],
    ["whose answer lacked a value is applied once in a pass", [capped], { results: [lacking] }, "Contested", []],
    ["whose write is held is not planned again", [capped], { results: [held] }, "Contested", []],
    ["that is as it should be is not written", [applied(a)], {}, "Applied", []],
  ])("%s", (_, live, more, state, writes) =>
    check({ release: aRelease(appliedRecord([a]), live, more), state, writes }),
  );

  it.each([
    {
      name: "that was in the way is not removed for the marks that it got later",
      release: aRelease(appliedRecord([a], { uids: {}, strangers: { [refId(a)]: "uid" } }), [applied(a)], removed),
      state: "Removing",
      writes: ["delete record"],
    },
    {
      name: "of a record with no uids is only recorded",
      release: aRelease(appliedRecord([a], { uids: undefined }), [applied(a)]),
      state: "Progressing",
      writes: [SAVE],
    },
    {
      name: "of a record with no uids is upgraded though it lost its marks",
      release: aRelease(upgrade(appliedRecord([a], { uids: undefined }), [a]), [unannotated(a)]),
      state: "Progressing",
      writes: [SAVE, "apply a"],
    },
    {
      name: "that a restoring tool co-owns loses that manager",
      release: aRelease(appliedRecord([b]), [
        applied(b, {
          metadata: {
            managedFields: [
              ...applied(b).metadata.managedFields,
              { manager: "velero", fieldsV1: { "f:metadata": { "f:annotations": { "f:lull.dev/release": {} } } } },
            ],
          },
        }),
      ]),
      state: "Progressing",
      writes: [SAVE, "patch b"],
    },
    {
      name: "that runs once is not applied again for what it lacks",
      release: aRelease(appliedRecord([job]), [{ ...applied(job), spec: { parallelism: 1 } }]),
      state: "Applied",
      writes: [],
    },
  ])("$name", check);

  it("that is an aggregated ClusterRole is applied without rules", () => {
    const role = anItem("role", ClusterRole, {}, { aggregationRule: {}, rules: [] });

    expect(planRelease(aRelease(firstRecord([role]))).writes[1].body).not.toHaveProperty("rules");
  });
});

describe.each([
  ["a conflict", "Conflict", [unannotated(a, owned)], []],
  ["a refusal", "ApplyFailed", [capped], [resultOn(a, "refused", { code: 422 })]],
  ["a fight", "Contested", [capped], [held]],
])("%s in an installed release", (_, state, live, results) => {
  it.each([
    ["object", appliedRecord([a, b]), [], "apply b"],
    ["prune", appliedRecord([a], { inventory: [a, b] }), [applied(b)], "delete b"],
    ["hook", appliedRecord([a, hook("post-upgrade")], { operation: "upgrade" }), [], "apply hook"],
  ])("holds up no other %s", (_, record, others, write) =>
    check({ release: aRelease(record, [...live, ...others], { results }), state, writes: [SAVE, write] }),
  );
});

it("prunes nothing while a new object is refused, since that may be a rename", () => {
  const record = appliedRecord([a], { inventory: [a, b], operation: "upgrade" });
  const results = [resultOn(a, "refused", { code: 422 })];

  check({ release: aRelease(record, [applied(b)], { results }), state: "ApplyFailed", writes: [] });
});

it("keeps an object whose delete was refused in the inventory", () => {
  const results = [resultOn(b, "refused", { code: 403 })];
  const record = appliedRecord([a], { inventory: [a, b], operation: "upgrade" });
  const { state, writes } = planRelease(aRelease(record, [applied(a), applied(b)], { results }));

  expect([state, progressOf(writes[0]).inventory.map(({ name }) => name)]).toEqual(["Forbidden", ["a", "b"]]);
});

it("does not run a hook again for a restored Controller, whose generation starts anew", () => {
  const running = anItem("hook", Job, { "helm.sh/hook": "pre-install" });
  const record = firstRecord([a, running], { started: true, generation: 0, askedIn: 4 });

  check({
    release: aRelease(record, [applied(running, { run: "pre-install/1/4/root-uid" })]),
    state: "Progressing",
    writes: [SAVE],
  });
});

describe("a round that is cut", () => {
  const { writes, checkpoint } = planRelease(aRelease(firstRecord([a, b])));
  const saved = { outcome: "done", write: writes[0], object: { metadata: { name: "record", resourceVersion: "4" } } };
  const first = { outcome: "done", write: writes[1], object: applied(a) };

  it("stores its applies, at the version that its own save left", () => {
    const [write] = checkpoint([saved, first]);

    expect(write).toMatchObject({ resourceVersion: "4", as: writes[0].as });
    expect(progressOf(write)).toMatchObject({ started: true, uids: { [refId(a)]: "uid" } });
    expect(Object.keys(progressOf(write).hashes)).toEqual([refId(a)]);
  });

  it("stores an earlier round's applies if it sent nothing", () => {
    expect(checkpoint([first])).toMatchObject([{ resourceVersion: "3" }]);
  });

  it("stores nothing without an apply, or after a stale save", () => {
    expect([checkpoint([saved]), checkpoint([first, { outcome: "stale", write: writes[0] }])]).toEqual([[], []]);
  });
});
