import { defineFunction, defineRoot, Namespace, PROTECTED_NAMESPACES, ServiceAccount } from "../../shared/index.ts";
import { controllerRule } from "./admission.ts";
import { APPLIER, Controller } from "./api.ts";
import { CHART_HOME } from "./helm/charts.ts";
import { interest, members } from "./members.ts";
import { observe } from "./observe.ts";
import { finalize, plan } from "./plan.ts";
import { foresee } from "./preview/foresee.ts";
import { preview } from "./preview/index.ts";
import { OLD_MANAGER } from "./release/marks.ts";
import { REPOSITORIES } from "./repositories.ts";

export const tenancy = defineFunction({
  name: "tenancy",
  roots: [
    defineRoot({
      kind: Controller,
      interest,
      observe,
      plan,
      finalizer: "lull.dev/tenancy",
      finalize,
      preview,
      foresee,
    }),
  ],
  members,
  // All else is done with the rights of a Controller's own applier.
  rights: [
    { kind: ServiceAccount, verbs: ["impersonate"], names: [APPLIER] },
    { kind: Namespace, verbs: ["get"] },
  ],
  settings: [CHART_HOME, REPOSITORIES, PROTECTED_NAMESPACES],
  admission: [controllerRule],
  // Its own peak, and all that helm may use.
  memory: "512Mi",
  canary: { kind: Controller, spec: { tenancies: [] } },
  replaces: { name: OLD_MANAGER, programs: new RegExp(`^${OLD_MANAGER}$`), stop: "scale its Deployment to 0" },
});
