import { expect, it } from "vitest";
import { nextStep } from "./next-step.ts";

const NOTHING = { changed: 0, stale: 0, refused: 0, complete: true, cut: false };
const removeFinalizer = { op: "patch" };

it.each([
  { name: "nothing was written", step: "finish" },
  { name: "nothing was written, and time is up", isLate: true, step: "finish" },
  { name: "a write changed something", report: { changed: 1 }, step: "again" },
  { name: "the plan asks for more", round: { more: true }, step: "again" },
  { name: "a write was refused for the first time", report: { refused: 1, complete: false }, step: "again" },
  { name: "a write was held back, having been refused before", report: { complete: false }, step: "finish" },
  { name: "a write lost a race", report: { stale: 1, complete: false }, step: "retry" },
  { name: "one write lost a race and one won", report: { stale: 1, changed: 1, complete: false }, step: "again" },
  { name: "a write changed something, and time is up", report: { changed: 1 }, isLate: true, step: "handOff" },
  { name: "time ran out among the writes", report: { cut: true, complete: false }, isLate: true, step: "handOff" },
  { name: "the plan asks to resume", round: { resume: true }, step: "handOff" },
  {
    name: "the plan asks to resume after its writes",
    round: { resume: true },
    report: { changed: 9 },
    step: "handOff",
  },
  { name: "the clean-up is done", round: { removeFinalizer }, report: { changed: 2 }, step: "release" },
  { name: "the clean-up is done late", round: { removeFinalizer }, isLate: true, step: "release" },
  {
    name: "the clean-up lost a race",
    round: { removeFinalizer },
    report: { stale: 1, complete: false },
    step: "retry",
  },
  { name: "the clean-up stays refused", round: { removeFinalizer }, report: { complete: false }, step: "finish" },
])("gives $step when $name", ({ round, report, isLate = false, step }) => {
  expect(nextStep({ writes: [], ...round }, { ...NOTHING, ...report }, { isLate })).toBe(step);
});
