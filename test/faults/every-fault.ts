import { describeFaults } from "../../testing/faults/suite.ts";
import { useFaultCluster } from "./cluster.ts";
import { SCENARIOS } from "./scenarios/index.ts";

/* Every replay of one function's scenarios. vitest.config.ts runs this file once for each function. */

const { LULL_FAULTS_FUNCTION: name = "" } = process.env;
const cluster = useFaultCluster([name]);

for (const scenario of SCENARIOS.filter(({ fn }) => fn.name === name)) describeFaults(cluster, scenario);
