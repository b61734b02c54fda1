import { type PlannedCondition, takeoverHeld, util } from "lull";
import { isRestored, type NetworkPolicy, type Obj } from "lull/kinds";
import { Holds } from "../holds.ts";
import { UPSTREAM_FINALIZERS } from "../labels.ts";
import { TenantNetworkPolicy } from "./api.ts";
import { EVERY_IPV4, hasPlatformRule } from "./policy.ts";

/*
 * KubeGems' NetworkPolicies admit more than lull's, and it may have left a namespace without one. Both stay so until the
 * takeover is accepted, or until that namespace's boundary or policy changes. The holds are recorded in the status.
 */

type PolicySpec = NetworkPolicy["spec"];

/** Only KubeGems gives this kind a finalizer, and only lull counts the isolated namespaces. */
export function holdsOf(root: TenantNetworkPolicy): Holds {
  const { metadata, status } = root;
  const isFromKubeGems = metadata.finalizers?.some((name) => UPSTREAM_FINALIZERS.test(name));
  const isAdopting = isFromKubeGems && (status?.isolatedNamespaces === undefined || isRestored(root));
  return new Holds(root, isAdopting ? "any" : status?.held);
}

/** Says whether a namespace keeps the policy that it has, or stays without one. */
export function isHeld(holds: Holds, namespace: string, boundary: object, seen: NetworkPolicy | undefined): boolean {
  return !(seen && hasPlatformRule(seen)) && holds.keeps(namespace, boundary, seen && withExcept(seen.spec, []));
}

/** Gives a held policy's spec. It goes on following the Nodes as KubeGems did, or it would admit a new Node's Pods. */
export function heldSpec({ spec }: NetworkPolicy, nodeCIDRs: string[]): PolicySpec {
  const stored = outsideIn(spec)?.except;
  const except = Array.isArray(stored) ? stored.map(String) : [];
  const added = util.sortedUnique(nodeCIDRs).filter((cidr) => !cidr.includes(":") && !except.includes(cidr));
  return added.length > 0 ? withExcept(spec, [...except, ...added]) : spec;
}

/** Finds the block that admits every address but the Pods'. KubeGems makes it the first source of the first rule. */
function outsideIn(spec: PolicySpec): Record<string, unknown> | undefined {
  const block: unknown = spec?.ingress?.[0]?.from?.[0]?.ipBlock;
  return util.isRecord(block) && block.cidr === EVERY_IPV4 ? block : undefined;
}

function withExcept(spec: PolicySpec, except: string[]): PolicySpec {
  const copy = structuredClone(spec);
  const block = outsideIn(copy);
  if (block) block.except = except;
  return copy;
}

/** Names the namespaces that keep KubeGems' policy, and those that stay without one. */
export function heldCondition(held: { namespace: Obj; seen?: NetworkPolicy }[]): PlannedCondition | undefined {
  const kept = held.flatMap(({ namespace, seen }) => (seen ? namespace.metadata.name : []));
  const open = held.flatMap(({ namespace, seen }) => (seen ? [] : namespace.metadata.name));
  const narrowing = "shut out other tenants' namespaces that share a project or have the plugins label, and undo edits";
  const changes = [
    ...(kept.length > 0 ? [`${narrowing}, in the NetworkPolicy of ${util.summarize(kept.toSorted(), ", ")}`] : []),
    ...(open.length > 0 ? [`isolate ${util.summarize(open.toSorted(), ", ")}, where there is no NetworkPolicy`] : []),
  ];
  if (changes.length === 0) return undefined;
  const what = `lull keeps what KubeGems left, and would otherwise ${changes.join("; ")}`;
  return takeoverHeld(TenantNetworkPolicy.kind, what, "change their isolation in the spec");
}
