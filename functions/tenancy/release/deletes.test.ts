import { ConfigMap, Job, Pod } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { idOf } from "../spec.ts";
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
import { nextRevision } from "./record.ts";
import { refId, renderOf } from "./render.ts";

const a = anItem("a");
const SAVE = "patch record";
const removed = { wanted: undefined };
const wanting = (deletionPolicy?: string) => ({ wanted: { ...aRelease(undefined).wanted, spec: { deletionPolicy } } });

function check({ release, namespaceState = "active", state, writes }) {
  const plan = planRelease({ ...release, namespaceState });
  expect({ state: plan.state, writes: plan.writes.map(({ op, at }) => `${op} ${at.name}`) }).toEqual({ state, writes });
}

describe("a hook", () => {
  const hook = (name: string, policy = "", kind = Job, more = {}) =>
    anItem(name, kind, { "helm.sh/hook": "pre-install", "helm.sh/hook-delete-policy": policy }, more);
  const ended = (item, type: string, run = "pre-install/1/1/root-uid") =>
    applied(item, { run, status: { conditions: [{ type, status: "True" }] } });
  const EARLIER = "pre-install/1/1/earlier-uid";
  const key = hook("key", "", ConfigMap);
  const [plain, onSuccess, onFailure] = [hook("job"), hook("job", "hook-succeeded"), hook("job", "hook-failed")];
  const account = hook("account", "hook-succeeded", ConfigMap);
  const brief = hook("job", "", Job, { spec: { ttlSecondsAfterFinished: 900 } });
  const installing = (items, more = {}) => firstRecord([a, ...items], { started: true, ...more });
  const failed = {
    hooksDone: [`pre-install/${refId(account)}`],
    failedHook: { id: `pre-install/${refId(plain)}`, message: "failed" },
  };

  it.each([
    {
      name: "that left the chart stays, though an earlier lull listed it",
      release: aRelease(appliedRecord([a], { inventory: [a, key] }), [applied(a), applied(key)]),
      state: "Progressing",
      writes: [SAVE],
    },
    {
      name: "outlasts its release",
      release: aRelease(appliedRecord([a, key], { inventory: [a, key] }), [applied(a), applied(key)], removed),
      state: "Removing",
      writes: [SAVE, "delete a"],
    },
    {
      name: "does not take along an object that it replaced",
      release: aRelease(appliedRecord([key], { inventory: [key] }), [applied(anItem("key"))]),
      state: "Applied",
      writes: [],
    },
    {
      name: "that an earlier lull started is not started again",
      release: aKnownRelease(installing([plain], { runBy: undefined }), [ended(plain, "Suspended", "pre-install/1/1")]),
      state: "Progressing",
      writes: [],
    },
    {
      name: "of an earlier Controller of this name runs again",
      release: aRelease(installing([plain]), [ended(plain, "Complete", EARLIER)]),
      state: "Progressing",
      writes: [SAVE, "delete job"],
    },
    {
      name: "without before-hook-creation is applied in place",
      release: aRelease(installing([onFailure]), [ended(onFailure, "Complete", EARLIER)]),
      state: "Progressing",
      writes: [SAVE, "apply job"],
    },
    {
      name: "without before-hook-creation stays if it had failed",
      release: aKnownRelease(installing([onSuccess]), [ended(onSuccess, "Failed", EARLIER)]),
      state: "HookFailed",
      writes: [],
    },
    {
      name: "whose run was cut short goes under its own policy",
      release: aRelease(installing([onSuccess]), [ended(onSuccess, "Complete", EARLIER)]),
      state: "Progressing",
      writes: [SAVE, "delete job"],
    },
    {
      name: "that failed loses its TTL",
      release: aRelease(installing([brief]), [ended(brief, "Failed")]),
      state: "HookFailed",
      writes: [SAVE, "patch job"],
    },
    {
      name: "that failed goes under hook-failed, with those that succeeded before it",
      release: aRelease(installing([account, onFailure], failed), [ended(account, "None"), ended(onFailure, "Failed")]),
      state: "HookFailed",
      writes: [SAVE, "delete job", "delete account"],
    },
    {
      name: "that hook-failed deleted does not run again",
      release: aRelease(installing([account, onFailure], failed)),
      state: "HookFailed",
      writes: [],
    },
  ])("$name", check);

  it("that someone deleted after it failed runs again, after those that were cleared away", () => {
    const [{ body }] = planRelease(aRelease(installing([account, plain], failed))).writes;
    const progress = JSON.parse(atob(body.data.progress));

    expect([progress.hooksDone, progress.failedHook]).toEqual([[], undefined]);
  });
});

