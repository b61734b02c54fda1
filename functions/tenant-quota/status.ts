import {
  condition,
  isTerminating,
  notReady,
  type Obj,
  type PlannedCondition,
  type Refusal,
} from "../../shared/index.ts";

export const TENANT_NOT_FOUND = "TenantNotFound";

/** Says why nothing may be made for a tenant. It gives undefined if the Tenant exists and is not terminating. */
export function tenantAbsence(name: string, tenant: Obj | undefined): string | undefined {
  if (!tenant) return `Tenant ${name} does not exist`;
  return isTerminating(tenant) ? `Tenant ${name} is being deleted` : undefined;
}

/** Gives the ResolvedRefs condition. `others` has a line for each further name in the spec that matches nothing. */
export function resolvedRefs(missingTenant: string | undefined, others: string[] = []): PlannedCondition {
  const unresolved =
    missingTenant === undefined ? others : [`spec.tenant: Tenant ${missingTenant} does not exist`, ...others];
  return unresolved.length > 0
    ? condition("ResolvedRefs", false, "NotFound", unresolved.join("; "))
    : condition("ResolvedRefs", true, "ResolvedRefs", "Every name matches an object");
}

/** Reports a refused write. A 422 counts as an invalid spec, since the child's content comes from the spec. */
export function refused([{ code, message }]: [Refusal, ...Refusal[]]): PlannedCondition {
  return notReady(code === 422 ? "InvalidSpec" : "WriteRefused", message);
}
