import { faultOptions } from "../../testing/faults/suite.ts";
import { useCluster } from "../support/use-cluster.ts";

export const useFaultCluster = (functions: string[]) =>
  useCluster({ ...faultOptions({ LULL_POD_CIDRS: "10.244.0.0/16" }), functions: functions.join(",") });
