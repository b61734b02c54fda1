import { util } from "lull";
import { isOrphanWith, type NetworkPolicy, type Obj } from "lull/kinds";
import { isOriginal } from "../copies.ts";
import { type Environment, labelsOf } from "../environment/api.ts";
import {
  ENVIRONMENT_LABEL,
  hasLabels,
  MEMBERSHIP_LABELS,
  PLUGINS_LABEL,
  PROJECT_LABEL,
  TENANT_LABEL,
} from "../labels.ts";
import type { TenantNetworkPolicy } from "./api.ts";

export const EVERY_IPV4 = "0.0.0.0/0";

/** Selects the platform's namespaces. A tenant's namespace is never one, whatever other label it has. */
const PLATFORM = [
  { key: PLUGINS_LABEL, operator: "Exists" },
  { key: TENANT_LABEL, operator: "DoesNotExist" },
];
const PLATFORM_RULE = { from: [{ namespaceSelector: { matchExpressions: PLATFORM } }] };

/** Gives an isolated Environment's boundary: the labels that a namespace must share with its own to reach it. */
export function boundaryOf({ spec }: TenantNetworkPolicy, environment: Environment): string[] | undefined {
  const listed = [
    ...(spec?.projectNetworkPolicies?.some(({ name }) => name === environment.spec.project) ? [PROJECT_LABEL] : []),
    ...(spec?.environmentNetworkPolicies?.some(({ name }) => name === environment.metadata.name)
      ? [ENVIRONMENT_LABEL]
      : []),
  ];
  return spec?.tenantIsolated || listed.length > 0 ? [TENANT_LABEL, ...listed] : undefined;
}

/** Reads the boundary from a stored NetworkPolicy. */
export function boundaryIn({ spec }: NetworkPolicy): string[] {
  const valuesAt = (values: unknown[], key: string): unknown[] =>
    values.flatMap((value) => (util.isRecord(value) ? (value[key] ?? []) : []));
  const keys = ["ingress", "from", "namespaceSelector", "matchExpressions", "key"].reduce(valuesAt, [spec]);
  return MEMBERSHIP_LABELS.filter((label) => label === TENANT_LABEL || keys.includes(label));
}

/** Says whether a policy admits the platform as lull does. KubeGems admits every namespace that has its label. */
export function hasPlatformRule({ spec }: NetworkPolicy): boolean {
  return util.sameJson(spec?.ingress?.[1], PLATFORM_RULE);
}

/** Says whether an owned NetworkPolicy in this Environment's namespace was made there, and not copied from another. */
export function isPolicyOf(policy: Obj, environment: Environment | undefined): boolean {
  // An earlier lull wrote no annotation.
  return (
    isOriginal(policy) ??
    (environment !== undefined && hasLabels(policy, { [ENVIRONMENT_LABEL]: environment.metadata.name }))
  );
}

/** Says whether an ownerless NetworkPolicy is one that lull made for this root. KubeGems' have no annotation. */
export function isRestoredPolicy(policy: Obj, root: TenantNetworkPolicy): boolean {
  return isOrphanWith(policy, { [TENANT_LABEL]: root.metadata.name }) && isOriginal(policy) === true;
}

/** Admits every address that is not a pod's, the platform's namespaces, and the namespaces within the boundary. */
export function policySpec(environment: Environment, boundary: string[], podCIDRs: string[]): NetworkPolicy["spec"] {
  const v4 = podCIDRs.filter((cidr) => !cidr.includes(":"));
  const v6 = podCIDRs.filter((cidr) => cidr.includes(":"));
  const outside = [
    { ipBlock: { cidr: EVERY_IPV4, except: v4.length > 0 ? v4 : undefined } },
    ...(v6.length > 0 ? [{ ipBlock: { cidr: "::/0", except: v6 } }] : []),
  ];
  const within = Object.entries(labelsOf(environment))
    .filter(([key]) => boundary.includes(key))
    .map(([key, value]) => ({ key, operator: "In", values: [value] }));
  return {
    podSelector: {},
    policyTypes: ["Ingress"],
    ingress: [{ from: outside }, PLATFORM_RULE, { from: [{ namespaceSelector: { matchExpressions: within } }] }],
  };
}
