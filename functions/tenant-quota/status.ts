import { notReady, type PlannedCondition, type Refusal, stalled } from "lull";
import { isTerminating, type Kind, type Obj } from "lull/kinds";

export const TENANT_NOT_FOUND = "TenantNotFound";
export const RESTORING = "Restoring";

/** Says why nothing may be made for a tenant. It gives undefined if the Tenant exists and is not terminating. */
export function tenantAbsence(name: string, tenant: Obj | undefined): string | undefined {
  if (!tenant) return `Tenant ${name} does not exist`;
  return isTerminating(tenant) ? `Tenant ${name} is being deleted` : undefined;
}

/** Gives the line for `resolvedRefs` if the object that a field names was not `found`. */
export function missing(path: string, { kind }: Kind<unknown>, name: string, found: Obj | undefined): string[] {
  return found ? [] : [`${path}: ${kind} ${name} does not exist`];
}

/** Reports a refused write. A 422 counts as an invalid spec, since the child's content comes from the spec. */
export function refused([{ code, message }]: [Refusal, ...Refusal[]]): PlannedCondition {
  if (code !== 422) return notReady("WriteRefused", message);
  // An admission policy answers 422 too, in other words, and its denial may end without a new spec.
  return (message.includes(" is invalid: ") ? stalled : notReady)("InvalidSpec", message);
}
