import { expect, it } from "vitest";
import { SERVICE_LABEL } from "../../../shared/knative/kinds.ts";
import { functionStatus, verdictOn } from "./survey.ts";

const now = Date.parse("2030-01-01T12:00:00Z");
const an = (metadata: object, fields: object = {}) => ({
  apiVersion: "v1",
  kind: "Thing",
  metadata: { name: "one", ...metadata },
  ...fields,
});
const revision = (status: object, service = "one") => an({ labels: { [SERVICE_LABEL]: service } }, { status });
const lease = (renewTime?: string) =>
  an(
    { name: "lull-one", creationTimestamp: "2030-01-01T11:59:00Z" },
    { spec: { leaseDurationSeconds: 600, renewTime } },
  );

it.each([
  { revisions: [revision({ actualReplicas: 0 }), revision({ actualReplicas: 1 })], state: "awake" },
  { revisions: [revision({ actualReplicas: 0, desiredReplicas: 1 })], state: "waking" },
  { revisions: [revision({}), revision({ actualReplicas: 1 }, "other")], state: "asleep" },
  { revisions: [], conditions: [{ type: "Ready", status: "False" }], state: "broken" },
])("tells that a function is $state", ({ revisions, conditions, state }) => {
  expect(functionStatus(an({}, { status: { conditions } }), revisions, [lease()], now).state).toBe(state);
});

it.each([
  { leases: [lease("2030-01-01T11:36:00Z")], overdue: false },
  { leases: [lease("2030-01-01T11:34:00Z")], overdue: true },
  { leases: [lease()], overdue: false },
  { leases: [], overdue: true },
])("calls a sweep overdue after two and a half are missed: %#", ({ leases, overdue }) => {
  expect(functionStatus(an({}), [], leases, now).overdue).toBe(overdue);
});

const ready = { type: "Ready", status: "True", reason: "Fine", observedGeneration: 1 };

it.each([
  { metadata: {}, conditions: [ready], verdict: { ready: "True", reason: "Fine" } },
  { metadata: { generation: 2 }, conditions: [ready], verdict: { ready: "Unknown", reason: "Pending" } },
  { metadata: {}, conditions: [ready, { type: "Reconciled", status: "False" }], verdict: { reason: "Failing" } },
  { metadata: { deletionTimestamp: "2030-01-01T11:00:00Z" }, conditions: [], verdict: { reason: "Deleting" } },
])("gives a root the reason $verdict.reason", ({ metadata, conditions, verdict }) => {
  expect(verdictOn(an({ generation: 1, ...metadata }, { status: { conditions } }))).toMatchObject(verdict);
});
