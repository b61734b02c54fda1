import { expect, it } from "vitest";
import { scheduleFor, WAKE_AT_ANNOTATION } from "./alarms.ts";
import { afterSweep } from "./catch-up.ts";

const second = (n: number) => new Date(Date.UTC(2030, 0, 1, 0, 0, n));
const metadata = {
  name: "catch-up",
  uid: "uid",
  resourceVersion: "1",
  annotations: { [WAKE_AT_ANNOTATION]: "2030-01-01T00:00:10Z" },
};
const alarm = { metadata, spec: { schedule: "10,30,50 * * * * *" } };

it("deletes the alarm after a sweep that began once it was due", () => {
  expect(afterSweep(alarm, second(10).getTime(), second(20))?.op).toBe("delete");
});

it("leaves it to ring after a sweep that ended before it was due", () => {
  expect(afterSweep(alarm, second(1).getTime(), second(5))).toBeUndefined();
});

it("has it ring again, and no later due, after a sweep that began too early", () => {
  expect(afterSweep(alarm, second(9).getTime(), second(20))?.body).toEqual({ spec: { schedule: "1,21,41 * * * * *" } });
});

it.each([
  [15, "15,35,55 * * * * *"],
  [30, "30 * * * * *"],
])("%i s ahead, it rings first on time, and as %s in case its Trigger is not ready", (lead, schedule) => {
  expect(scheduleFor(second(60 + lead), second(60), "catch-up")).toBe(schedule);
});
