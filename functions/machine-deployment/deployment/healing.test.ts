import { conditionOf, isTerminating } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { deepFreeze } from "../../../test/support/data.ts";
import { DELETE_POLICY, MAX_UNHEALTHY, STARTUP_TIMEOUT, UNHEALTHY_AFTER } from "../api.ts";
import { aDeployment, ago, aMachine, aSet, ctx, NO_NODE, observed, TERMINATING } from "../testing/builders.ts";
import { World } from "../testing/world.ts";
import { planDeployment } from "./plan.ts";

const HEALS = { [UNHEALTHY_AFTER]: "5m", [STARTUP_TIMEOUT]: "20m" };
const sizedFor5 = (revision: number, size: number) => {
  const set = aSet(revision, size);
  const bounds = { "desired-replicas": "5", "max-replicas": "6" };
  for (const [key, value] of Object.entries(bounds))
    set.metadata.annotations[`machinedeployment.clusters.k8s.io/${key}`] = value;
  return set;
};
const set = sizedFor5(1, 5);

/** Plans a pool of five. `down` gives for how many seconds a Machine's Node has been not Ready, by the Machine's number. */
function plan({ down = {}, gone = [], changed = {}, annotations = HEALS, spec = {}, healing = undefined, count = 5 }) {
  const machines = Array.from({ length: count }, (_, i) => aMachine(set, i, ...(changed[i] ?? [])));
  const seen = observed(
    aDeployment({ replicas: 5, progressDeadlineSeconds: 86_400, ...spec }, { annotations, status: { healing } }),
    [set],
    machines,
  );
  for (const i of [...Object.keys(down), ...gone]) seen.readySince.delete(`md-1-${i}`);
  for (const [i, seconds] of Object.entries(down)) seen.unreadySince.set(`md-1-${i}`, ago(seconds));
  const planned = planDeployment(deepFreeze(seen), ctx);
  const deleted = planned.writes.filter(({ op }) => op === "delete");
  return { ...planned, deleted, reason: conditionOf(planned, "RemediationAllowed")?.reason };
}

const born = (seconds: number, status: object = NO_NODE) => [{ creationTimestamp: ago(seconds) }, status];
const goneFor = (i: number, seconds: number) => ({ goneNodes: [{ uid: `uid-md-1-${i}`, since: ago(seconds) }] });
const failing = (failures: number, last: number) => ({
  series: { since: ago(90_000), lastAt: ago(last), lastUid: "uid-earlier", failures },
});

it.each([
  { name: "writes nothing for a healthy pool" },
  { name: "replaces nothing without an annotation", down: { 1: 9000 }, annotations: {}, reason: null },
  { name: "waits for the timeout", down: { 1: 299 }, wakeIn: 1 },
  { name: "replaces a Machine whose Node is not Ready", down: { 1: 300 }, deletes: [1] },
  { name: "replaces one at a time, the longest dead first", down: { 1: 300, 3: 400 }, deletes: [3] },
  { name: "waits while another Machine terminates", down: { 1: 300 }, changed: { 5: [TERMINATING] }, count: 6 },
  { name: "does not believe a Node's clock", down: { 1: 9000 }, changed: { 1: born(100, {}) }, wakeIn: 200 },
  { name: "starts the time of a Node that is gone when it sees that", gone: [1], wakeIn: 300 },
  { name: "replaces a Machine whose Node is gone", gone: [1], healing: goneFor(1, 300), deletes: [1] },
  {
    name: "does not take a Machine whose nodeRef was removed for one that never started",
    changed: { 1: born(9000, { ...NO_NODE, versions: {} }) },
    wakeIn: 300,
  },
  { name: "waits for a Machine to start", changed: { 1: born(1199) }, wakeIn: 1 },
  { name: "replaces a Machine that does not start", changed: { 1: born(1200) }, deletes: [1] },
  { name: "needs the startup timeout for that", changed: { 1: born(9000) }, annotations: { [UNHEALTHY_AFTER]: "5m" } },
  { name: "needs the other timeout for a dead Node", down: { 1: 9000 }, annotations: { [STARTUP_TIMEOUT]: "20m" } },
  { name: "replaces none of too many", down: { 1: 900, 2: 900, 3: 1 }, reason: "TooManyUnhealthy" },
  { name: "counts missing Machines", down: { 1: 900, 2: 900 }, count: 4, reason: "TooManyUnhealthy" },
  {
    name: "takes a number as the limit",
    down: { 1: 900, 2: 800, 3: 700 },
    annotations: { ...HEALS, [MAX_UNHEALTHY]: "3" },
    deletes: [1],
  },
  { name: "always allows one", down: { 1: 900 }, annotations: { ...HEALS, [MAX_UNHEALTHY]: "0%" }, deletes: [1] },
  {
    name: "gives the whole timeout again after an outage",
    down: { 1: 900 },
    healing: { isOverLimit: true },
    wakeIn: 300,
  },
  { name: "replaces what stays dead after that", down: { 1: 900 }, healing: { resumedAt: ago(300) }, deletes: [1] },
  { name: "leaves a paused pool alone", down: { 1: 900 }, spec: { paused: true }, reason: "DeploymentPaused" },
  { name: "backs off", changed: { 1: born(1200) }, healing: failing(2, 1200), reason: "BackingOff", wakeIn: 3600 },
  { name: "backs off for 6 h at most", changed: { 1: born(21_600) }, healing: failing(5000, 21_600), deletes: [1] },
  {
    name: "does not back off for a Machine that is no replacement",
    down: { 1: 300 },
    changed: { 1: born(99_000, {}) },
    healing: failing(2, 10),
    deletes: [1],
  },
])("$name", ({ deletes = [], reason = "RemediationAllowed", wakeIn, ...world }) => {
  const planned = plan(world);

  expect(planned.deleted.map(({ at }) => at.name)).toEqual(deletes.map((i) => `md-1-${i}`));
  expect(planned.status.claim?.delete ?? []).toHaveLength(deletes.length);
  expect(planned.reason ?? null).toBe(reason);
  if (wakeIn) expect(planned.wakeAt).toEqual(new Date(ago(-wakeIn)));
});

