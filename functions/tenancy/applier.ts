import { type Context, defineSetting } from "lull";
import { metadataOf, ServiceAccount } from "lull/kinds";
import { parseBoolean, type Settings } from "lull/schema";
import { APPLIER, type Controller } from "./api.ts";
import type { Failure } from "./failure.ts";

export const STRICT_APPLIER = defineSetting("LULL_STRICT_APPLIER", "false", parseBoolean);

/** The API server gives an impersonated ServiceAccount its usual groups only if the request names no group. */
export const STRICT_GROUPS = ["system:authenticated"];

/** The API server lets lull act as a ServiceAccount that does not exist. Only a `refused` one is not used. */
export type ApplierState = "present" | "missing" | "refused";

export function applierGroups(settings: Settings): string[] {
  return settings.get(STRICT_APPLIER) ? STRICT_GROUPS : [];
}

export function applierStateOf({ metadata: { namespace } }: Controller, ctx: Context): Promise<ApplierState> {
  return ctx.once(`applier ${namespace}`, async () => {
    if (await ctx.read.get(metadataOf(ServiceAccount), { namespace, name: APPLIER })) return "present";
    return ctx.settings.get(STRICT_APPLIER) ? "refused" : "missing";
  });
}

export function applierFailure(root: Controller, state: ApplierState | undefined): Failure | undefined {
  const message = `${missingText(root)}, and ${STRICT_APPLIER.name} is true: create it`;
  return state === "refused" ? { state: "Forbidden", message } : undefined;
}

export function applierWarnings(root: Controller, state: ApplierState | undefined): string[] {
  return state === "missing"
    ? [`${missingText(root)}, so lull acts with what is bound to its name and groups: create it`]
    : [];
}

function missingText({ metadata }: Controller): string {
  return `there is no ServiceAccount ${APPLIER} in ${metadata.namespace}`;
}
