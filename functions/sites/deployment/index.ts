import { defineRoot } from "lull";
import { Deployment } from "lull/kinds";
import { RESOLVED_REFS } from "../references.ts";
import { admission } from "./admission.ts";
import { EDeployment } from "./api.ts";
import { AVAILABLE, SITES_OFFLINE } from "./conditions.ts";
import { observe } from "./observe.ts";
import { plan } from "./plan.ts";
import { validate } from "./validate.ts";
import { watches } from "./watches.ts";

export const deploymentRoot = defineRoot({
  kind: EDeployment,
  owns: [Deployment],
  watches,
  validate,
  admission,
  observe,
  plan,
  refused: () => undefined,
  conditions: [AVAILABLE, RESOLVED_REFS],
  waits: [SITES_OFFLINE],
  canary: { selector: { matchLabels: { app: "lull-canary" } }, template: {} },
});