it("gives each delete its reason", () => {
  const reasons = [{ down: { 1: 300 } }, { gone: [1], healing: goneFor(1, 300) }, { changed: { 1: born(1200) } }].map(
    (world) => plan(world).deleted[0].reason,
  );
  expect(reasons).toEqual([
    "its Node md-1-1 has been not Ready for longer than the 5m of lull.dev/unhealthy-after",
    "its Node has been gone for longer than the 5m of lull.dev/unhealthy-after",
    "this Machine has had no Node for longer than the 20m of lull.dev/startup-timeout",
  ]);
});

it("stays awake for Nodes only if their readiness can decide something", () => {
  const awaits = (world) =>
    plan({ ...world, spec: { progressDeadlineSeconds: 0, ...world.spec } }).status.awaitingNodes;
  expect(awaits({})).toBe(true);
  expect(awaits({ annotations: { [STARTUP_TIMEOUT]: "20m" } })).toBe(false);
  expect(awaits({ spec: { paused: true } })).toBe(false);
});

it.each([
  [UNHEALTHY_AFTER, "5 minutes", '"5 minutes" is not a duration such as 15s or 10m, so no Machine is replaced'],
  [UNHEALTHY_AFTER, "5", '"5" is not a duration'],
  [STARTUP_TIMEOUT, "0s", '"0s" is not 1s or more'],
  [MAX_UNHEALTHY, "101%", '"101%" is not a number, or a percent up to 100%'],
  [MAX_UNHEALTHY, "", '"" is not a number'],
])("reports %s: %j, replaces nothing, and still scales", (key, value, says) => {
  const planned = plan({ down: { 1: 9000 }, count: 4, annotations: { ...HEALS, [key]: value } });

  expect(planned.writes.map(({ op }) => op)).toEqual(["create"]);
  expect(conditionOf(planned, "InvalidAnnotation").message).toContain(`${key}: ${says}`);
});

describe("the delete policy as an annotation", () => {
  const changed = { 0: born(50, {}), 2: born(9000, {}) };
  const shrink = (policy: string, rollingUpdate = {}) =>
    plan({ changed, annotations: { [DELETE_POLICY]: policy }, spec: { replicas: 4, strategy: { rollingUpdate } } });

  it.each([
    ["Oldest", {}, "md-1-2"],
    ["Newest", {}, "md-1-0"],
    ["Newest", { deletePolicy: "Oldest" }, "md-1-2"],
  ])("%s beside %j deletes %s", (policy, field, name) => {
    expect(shrink(policy, field).deleted).toMatchObject([{ at: { name } }]);
  });

  it("is reported and ignored if it is unknown", () => {
    expect(conditionOf(shrink("oldest"), "InvalidAnnotation").message).toContain("so it is ignored");
    expect(shrink("oldest").deleted).toHaveLength(1);
  });
});

it("doubles the wait while replacements do not start, and forgets that after an hour at rest", async () => {
  const world = new World({ replicas: 3 }, { [UNHEALTHY_AFTER]: "5m" });
  await world.settle();
  world.fail(world.live[0]);
  const start = world.now.getTime();
  const minutes = [];
  for (let minute = 0; minute < 90; minute++) {
    for (const machine of world.machines.filter(isTerminating)) world.forget(machine);
    await world.reconcile();
    if (world.deleted.length > minutes.length) minutes.push((world.now.getTime() - start) / 60_000);
    world.wait(60);
  }
  expect(minutes).toEqual([5, 10, 20, 40, 80]);

  await world.settle();
  world.wait(3600);
  await world.reconcile();
  expect(world.root.status.healing).toBeUndefined();
  expect(world.violations).toEqual([]);
});

it("replaces one of two dead Machines wherever two passes stall, also if that one recovers", async () => {
  const before = new World({ replicas: 5 }, HEALS);
  await before.settle();
  const [first, second] = before.live;
  before.fail(first);
  before.wait(1);
  before.fail(second);
  before.wait(300);

  for (const recovers of [false, true]) {
    for (let i = 1; i <= 10; i++) {
      for (let j = 1; j <= 10; j++) {
        const world = before.copy();
        const [a, b] = [world.pass(), world.pass()];
        await a.advance(i);
        if (recovers) world.boot(first);
        await b.advance(j);
        await a.advance();
        await b.advance();
        await world.reconcile();
        expect({ recovers, i, j, deleted: world.deleted.length }).toEqual({ recovers, i, j, deleted: 1 });
      }
    }
  }
});
