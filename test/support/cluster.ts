import { functionsIn } from "../../cli/registry.ts";
import * as testing from "../../testing/cluster.ts";

export interface ClusterOptions extends Omit<testing.ClusterOptions, "functions"> {
  /** As `--functions`. */
  functions: string;
}

/** A cluster that runs some of lull's own functions. */
export class TestCluster extends testing.TestCluster {
  constructor({ functions, settings, ...options }: ClusterOptions) {
    super({ ...options, functions: functionsIn(functions), settings: { LULL_TENANT_GRACE: "0s", ...settings } });
  }
}
