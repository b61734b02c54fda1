import { Cron } from "croner";
import fc from "fast-check";
import { expect, it } from "vitest";
import { isDnsLabel } from "../kube/names.ts";
import { alarmNameOf, dueAt, ringTime, scheduleFor, WAKE_AT_ANNOTATION } from "./alarms.ts";

const now = new Date("2030-12-31T23:58:10.400Z");
const after = (ms: number) => new Date(now.getTime() + ms);

it.each([
  { name: "a time that has passed", ms: -5000, schedule: "12 * * * * *" },
  { name: "a fraction of a second", ms: 15_000, schedule: "26 * * * * *" },
  { name: "just under a minute ahead", ms: 59_600, schedule: "10 * * * * *" },
  { name: "just over a minute ahead", ms: 59_601, schedule: "11 59 23 31 12 *" },
  { name: "a time next year", ms: 109_600, schedule: "0 0 0 1 1 *" },
])("schedules $name", ({ ms, schedule }) => {
  expect(scheduleFor(ringTime(after(ms), now), now)).toBe(schedule);
});

it("first rings at the time asked for, never early and at most two seconds late", () => {
  const ahead = fc.oneof(fc.integer({ min: 0, max: 120_000 }), fc.integer({ min: 0, max: 360 * 86_400_000 }));
  const property = fc.property(fc.integer({ min: 0, max: 2e11 }).map(after), ahead, (from, ms) => {
    const wakeAt = new Date(from.getTime() + ms);
    const rings = new Cron(scheduleFor(ringTime(wakeAt, from), from), { utcOffset: 0 }).nextRun(from);
    const late = Number(rings) - wakeAt.getTime();
    expect(late).toBeGreaterThanOrEqual(0);
    expect(late).toBeLessThan(2000);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it("gives each root an alarm of its own, under a short name", () => {
  const name = "x".repeat(253);
  const keys = [
    { kind: "A", name },
    { kind: "B", name },
    { kind: "A", namespace: "a", name },
  ];
  const names = keys.map((key) => alarmNameOf("machine-deployment", key));

  expect(new Set(names.filter(isDnsLabel)).size).toBe(3);
});

it.each([
  [{ [WAKE_AT_ANNOTATION]: "2030-01-01T00:00:00Z" }, Date.UTC(2030, 0)],
  [{ [WAKE_AT_ANNOTATION]: "soon" }, 0],
  [undefined, 0],
])("takes an alarm marked %j to be due at %i", (annotations, due) => {
  expect(dueAt({ metadata: { name: "a", annotations } })).toBe(due);
});
