import { expect, it } from "vitest";
import { finishStatus, notReady, ready } from "../kube/conditions.ts";
import { rolloutCondition, rolloutEvents } from "./rollout.ts";

const STATES = {
  updating: { isUpdating: true },
  waiting: { isUpdating: false },
  failing: { isUpdating: false, failure: "ImagePullBackOff" },
  ready: { isUpdating: false },
};

it.each([
  { states: "updating waiting ready", events: "Started Complete" },
  { states: "failing ready", events: "Started Failed Complete" },
  { states: "updating failing waiting failing ready", events: "Started Failed Complete" },
  { states: "updating ready failing ready", events: "Started Complete" },
  { states: "ready updating failing", events: "Complete Started Failed" },
  { states: "ready ready", stored: { conditions: [ready("From an earlier version")] }, events: "" },
])("records $events for $states", ({ states, stored, events }) => {
  let root = { metadata: { generation: 1 }, status: stored };
  const reasons = states.split(" ").flatMap((state) => {
    const planned = [state === "ready" ? ready("") : notReady("Progressing", "")];
    const conditions = [...planned, rolloutCondition(root, STATES[state], planned)];
    const before = root;
    root = { ...root, status: finishStatus(root, { conditions }, new Date()) };
    return rolloutEvents(before, root).map(({ reason }) => reason.replace("Rollout", ""));
  });
  expect(reasons.join(" ")).toBe(events);
});
