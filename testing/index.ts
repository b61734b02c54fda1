/* `lull/testing`: a table runner, a real control plane and the fault harness, for vitest. */

export type { Scenario, Step } from "./faults/scenario.ts";
export { testFaults } from "./faults/suite.ts";
export type { Cluster } from "./handles.ts";
export { type PlanRow, stored, testPlan } from "./plan-table.ts";
export { type UseClusterOptions, useCluster } from "./use-cluster.ts";
