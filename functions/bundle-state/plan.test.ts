import fc from "fast-check";
import { ConfigMap, type Obj, Pod, Secret } from "lull/kinds";
import { Settings } from "lull/schema";
import { describe, expect, it } from "vitest";
import { finishStatus } from "../../shared/kube/conditions.ts";
import { planRound } from "../../shared/reconcile/round.ts";
import { deepFreeze } from "../../test/support/data.ts";
import { READINESS_ANNOTATION } from "./api.ts";
import { bundleState } from "./index.ts";
import { ALL_KINDS, MEMBER_KINDS } from "./kinds.ts";
import { plan } from "./plan.ts";
import { MAX_STATUS_BYTES, storedBytes } from "./size.ts";
import { aBundle, aConfigMap, anObject, aPod, RUNNING, SHOP } from "./testing/builders.ts";
import { observing } from "./testing/observing.ts";

const now = new Date("2030-01-01T12:00:00Z");
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** The status as it would be stored. */
function statusFor(...given: Parameters<typeof observing>) {
  const observed = deepFreeze(observing(...given));
  const { writes, status, ...rest } = plan(observed, { now });
  expect({ writes, ...rest }).toEqual({ writes: [] });
  return JSON.parse(JSON.stringify(finishStatus(observed.root, status, now)));
}

it.each([
  { members: [], ready: false, readyCount: 0, reason: "NoMembers" },
  { members: [aConfigMap("a"), aPod("b")], ready: false, readyCount: 1, reason: "MembersNotReady" },
  { members: [aConfigMap("a"), { ...aPod("b"), status: RUNNING }], ready: true, readyCount: 2, reason: "AllReady" },
])("says $reason with $readyCount members ready", ({ members, ready, readyCount, reason }) => {
  const message = `${readyCount} of ${members.length} members are ready`;

  expect(statusFor(members)).toMatchObject({
    ready,
    readyCount,
    resourceCount: members.length,
    truncated: false,
    observedGeneration: 1,
    conditions: [{ type: "Ready", status: ready ? "True" : "False", reason, message }],
  });
});

it("keeps nothing of the stored status under an invalid selector", async () => {
  const root = { ...aBundle("shop", { matchLabels: { app: "a,b" } }), status: statusFor([aConfigMap("a")]) };

  const { status } = await planRound(bundleState.roots[0], root, {
    now: () => now,
    results: [],
    settings: new Settings({}),
  });

  expect(status).toMatchObject({
    ...Object.fromEntries(MEMBER_KINDS.map(({ array }) => [array, []])),
    ready: false,
    resourceCount: 0,
    conditions: [
      { type: "Ready", reason: "InvalidSelector", message: 'spec.selector.matchLabels: "a,b" is not a label value' },
      { type: "Stalled", status: "True" },
    ],
  });
});

describe("an entry", () => {
  const noisy = { resourceVersion: "7", managedFields: [{}], uid: "u" };

  it("has the whole status, the metadata that matters, and no spec", () => {
    const status = { ...RUNNING, futureField: { probed: null } };
    const pod = { ...aPod("web", { ...noisy, annotations: { team: "a", [LAST_APPLIED]: "{}" } }), status };

    expect(statusFor([pod]).podStatuses).toEqual([
      {
        apiVersion: "v1",
        kind: "Pod",
        metadata: { name: "web", uid: "u", labels: SHOP, annotations: { team: "a" } },
        status,
      },
    ]);
  });

  it.each([
    ["kapp.k14s.io/original", "hidden"],
    ["objectset.rio.cattle.io/applied", "hidden"],
    ["banzaicloud.com/last-applied", "hidden"],
    ["lull.dev/last-ready-template", "hidden"],
    ["example.com/json", '{"env":[{"value":"hidden"}]}'],
    ["example.com/yaml", "spec:\n  password: hidden"],
    ["example.com/encoded", "hidden".repeat(43)],
  ])("has no copy of a spec from the annotation %s", (key, value) => {
    const kept = { team: "a", "k8s.v1.cni.cncf.io/network-status": "n".repeat(900) };
    const [entry] = statusFor([aPod("web", { annotations: { ...kept, [key]: value } })]).podStatuses;
    expect(entry.metadata.annotations).toEqual(kept);
  });

  it.each([Secret, ConfigMap])("of a $kind has no annotation and no data, and neither has the observation", (kind) => {
    const annotations = { [LAST_APPLIED]: "hidden", copy: "hidden", [READINESS_ANNOTATION]: "hidden" };
    const member = anObject<Obj>(kind, "db", { data: { key: "hidden" } }, { ...noisy, annotations });
    const ignored = anObject<Obj>(kind, "ignored", {}, { annotations: { [READINESS_ANNOTATION]: "ignore" } });
    const { secretStatuses, configMapStatuses } = statusFor([member, ignored]);

    expect(JSON.stringify(observing([member]))).not.toContain("hidden");
    expect([...secretStatuses, ...configMapStatuses]).toEqual([
      { apiVersion: "v1", kind: kind.kind, metadata: { name: "db", uid: "u", labels: SHOP } },
      { apiVersion: "v1", kind: kind.kind, metadata: { name: "ignored", labels: SHOP } },
    ]);
  });
});

