import { describe, expect, it } from "vitest";
import { ConfigMap, Job, Pod } from "../../../shared/index.ts";
import { idOf } from "../spec.ts";
import { anItem, applied, appliedRecord, aRelease, aRoot, firstRecord, unmarked } from "../testing/builders.ts";
import { planRelease } from "./plan.ts";
import { nextRevision } from "./record.ts";
import { refId, renderOf } from "./render.ts";

const a = anItem("a");
const SAVE = "patch record";
const removed = { wanted: undefined };
const wanting = (deletionPolicy?: string) => ({ wanted: { ...aRelease(undefined).wanted, deletionPolicy } });

function check({ seen, site = "open", state, writes }) {
  const plan = planRelease(seen, site);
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
      seen: aRelease(appliedRecord([a], { inventory: [a, key] }), [applied(a), applied(key)]),
      state: "Progressing",
      writes: [SAVE],
    },
    {
      name: "outlasts its release",
      seen: aRelease(appliedRecord([a, key], { inventory: [a, key] }), [applied(a), applied(key)], removed),
      state: "Removing",
      writes: [SAVE, "delete a"],
    },
    {
      name: "does not take along an object that it replaced",
      seen: aRelease(appliedRecord([key], { inventory: [key] }), [applied(anItem("key"))]),
      state: "Applied",
      writes: [],
    },
    {
      name: "that an earlier lull started is not started again",
      seen: aRelease(installing([plain], { runBy: undefined }), [ended(plain, "Suspended", "pre-install/1/1")]),
      state: "Progressing",
      writes: [],
    },
    {
      name: "of an earlier Controller of this name runs again",
      seen: aRelease(installing([plain]), [ended(plain, "Complete", EARLIER)]),
      state: "Progressing",
      writes: [SAVE, "delete job"],
    },
    {
      name: "without before-hook-creation is applied in place",
      seen: aRelease(installing([onFailure]), [ended(onFailure, "Complete", EARLIER)]),
      state: "Progressing",
      writes: [SAVE, "apply job"],
    },
    {
      name: "without before-hook-creation stays if it had failed",
      seen: aRelease(installing([onSuccess]), [ended(onSuccess, "Failed", EARLIER)]),
      state: "HookFailed",
      writes: [],
    },
    {
      name: "whose run was cut short goes under its own policy",
      seen: aRelease(installing([onSuccess]), [ended(onSuccess, "Complete", EARLIER)]),
      state: "Progressing",
      writes: [SAVE, "delete job"],
    },
    {
      name: "that failed loses its TTL",
      seen: aRelease(installing([brief]), [ended(brief, "Failed")]),
      state: "HookFailed",
      writes: [SAVE, "patch job"],
    },
    {
      name: "that failed goes under hook-failed, with those that succeeded before it",
      seen: aRelease(installing([account, onFailure], failed), [ended(account, "None"), ended(onFailure, "Failed")]),
      state: "HookFailed",
      writes: [SAVE, "delete job", "delete account"],
    },
    {
      name: "that hook-failed deleted does not run again",
      seen: aRelease(installing([account, onFailure], failed)),
      state: "HookFailed",
      writes: [],
    },
  ])("$name", check);

  it("that someone deleted after it failed runs again, after those that were cleared away", () => {
    const [{ body }] = planRelease(aRelease(installing([account, plain], failed)), "open").writes;
    const progress = JSON.parse(atob(body.data.progress));

    expect([progress.hooksDone, progress.failedHook]).toEqual([[], undefined]);
  });
});

