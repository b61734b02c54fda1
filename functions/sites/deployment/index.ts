import { Deployment, defineRoot } from "../../../shared/index.ts";
import { EDeployment, RESOLVED_REFS } from "./api.ts";
import { observe } from "./observe.ts";
import { AVAILABLE, plan } from "./plan.ts";
import { validate, validateImages } from "./validate.ts";
import { watches } from "./watches.ts";

export const deploymentRoot = defineRoot({
  kind: EDeployment,
  owns: [Deployment],
  watches,
  validate,
  admission: { allowsStoredErrors: true, validate: (root) => [...validate(root), ...validateImages(root)] },
  observe,
  plan,
  refused: () => undefined,
  conditions: [AVAILABLE, RESOLVED_REFS],
  canary: { selector: { matchLabels: { app: "lull-canary" } }, template: {} },
});
