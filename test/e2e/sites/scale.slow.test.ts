import { useCluster } from "../../support/use-cluster.ts";
import { itSurvivesACrash } from "./large-unit.ts";
import { SITES } from "./objects.ts";

itSurvivesACrash(useCluster(SITES), 1200);
