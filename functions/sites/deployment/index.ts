import { Deployment, defineRoot } from "../../../shared/index.ts";
import { nodeInterest } from "../node/view.ts";
import { EDeployment, modeOf, RESOLVED_REFS } from "./api.ts";
import { observe } from "./observe.ts";
import { AVAILABLE, plan } from "./plan.ts";

export const deploymentRoot = defineRoot({
  kind: EDeployment,
  interest: (root, read) => [
    { kind: Deployment, namespace: root.metadata.namespace },
    ...(modeOf(root) === "Node" ? nodeInterest(read) : []),
  ],
  observe,
  plan,
  conditions: [AVAILABLE, RESOLVED_REFS],
});