describe("an object that runs once", () => {
  const job = anItem("job", Job, {}, { spec: { ttlSecondsAfterFinished: 0 } });
  const bare = applied(anItem("job", Job, {}, { spec: {} }));
  const pod = (restartPolicy?: string) => anItem("pod", Pod, {}, { spec: { restartPolicy } });

  it.each([
    { name: "is not made again", seen: aRelease(appliedRecord([job, pod("Never")])), state: "Applied", writes: [] },
    {
      name: "is not waited for while it is cleared away",
      seen: aRelease(appliedRecord([job]), [applied(job, { metadata: { deletionTimestamp: "now" } })]),
      state: "Applied",
      writes: [],
    },
    {
      name: "is made in the next revision",
      seen: aRelease(nextRevision(aRoot(), appliedRecord([job]), { digest: "next", render: renderOf([job]) })),
      state: "Progressing",
      writes: [SAVE, "apply job"],
    },
    {
      name: "is not made by the release that takes over",
      seen: aRelease(firstRecord([a, job]), [applied(a)]),
      state: "Progressing",
      writes: [SAVE, "apply a"],
    },
    {
      name: "is no Pod that restarts",
      seen: aRelease(appliedRecord([pod()])),
      state: "Progressing",
      writes: [SAVE, "apply pod"],
    },
  ])("$name", check);

  it.each([
    ["is new", aRelease(firstRecord([job])), undefined],
    ["was made by a pass that died", aRelease(firstRecord([job], { started: true }), [bare]), undefined],
    ["is in the record", aRelease(appliedRecord([job]), [bare]), 0],
  ])("gets its TTL only once it is recorded: one that %s", (_, seen, ttl) => {
    expect(planRelease(seen, "open").writes.at(-1).body.spec.ttlSecondsAfterFinished).toBe(ttl);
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
  const others = unmarked(a, { annotations: { "lull.dev/controller": "home/other", "lull.dev/release": "theirs" } });
  const adopting = { root: aRoot({ tenancies: [], adoptExisting: true }) };

  it.each([
    {
      name: "stores Orphan",
      seen: aRelease(appliedRecord([a]), [applied(a)], wanting("Orphan")),
      state: "Progressing",
      writes: [SAVE],
    },
    {
      name: "stores Orphan while its namespace is away",
      seen: aRelease(appliedRecord([a]), [], wanting("Orphan")),
      site: "missing",
      state: "Progressing",
      writes: [SAVE],
    },
    {
      name: "writes nothing for Delete",
      seen: aRelease(appliedRecord([a]), [applied(a)], wanting("Delete")),
      state: "Applied",
      writes: [],
    },
    { name: "leaves orphans", seen: leaving({ said: ORPHAN }, ORPHAN), state: "Removing", writes: ["delete record"] },
    { name: "first shows Orphan in the status", seen: leaving({}, ORPHAN), state: "Removing", writes: [] },
    {
      name: "takes Orphan from the status, if a pass with an older spec took it out of the record",
      seen: leaving({ said: ORPHAN }),
      state: "Removing",
      writes: ["delete record"],
    },
    {
      name: "takes Orphan from a deleted Controller's entry",
      seen: leaving(deleted(ORPHAN)),
      state: "Removing",
      writes: ["delete record"],
    },
    {
      name: "is handed over",
      seen: leaving({ adopter: { name: "home/other", is: "waiting" } }),
      state: "Removing",
      writes: ["delete record"],
    },
    ...["unreconciled", "unauthorized"].map((is) => ({
      name: `waits for an adopter that is ${is}`,
      seen: leaving({ adopter: { name: "home/other", is } }),
      state: "Removing",
      writes: [],
    })),
    {
      name: "waits for its replacement",
      seen: leaving({ replacement: idOf("app", "chrat") }),
      state: "Removing",
      writes: [],
    },
    {
      name: "keeps what its chart keeps, though the annotation was removed",
      seen: aRelease(appliedRecord([kept]), [applied(a)], removed),
      state: "Removing",
      writes: ["delete record"],
    },
    {
      name: "adopts nothing that another still has",
      seen: aRelease(firstRecord([a]), [others], adopting),
      state: "Conflict",
      writes: [],
    },
    {
      name: "adopts what another has let go",
      seen: aRelease(firstRecord([a]), [others], { ...adopting, lapsed: ["home/other/theirs"] }),
      state: "Progressing",
      writes: [SAVE, "apply a"],
    },
    {
      name: "adopts that only under adoptExisting",
      seen: aRelease(firstRecord([a]), [others], { lapsed: ["home/other/theirs"] }),
      state: "Conflict",
      writes: [],
    },
  ])("$name", check);
});