describe("notReady", () => {
  it("holds the first 50 by kind, then name, and the counts cover all", () => {
    const pods = Array.from({ length: 60 }, (_, i) => aPod(`pod-${159 - i}`));
    const status = statusFor([...pods, aConfigMap("zebra", { deletionTimestamp: now.toISOString() })]);

    expect(status).toMatchObject({ resourceCount: 61, readyCount: 0 });
    expect(status.notReady.map(({ name }) => name)).toEqual([
      "zebra",
      ...Array.from({ length: 49 }, (_, i) => `pod-${100 + i}`),
    ]);
  });

  it("cuts a long message", () => {
    const pod = anObject(Pod, "web", { status: { phase: "Failed", message: "x".repeat(1000) } });

    expect(statusFor([pod]).notReady[0].message).toBe(`${"x".repeat(253)}...`);
  });
});

describe("size", () => {
  const noted = (note: string) => [{ ...aPod("web"), status: { note } }, aConfigMap("page")];
  const room = MAX_STATUS_BYTES - storedBytes(statusFor(noted("")));

  it.each([
    ["a", 1],
    ["é", 2],
    ['"', 2],
    ["😀", 4],
    ...["<", ">", "&", "\u2028", "\u2029"].map((character) => [character, 6]),
  ])("counts %j as %i bytes", (character, bytes) => {
    expect(storedBytes(character) - storedBytes("")).toBe(bytes);
  });

  it("keeps whole entries at exactly the limit", () => {
    const status = statusFor(noted("x".repeat(room)));

    expect([status.truncated, JSON.stringify(status).length]).toEqual([false, 1_048_576]);
  });

  it("makes every entry a stub one byte past it", () => {
    const status = statusFor(noted("x".repeat(room + 1)));

    expect(status).toMatchObject({ truncated: true, resourceCount: 2, readyCount: 1, notReady: [{ name: "web" }] });
    expect([...status.podStatuses, ...status.configMapStatuses]).toEqual([
      { apiVersion: "v1", kind: "Pod", metadata: { name: "web" } },
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "page" } },
    ]);
  });

  it("drops no more stubs than it must, from the end of the longest array", () => {
    const names = (count: number) => Array.from({ length: count }, (_, i) => String(10_000 + i).padEnd(250, "x"));
    const status = statusFor([...names(4000).map((name) => aPod(name)), ...names(500).map((name) => aConfigMap(name))]);
    const spare = MAX_STATUS_BYTES - storedBytes(status);

    expect(status).toMatchObject({ truncated: true, resourceCount: 4500, readyCount: 500 });
    expect(status.configMapStatuses).toHaveLength(500);
    expect(status.podStatuses.map(({ metadata }) => metadata.name)).toEqual(names(status.podStatuses.length));
    expect(spare).toBeGreaterThanOrEqual(0);
    expect(spare).toBeLessThanOrEqual(storedBytes(status.podStatuses[0]));
  });
});

describe("for any members", () => {
  const member = fc
    .record({
      kind: fc.constantFrom(...ALL_KINDS),
      name: fc.stringMatching(/^[a-c][-.0-9a]{0,3}$/),
      status: fc.constantFrom(undefined, {}, RUNNING, { phase: "Failed" }, { loadBalancer: { ingress: [{}] } }),
      deletionTimestamp: fc.constantFrom(undefined, now.toISOString()),
      mark: fc.constantFrom("ignore", "no"),
    })
    .map(({ kind, name, status, deletionTimestamp, mark }) =>
      anObject(kind, name, { status }, { deletionTimestamp, annotations: { [READINESS_ANNOTATION]: mark } }),
    );
  const members = fc.uniqueArray(member, {
    selector: ({ kind, metadata }) => `${kind}/${metadata.name}`,
    size: "medium",
    maxLength: 40,
  });

  it("lists each once, in order, and the counts add up", () => {
    const property = fc.property(members, (given) => {
      const status = statusFor(given);
      for (const { array, kind } of MEMBER_KINDS) {
        const names = given.filter((each) => each.kind === kind.kind).map(({ metadata }) => metadata.name);
        expect(status[array].map(({ metadata }) => metadata.name)).toEqual(names.sort());
      }
      expect(status.readyCount + status.notReady.length).toBe(given.length);
      expect(status.ready).toBe(given.length > 0 && status.readyCount === given.length);
    });
    fc.assert(property, { seed: 1 });
  });

  it("plans the stored status again, whatever the order of the lists", () => {
    const property = fc.property(members, (given) => {
      const root = { ...observing([]).root, status: statusFor(given) };
      expect(statusFor(given.toReversed(), root)).toEqual(root.status);
    });
    fc.assert(property, { seed: 1 });
  });
});
