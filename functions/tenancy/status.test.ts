import fc from "fast-check";
import { DaemonSet, Deployment, StatefulSet } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { hasUpstream, upstreamJson } from "../../test/support/data.ts";
import { idOf } from "./spec.ts";
import { fitted, readyCondition } from "./status.ts";
import { planTenancy } from "./tenancies/plan.ts";
import { anItem, applied, appliedRecord, aRelease, aRoot } from "./testing/builders.ts";
import { phaseOf, readyText } from "./workloads.ts";

const entry = (state: string, ready = false, more = {}) => ({
  namespace: state.toLowerCase(),
  ready,
  chartMessages: [{ chartName: "web", settingMap: {}, state }],
  replicationControllerStatus: [],
  podStatus: [],
  ...more,
});

function entryOf(releases) {
  const wanted = releases.some((release) => release.wanted);
  const tenancy = { root: aRoot(), task: { namespace: "dev" }, errors: [], namespace: { metadata: {} }, results: [] };
  return planTenancy({ ...tenancy, wanted, releases }).entry;
}

describe.skipIf(!hasUpstream)("the vectors", () => {
  const vectors = hasUpstream && upstreamJson("tenancy/vectors/status.json");

  it("hold for a workload's ready", () => {
    expect(vectors.ready.map((each) => readyText({ apiVersion: "apps/v1", ...each }))).toEqual(
      vectors.ready.map(({ ready }) => ready),
    );
  });

  it("hold for a pod's phase", () => {
    expect(vectors.phase.map(phaseOf)).toEqual(vectors.phase.map(({ phase }) => phase));
  });

  it("hold for removed charts", () => {
    for (const { before, removed, after } of vectors.charts) {
      const releases = before.dev.map((label) =>
        removed.dev.includes(label)
          ? aRelease(undefined, [], { id: idOf("dev", label), wanted: undefined })
          : aRelease(appliedRecord([]), [], { id: idOf("dev", label) }),
      );
      const entry = entryOf(releases);
      expect(entry?.chartMessages.map(({ chartName }) => chartName)).toEqual(after.dev);
    }
  });
});

it.each([
  ["Deployment", { replicas: 2, updatedReplicas: 2, availableReplicas: 2 }, true],
  ["Deployment", { replicas: 2, updatedReplicas: 2, availableReplicas: 2, observedGeneration: 1 }, false],
  ["Deployment", { replicas: 3, updatedReplicas: 2, availableReplicas: 3 }, false],
  ["StatefulSet", { updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 }, true],
  ["StatefulSet", { updatedReplicas: 2, readyReplicas: 1, availableReplicas: 1 }, false],
  ["StatefulSet", { updatedReplicas: 1, readyReplicas: 2, availableReplicas: 2 }, false],
  ["DaemonSet", { desiredNumberScheduled: 0 }, true],
  ["DaemonSet", { desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 3 }, true],
  ["DaemonSet", { desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 2 }, false],
  ["DaemonSet", { desiredNumberScheduled: 3, updatedNumberScheduled: 0, numberAvailable: 3 }, false],
])("a tenancy whose %s has %j is ready: %s", (kind, status, ready) => {
  const item = anItem("app", { Deployment, StatefulSet, DaemonSet }[kind], {}, { spec: { replicas: 2 } });
  const live = applied(item, { metadata: { generation: 2 }, status: { observedGeneration: 2, ...status } });

  expect(entryOf([aRelease(appliedRecord([item]), [live])])).toMatchObject({
    ready,
    chartMessages: [{ state: "Applied" }],
  });
});

it.each([
  [[], true, "Ready"],
  [[entry("Applied", true)], true, "Ready"],
  [[entry("Applied", true)], false, "Progressing"],
  [[entry("Applied")], true, "WorkloadsNotReady"],
  [[entry("Applied"), entry("Removing")], true, "Progressing"],
  [[entry("Progressing"), entry("Conflict"), entry("Invalid")], true, "Conflict"],
])("gives Ready its reason (%#)", (entries, isSynced, reason) => {
  expect(readyCondition(entries, [], isSynced).reason).toBe(reason);
});

it.each([
  [[entry("Conflict")], undefined, "see web in conflict"],
  [[entry("Conflict"), entry("Invalid")], true, "see web in invalid"],
  [[entry("Applied", false, { state: "Invalid", message: "is protected" })], true, "in applied, is protected"],
  [
    [entry("Applied", false, { message: "slow" }), entry("Applied", false, { message: "quota", workloadFailed: true })],
    undefined,
    "in applied, quota",
  ],
])("says why it is not Ready, and whether only the spec can help (%#)", (entries, stalled, text) => {
  const condition = readyCondition(entries, [], true);

  expect([condition.stalled, condition.message]).toEqual([stalled, expect.stringContaining(text)]);
});

it("drops Running pods first, then other pods, workloads and settings, and fits its share", () => {
  const counts = fc.record({
    running: fc.nat(60),
    failing: fc.nat(60),
    workloads: fc.nat(30),
    setting: fc.nat(3000),
    tenancies: fc.integer({ min: 100, max: 500 }),
  });
  const many = (length: number, make: (i: number) => object) => Array.from({ length }, (_, i) => make(i));
  fc.assert(
    fc.property(counts, ({ running, failing, workloads, setting, tenancies }) => {
      const whole = entry("Applied", false, {
        truncated: false,
        podStatus: many(running + failing, (i) => ({ podName: `pod-${i}`, phase: i < running ? "Running" : "Error" })),
        replicationControllerStatus: many(workloads, (i) => ({
          replicationControllerName: `workload-${i}`,
          ready: "0/1",
        })),
        chartMessages: [{ chartName: "web", settingMap: { a: "é".repeat(setting) }, errorMessage: "x".repeat(512) }],
      });
      const [cut] = fitted([whole], tenancies);
      const phases = cut.podStatus.map(({ phase }) => phase);

      expect(Buffer.byteLength(JSON.stringify(cut)) * tenancies).toBeLessThan(512 * 1024);
      expect(fitted([cut], tenancies)).toEqual([cut]);
      if (!cut.truncated) expect(cut).toEqual(whole);
      if (phases.includes("Running")) expect(phases.filter((phase) => phase === "Error")).toHaveLength(failing);
      if (phases.length > 0) expect(cut.replicationControllerStatus).toHaveLength(workloads);
      if (cut.replicationControllerStatus.length > 0) expect(cut.chartMessages).toEqual(whole.chartMessages);
    }),
    { seed: 1 },
  );
});
