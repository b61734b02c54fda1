import { expect, it } from "vitest";
import { MachineDeployment } from "../../../functions/machine-deployment/api.ts";
import { progressOf } from "./progress.ts";

const is = (type: string, status: string, reason: string, observedGeneration = 2) => ({
  type,
  status,
  reason,
  message: reason,
  observedGeneration,
});
const waiting = is("Ready", "False", "Progressing");

it.each([
  { conditions: [is("Ready", "True", "Ready")], state: "complete", message: "Ready" },
  { conditions: [is("Ready", "True", "Ready", 1)], state: "waiting", message: "lull has not seen its present spec" },
  { conditions: [waiting, is("RolledOut", "True", "RolloutComplete")], state: "waiting", message: "Progressing" },
  { conditions: [waiting], spec: { paused: true }, state: "waiting", message: "It is paused. Progressing" },
  { conditions: [waiting], kind: "Other", spec: { paused: true }, state: "waiting", message: "Progressing" },
  { conditions: [waiting, is("RolledOut", "False", "RolloutFailed")], state: "failed", message: "RolloutFailed" },
  { conditions: [waiting, is("RolledOut", "False", "RolloutFailed", 1)], state: "waiting", message: "Progressing" },
  { conditions: [is("Ready", "False", "RolloutHalted")], state: "failed", message: "RolloutHalted" },
  { conditions: [is("Ready", "False", "Invalid"), is("Stalled", "True", "x")], state: "failed", message: "Invalid" },
  { conditions: [waiting, is("Progressing", "False", "Late")], state: "failed", message: "Late" },
  {
    conditions: [is("Ready", "False", "SitesOffline"), is("RolledOut", "True", "RolloutComplete")],
    state: "complete",
    message: "SitesOffline",
  },
  {
    conditions: [is("Ready", "False", "SitesOffline"), is("RolledOut", "False", "RolloutStarted")],
    state: "waiting",
    message: "SitesOffline",
  },
])("is $state with $message (%#)", ({ conditions, spec, kind = "MachineDeployment", ...expected }) => {
  const root = { apiVersion: MachineDeployment.apiVersion, kind, metadata: { generation: 2 }, spec };
  expect(progressOf({ ...root, status: { conditions } })).toEqual(expected);
});
