import {
  condition,
  finishStatus,
  isTerminating,
  keyOf,
  keyText,
  notReady,
  type Obj,
  type PlannedCondition,
  type PlannedStatus,
  type Refusal,
  sameJson,
  stableMessage,
  Type,
  timestamp,
} from "../../shared/index.ts";

export const TENANT_NOT_FOUND = "TenantNotFound";

export const dateTime = Type.String({ format: "date-time" });

/** Adds `lastUpdateTime`, which moves only if something else in the status does. */
export function dated<S extends PlannedStatus>(
  root: Obj & { status?: { lastUpdateTime?: string } },
  status: S,
  now: Date,
): S & { lastUpdateTime?: string } {
  const undisturbed = { ...status, lastUpdateTime: root.status?.lastUpdateTime };
  return sameJson(finishStatus(root, undisturbed, now), root.status)
    ? undisturbed
    : { ...status, lastUpdateTime: timestamp(now) };
}

/** Why nothing may be made for this tenant, if that is so. */
export function tenantAbsence(name: string, tenant: Obj | undefined): string | undefined {
  if (!tenant) return `Tenant ${name} does not exist`;
  return isTerminating(tenant) ? `Tenant ${name} is being deleted` : undefined;
}

/** `unresolved` has a line for each name in the spec that matches nothing. */
export function resolvedRefs(unresolved: string[]): PlannedCondition {
  return unresolved.length > 0
    ? condition("ResolvedRefs", false, "NotFound", unresolved.join("; "))
    : condition("ResolvedRefs", true, "ResolvedRefs", "Every name matches an object");
}

/** The line for `resolvedRefs` if the Tenant is missing. */
export function unresolvedTenant(name: string, tenant: Obj | undefined): string[] {
  return tenant ? [] : [`spec.tenant: Tenant ${name} does not exist`];
}

export function conflictWith(foreign: Obj[]): PlannedCondition | undefined {
  if (foreign.length === 0) return undefined;
  const names = foreign.map((object) => keyText(keyOf(object))).sort();
  return notReady("Conflict", `In the way, and left alone since lull did not make it for this: ${names.join(", ")}`);
}

export function refusedWith([refusal]: Refusal[]): PlannedCondition | undefined {
  return refusal && stableMessage(notReady(refusal.code === 422 ? "InvalidSpec" : "WriteRefused", refusal.message));
}
