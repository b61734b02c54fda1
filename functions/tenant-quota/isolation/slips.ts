import { util } from "lull";
import type { Environment } from "../environment/api.ts";
import { ENVIRONMENT_LABEL, PROJECT_LABEL, TENANT_LABEL } from "../labels.ts";
import type { TenantNetworkPolicy } from "./api.ts";

/* A mistyped name or a dropped field must not open a namespace, so neither deletes or widens a NetworkPolicy. */

/** Names the field that asks for each label of a boundary, and the value that turns it off. */
const FIELDS = [
  { label: TENANT_LABEL, field: "tenantIsolated", off: "false" },
  { label: PROJECT_LABEL, field: "projectNetworkPolicies", off: "[]" },
  { label: ENVIRONMENT_LABEL, field: "environmentNetworkPolicies", off: "[]" },
] as const;

/** A hold keeps a label in a NetworkPolicy's boundary, although the spec does not ask for it. */
export interface Hold {
  label: string;
  /** Tells the spec's author how to end the hold. */
  cure: string;
  /** Is set if nothing else can end it. A name that matches nothing may come to match. */
  needsNewSpec?: boolean;
}

/** Gives a message for each entry of the spec's lists that matches none of the tenant's Environments. */
export function unresolvedIn({ spec }: TenantNetworkPolicy, environments: Environment[]): string[] {
  const missing = (field: string, entries: { name?: string }[] = [], names: string[], what: string): string[] =>
    entries.flatMap(({ name = "" }, i) =>
      names.includes(name) ? [] : `spec.${field}[${i}].name: ${util.quote(name)} is not ${what} of this tenant`,
    );
  const projects = environments.map((each) => each.spec.project);
  const names = environments.map(({ metadata }) => metadata.name);
  return [
    ...missing("projectNetworkPolicies", spec?.projectNetworkPolicies, projects, "a project"),
    ...missing("environmentNetworkPolicies", spec?.environmentNetworkPolicies, names, "an Environment"),
  ];
}

/** Holds each label of the `stored` boundary that is not `wanted`, unless the spec has explicitly given it up. */
export function holdsOn(
  { spec }: TenantNetworkPolicy,
  stored: string[],
  wanted: string[],
  unresolved: string[],
): Hold[] {
  // Every boundary has the tenant's label. It stands for `tenantIsolated` only where it is alone.
  const askedFor = stored.length > 1 ? stored.filter((label) => label !== TENANT_LABEL) : stored;
  return FIELDS.filter(({ label }) => askedFor.includes(label) && !wanted.includes(label)).flatMap(
    ({ label, field, off }) => {
      if (spec?.[field] === undefined)
        return { label, cure: `set spec.${field}, which is missing, to ${off}`, needsNewSpec: true };
      return unresolved.length > 0 ? { label, cure: "correct or remove the names that ResolvedRefs lists" } : [];
    },
  );
}