describe("an object that runs once", () => {
  const job = anItem("job", Job, {}, { spec: { ttlSecondsAfterFinished: 0 } });
  const bare = applied(anItem("job", Job, {}, { spec: {} }));
  const pod = (restartPolicy?: string) => anItem("pod", Pod, {}, { spec: { restartPolicy } });

  it.each([
    { name: "is not made again", release: aRelease(appliedRecord([job, pod("Never")])), state: "Applied", writes: [] },
    {
      name: "is not waited for while it is cleared away",
      release: aRelease(appliedRecord([job]), [applied(job, { metadata: { deletionTimestamp: "now" } })]),
      state: "Applied",
      writes: [],
    },
    {
      name: "is made in the next revision",
      release: aRelease(nextRevision(aRoot(), appliedRecord([job]), { digest: "next", render: renderOf([job]) })),
      state: "Progressing",
      writes: [SAVE, "apply job"],
    },
    {
      name: "is not made by the release that takes over",
      release: aRelease(firstRecord([a, job]), [applied(a)]),
      state: "Progressing",
      writes: [SAVE, "apply a"],
    },
    {
      name: "is no Pod that restarts",
      release: aRelease(appliedRecord([pod()])),
      state: "Progressing",
      writes: [SAVE, "apply pod"],
    },
  ])("$name", check);

  it.each([
    ["is new", aRelease(firstRecord([job])), undefined],
    ["was made by a pass that died", aRelease(firstRecord([job], { started: true }), [bare]), undefined],
    ["is in the record", aRelease(appliedRecord([job]), [bare]), 0],
  ])("gets its TTL only once it is recorded: one that %s", (_, release, ttl) => {
    expect(planRelease(release).writes.at(-1).body.spec.ttlSecondsAfterFinished).toBe(ttl);
  });
});

describe("a release", () => {
  const ORPHAN = { deletionPolicy: "Orphan" };
  const leaving = (more: object, record = {}) =>
    aRelease(appliedRecord([a], record), [applied(a)], { ...removed, ...more });
  const deleted = (chart: object) => {
    const root = aRoot({ tenancies: [{ namespace: "app", charts: [{ chartName: "chart", ...chart }] }] });
    return { root: { ...root, metadata: { ...root.metadata, deletionTimestamp: "now" } } };
  };
  const kept = anItem("a", ConfigMap, { "helm.sh/resource-policy": "keep" });
  const others = unannotated(a, { annotations: { "lull.dev/controller": "home/other", "lull.dev/release": "theirs" } });
  const adopting = { root: aRoot({ tenancies: [], adoptExisting: true }) };

  it.each([
    {
      name: "stores Orphan",
      release: aRelease(appliedRecord([a]), [applied(a)], wanting("Orphan")),
      state: "Progressing",
      writes: [SAVE],
    },
    {
      name: "stores Orphan while its namespace is away",
      release: aRelease(appliedRecord([a]), [], wanting("Orphan")),
      namespaceState: "missing",
      state: "Progressing",
      writes: [SAVE],
    },
    {
      name: "writes nothing for Delete",
      release: aRelease(appliedRecord([a]), [applied(a)], wanting("Delete")),
      state: "Applied",
      writes: [],
    },
    {
      name: "leaves orphans",
      release: leaving({ storedStatus: ORPHAN }, ORPHAN),
      state: "Removing",
      writes: ["delete record"],
    },
    { name: "first shows Orphan in the status", release: leaving({}, ORPHAN), state: "Removing", writes: [] },
    {
      name: "takes Orphan from the status, if a pass with an older spec took it out of the record",
      release: leaving({ storedStatus: ORPHAN }),
      state: "Removing",
      writes: ["delete record"],
    },
    {
      name: "takes Orphan from a deleted Controller's entry",
      release: leaving(deleted(ORPHAN)),
      state: "Removing",
      writes: ["delete record"],
    },
    {
      name: "is handed over",
      release: leaving({ adopter: { name: "home/other", is: "waiting" } }),
      state: "Removing",
      writes: ["delete record"],
    },
    ...["unreconciled", "unauthorized"].map((is) => ({
      name: `waits for an adopter that is ${is}`,
      release: leaving({ adopter: { name: "home/other", is } }),
      state: "Removing",
      writes: [],
    })),
    {
      name: "waits for its replacement",
      release: leaving({ replacement: idOf("app", "chrat") }),
      state: "Removing",
      writes: [],
    },
    {
      name: "keeps what its chart keeps, though the annotation was removed",
      release: aRelease(appliedRecord([kept]), [applied(a)], removed),
      state: "Removing",
      writes: ["delete record"],
    },
    {
      name: "adopts nothing that another still has",
      release: aKnownRelease(firstRecord([a]), [others], adopting),
      state: "Conflict",
      writes: [],
    },
    {
      name: "adopts what another has let go",
      release: aRelease(firstRecord([a]), [others], { ...adopting, formerHolders: ["home/other/theirs"] }),
      state: "Progressing",
      writes: [SAVE, "apply a"],
    },
    {
      name: "adopts that only under adoptExisting",
      release: aKnownRelease(firstRecord([a]), [others], { formerHolders: ["home/other/theirs"] }),
      state: "Conflict",
      writes: [],
    },
  ])("$name", check);
});
