import { describe, expect, it } from "vitest";
import { deepFreeze } from "../../test/support/data.ts";
import {
  type Condition,
  condition,
  conditionsOf,
  finishStatus,
  isPaused,
  notReady,
  PAUSED_KEY,
  ready,
  stableMessage,
  withCondition,
} from "./conditions.ts";

const [THEN, NOW] = ["2030-01-01T09:00:00Z", "2030-01-01T12:00:00Z"];
const now = new Date("2030-01-01T12:00:00.750Z");
const stored = (each: Condition) => ({ observedGeneration: 2, lastTransitionTime: THEN, ...each });
const anObject = (conditions: Condition[], status = {}) =>
  deepFreeze({
    apiVersion: "v1",
    kind: "A",
    metadata: { name: "a", generation: 2 },
    status: { ...status, conditions },
  });

describe("finishStatus", () => {
  const refused = stored(notReady("Refused", "try 1"));

  it.each([
    { name: "stamps a new condition", old: [], planned: ready("Up"), time: NOW, message: "Up" },
    { name: "moves the time when the value flips", old: [refused], planned: ready("Up"), time: NOW, message: "Up" },
    { name: "keeps the time for a new reason", old: [refused], planned: notReady("Slow", "Wait"), message: "Wait" },
    {
      name: "keeps a quoted message",
      old: [refused],
      planned: stableMessage(notReady("Refused", "try 2")),
      message: "try 1",
    },
    {
      name: "replaces a quoted message with its reason",
      old: [refused],
      planned: stableMessage(notReady("Denied", "try 2")),
      message: "try 2",
    },
    {
      name: "replaces a quoted message of an earlier generation",
      old: [{ ...refused, observedGeneration: 1 }],
      planned: stableMessage(notReady("Refused", "try 2")),
      message: "try 2",
    },
    {
      name: "cuts a long message between characters",
      old: [refused],
      planned: notReady("Refused", "é".repeat(2000)),
      message: `${"é".repeat(1022)}...`,
    },
  ])("$name", ({ old, planned, time = THEN, message }) => {
    const { type, status, reason } = planned;

    expect(finishStatus(anObject(old), { conditions: [planned] }, now)).toEqual({
      observedGeneration: 2,
      conditions: [{ type, status, reason, message, observedGeneration: 2, lastTransitionTime: time }],
    });
  });

  it("drops its own conditions that are not planned, and keeps other writers' in order", () => {
    const old = ["Zoned", "Paused", "Reconciled", "Mine", "Audited"].map((type) => stored({ type, status: "True" }));
    const { conditions } = finishStatus(anObject(old), { conditions: [ready("Up")] }, now, ["Mine"]);

    expect(conditions).toEqual([old[4], expect.objectContaining({ type: "Ready" }), old[0]]);
  });

  it.each([1, undefined])("lets a plan say that it observed generation %s", (observedGeneration) => {
    expect(finishStatus(anObject([]), { observedGeneration, conditions: [] }, now)).toEqual({
      observedGeneration,
      conditions: [],
    });
  });
});

it("sets one condition and leaves all else", () => {
  const [up, paused] = [stored(ready("Up")), condition("Paused", true, "Paused", "Resting")];

  expect(withCondition(anObject([up], { count: 3, observedGeneration: 1 }), paused, now)).toEqual({
    count: 3,
    observedGeneration: 1,
    conditions: [{ ...stored(paused), lastTransitionTime: NOW }, up],
  });
});

it.each([undefined, null, "text", { conditions: null }])("finds no conditions in the status %j", (status) => {
  expect(conditionsOf({ ...anObject([]), status })).toEqual([]);
});

it.each([
  [{ annotations: { [PAUSED_KEY]: "true" } }, true],
  [{ labels: { [PAUSED_KEY]: "true" } }, true],
  [{ annotations: { [PAUSED_KEY]: "false" } }, false],
  [{}, false],
])("takes %j for paused: %s", (metadata, paused) => {
  expect(isPaused({ ...anObject([]), metadata: { name: "a", ...metadata } })).toBe(paused);
});
