import { FUNCTION } from "../../support/bundles.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { itRunsOneBundleAmong } from "./many-bundles.ts";

itRunsOneBundleAmong(useCluster({ functions: FUNCTION }), 500);
