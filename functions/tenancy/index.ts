import { defineFunction, defineRoot } from "lull";
import { Group, Namespace, ServiceAccount } from "lull/kinds";
import { PROTECTED_NAMESPACES } from "lull/schema";
import { APPLIER, Controller } from "./api.ts";
import { applierGroups, STRICT_APPLIER, STRICT_GROUPS } from "./applier.ts";
import { CHART_HOME } from "./helm/charts.ts";
import { observe } from "./observe.ts";
import { finalize, invalidStatus, plan } from "./plan.ts";
import { preview } from "./preview/index.ts";
import { warnings } from "./references.ts";
import { OLD_MANAGER } from "./release/annotations.ts";
import { DOWNLOAD_HOSTS, REPOSITORIES } from "./repository/allow-list.ts";
import { validateSpec, validateWhole } from "./validate.ts";
import { watches } from "./watches.ts";

const controller = defineRoot({
  kind: Controller,
  watches,
  // A pass reports any other error on the release that has it, and goes on with the rest.
  validate: validateWhole,
  invalid: { reason: "Invalid", status: invalidStatus },
  admission: { validate: validateSpec, failOpen: true, warnings, rbac: [{ kind: Namespace, verbs: ["get"] }] },
  conditions: ["ResolvedRefs"],
  waits: ["WorkloadsNotReady"],
  observe,
  plan,
  finalizer: { name: "lull.dev/tenancy", plan: finalize },
  // The plan reports a refused write on its release.
  refused: () => undefined,
  preview,
  canary: { tenancies: [] },
});

export const tenancy = defineFunction({
  name: "tenancy",
  roots: [controller],
  // Every other request impersonates the Controller's applier.
  rbac: [
    { kind: ServiceAccount, verbs: ["get", "impersonate"], names: [APPLIER] },
    { kind: Namespace, verbs: ["get"] },
  ],
  settings: [CHART_HOME, REPOSITORIES, DOWNLOAD_HOSTS, PROTECTED_NAMESPACES],
  features: [{ setting: STRICT_APPLIER, rbac: [{ kind: Group, verbs: ["impersonate"], names: STRICT_GROUPS }] }],
  impersonatedGroups: applierGroups,
  // This covers the function's own peak and all that helm may use.
  memory: "512Mi",
  replaces: { name: OLD_MANAGER, programs: new RegExp(`^${OLD_MANAGER}$`), stop: "scale its Deployment to 0" },
});
