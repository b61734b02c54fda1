import { expect, it } from "vitest";
import { deepFreeze } from "../../test/support/data.ts";
import { type RolloutMember, stageRollout, turnOf, validateRollout } from "./staging.ts";

const now = new Date("2030-01-01T12:00:00Z");
const aTurn = (phase: string, more = {}) => ({
  phase,
  ticket: "1",
  generation: 2,
  target: "new",
  since: "2030-01-01T11:59:00Z",
  ...more,
});
const failed = aTurn("Failed", { failure: "it broke" });
const late = aTurn("Upgrading", { since: "2030-01-01T11:50:00Z" });
const started = (progress?: object) => ({ isOutdated: false, isStarted: true, progress });
const aRoot = (rollout: object | undefined, turns?: object) =>
  deepFreeze({
    metadata: { generation: 2, resourceVersion: "9" },
    spec: { rollout },
    status: { rollout: turns },
  }) as never;

it.each([
  { name: "begins with the first", phases: { c: "Upgrading" } },
  { name: "takes a number", policy: { maxUnavailable: 2 }, phases: { c: "Upgrading", a: "Upgrading" } },
  { name: "rounds a percent down", policy: { maxUnavailable: "99%" }, phases: { c: "Upgrading", a: "Upgrading" } },
  { name: "takes at least one", policy: { maxUnavailable: "1%" }, phases: { c: "Upgrading" } },
  { name: "waits until all have been compared", isSurveyed: false, phases: {} },
  { name: "passes over one that is up to date", c: { isOutdated: false }, phases: { a: "Upgrading" } },
  {
    name: "waits for one that is unready",
    turns: { c: aTurn("Upgrading") },
    c: started({ is: "unready" }),
    phases: { c: "Upgrading" },
  },
  {
    name: "passes the turn on",
    turns: { c: late },
    c: { isOutdated: false, progress: { is: "done" } },
    phases: { a: "Upgrading" },
  },
  { name: "halts at the timeout", turns: { c: late }, c: started({ is: "unready" }), phases: { c: "Failed" } },
  { name: "times out only one that it has just seen", turns: { c: late }, c: started(), phases: { c: "Upgrading" } },
  {
    name: "rolls back one that has started",
    policy: { onFailure: "Rollback", maxUnavailable: 3 },
    turns: { c: aTurn("Upgrading"), a: aTurn("Upgrading") },
    c: started({ is: "failed", why: "a hook" }),
    phases: { c: "RolledBack", a: "Waiting" },
  },
  {
    name: "has nothing to roll back before the start",
    policy: { onFailure: "Rollback" },
    turns: { c: aTurn("Upgrading") },
    c: { progress: { is: "failed", why: "no chart" } },
    phases: { c: "Failed" },
  },
  {
    name: "lets one that has started finish in a halt",
    turns: { a: failed, c: aTurn("Waiting") },
    c: started(),
    phases: { c: "Upgrading", a: "Failed" },
  },
  {
    name: "tries the failed one first for a new spec",
    turns: { b: { ...failed, generation: 1 } },
    phases: { b: "Upgrading" },
  },
  { name: "does so for a new target too", turns: { b: { ...failed, target: "old" } }, phases: { b: "Upgrading" } },
  {
    name: "goes on once the failed one is ready",
    turns: { c: failed },
    c: { isOutdated: false, progress: { is: "done" } },
    phases: { a: "Upgrading" },
  },
  {
    name: "neither counts an excused one nor halts for it",
    turns: { c: failed },
    c: { ...started(), isExcused: true },
    phases: { a: "Upgrading" },
  },
  { name: "counts one that is under way without a turn", b: started(), phases: { b: "Upgrading" } },
  {
    name: "obeys a lower bound",
    turns: { c: aTurn("Upgrading"), a: aTurn("Upgrading") },
    phases: { c: "Upgrading", a: "Waiting" },
  },
  { name: "forgets one that is gone", turns: { gone: failed }, phases: { c: "Upgrading" } },
])("$name", ({ policy = {}, turns, isSurveyed = true, phases, ...changes }) => {
  const members = ["c", "a", "b"].map(
    (name): RolloutMember => ({ name, target: "new", isOutdated: true, isStarted: false, ...changes[name] }),
  );
  const staging = stageRollout(aRoot(policy, turns), deepFreeze(members), { now, isSurveyed });

  expect(Object.fromEntries(Object.entries(staging.turns ?? {}).map(([name, { phase }]) => [name, phase]))).toEqual(
    phases,
  );
  expect(staging.halt !== undefined).toBe(Object.values(phases).some((phase) => /Failed|RolledBack/.test(phase)));
});

it("changes nothing while it waits, and wakes at the timeout", () => {
  const turns = { a: aTurn("Upgrading") };
  const members = [{ name: "a", target: "new", ...started({ is: "unready" }) }] as RolloutMember[];
  expect(stageRollout(aRoot({ timeoutSeconds: 90 }, turns), members, { now, isSurveyed: true })).toEqual({
    turns,
    wakeAt: new Date("2030-01-01T12:00:30Z"),
  });
});

it("gives no turn of an earlier spec, of an inherited name, or without a rollout", () => {
  const turns = { a: aTurn("Upgrading"), b: aTurn("Upgrading", { generation: 1 }) };
  expect(["a", "b", "constructor"].map((name) => turnOf(aRoot({}, turns), name))).toEqual([
    turns.a,
    undefined,
    undefined,
  ]);
  expect(turnOf(aRoot(undefined, turns), "a")).toBeUndefined();
});

it.each([
  [{ maxUnavailable: "100%", timeoutSeconds: 1 }, []],
  ...[0, -1, "0%", "101%", "2", "1.5%", "10%\n"].map((maxUnavailable) => [{ maxUnavailable }, ["maxUnavailable"]]),
  ...[0, 2 ** 31 - 1].map((timeoutSeconds) => [{ timeoutSeconds }, ["timeoutSeconds"]]),
])("validates %j", (policy, fields) => {
  expect(validateRollout(policy).map((error) => /^spec\.rollout\.(\w+):/.exec(error)[1])).toEqual(fields);
});
