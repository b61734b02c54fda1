import { withHooks } from "../../testing/use-cluster.ts";
import { type ClusterOptions, TestCluster } from "./cluster.ts";

/** One cluster for the file or the `describe` that calls this. */
export const useCluster = (options: ClusterOptions) => withHooks(new TestCluster(options));
