import {
  inSequence,
  invalidSpec,
  isOwnedBy,
  isTerminating,
  NetworkPolicy,
  notReady,
  type Obj,
  type Plan,
  type PlannedCondition,
  ready,
  removeUnchanged,
  sortedUnique,
  type Write,
} from "../../../shared/index.ts";
import { ensure, hasLabels, isOwnerless } from "../children.ts";
import { detach, detachFromOtherTenant, madeAs } from "../copies.ts";
import { type Environment, labelsOf, namespacesOf } from "../environment/api.ts";
import { isClaimedBy, livesIn } from "../environment/claim.ts";
import { TENANT_LABEL } from "../labels.ts";
import {
  conflictWith,
  dated,
  refusedWith,
  resolvedRefs,
  TENANT_NOT_FOUND,
  tenantAbsence,
  unresolvedTenant,
} from "../status.ts";
import { isolationFaults, POD_CIDRS, POLICY_NAME, TenantNetworkPolicy } from "./api.ts";
import type { NodeRanges, Observed } from "./observe.ts";
import { boundaryIn, boundaryOf, isPolicyOf, policySpec } from "./policy.ts";
import { type Hold, holdsOn, unresolvedIn } from "./slips.ts";

/** A Node gets its CIDR in an update, and those are not delivered. So a new one without is looked at again. */
const NEW_NODE_MS = 5 * 60_000;
const NODE_POLL_MS = 10_000;

interface Claim {
  namespace: Obj;
  environment: Environment;
}

interface Isolated extends Claim {
  boundary: string[];
  holds: Hold[];
  seen?: NetworkPolicy;
}

export function plan(observed: Observed, now: Date): Plan<TenantNetworkPolicy> {
  const { root, tenant, environments, nodes, settingCIDRs, refusals } = observed;
  const unresolved = unresolvedIn(root, environments);
  const refs = resolvedRefs([...unresolvedTenant(root.metadata.name, tenant), ...unresolved]);
  const statusOf = (condition: PlannedCondition, isolatedNamespaces = root.status?.isolatedNamespaces) =>
    dated(root, { isolatedNamespaces, conditions: [condition, refs] }, now);
  const detaching = detachFromOtherTenant(TenantNetworkPolicy, root);
  const faults = isolationFaults(root);
  if (faults.length > 0) return { writes: detaching, status: statusOf(invalidSpec(faults)) };
  const absence = tenantAbsence(root.metadata.name, tenant);
  if (absence) return { writes: detaching, status: statusOf(notReady(TENANT_NOT_FOUND, absence)) };

  const podCIDRs = sortedUnique([...nodes.flatMap((node) => node.podCIDRs), ...settingCIDRs]);
  const isolated = isolatedIn(observed, unresolved);
  const foreign = isolated.flatMap(({ seen }) => (seen && !isOurs(seen, root) ? seen : []));
  const upkeep = isolated
    // A namespace on its way out keeps the policy that it has, and gets no new one.
    .filter(({ namespace, environment }) => !isTerminating(namespace) && !isTerminating(environment))
    .filter(({ seen }) => !seen || isOurs(seen, root))
    .flatMap(({ namespace: { metadata }, environment, boundary, seen }) => {
      const at = { name: POLICY_NAME, namespace: metadata.name };
      const child = {
        kind: NetworkPolicy,
        metadata: { ...at, labels: labelsOf(environment), annotations: madeAs(at) },
        content: { spec: policySpec(environment, boundary, podCIDRs) },
        seen,
      };
      return inSequence(metadata.name, ensure(root, child));
    });

  const condition =
    conflictWith(foreign) ?? refusedWith(refusals) ?? heldIn(isolated) ?? coverage(isolated.length, podCIDRs);
  const awaitsNode = isolated.length > 0 && nodes.some((node) => awaitsCIDR(node, now));
  return {
    writes: [...detaching, ...upkeep, ...clearAway(observed, isolated)],
    status: statusOf(condition, isolated.length),
    wakeAt: awaitsNode ? new Date(now.getTime() + NODE_POLL_MS) : undefined,
  };
}

/** Each namespace that one of the tenant's Environments claims, by name. */
function claimsIn({ environments, namespaces }: Observed): Map<string | undefined, Claim> {
  const byName = new Map(namespaces.map((namespace) => [namespace.metadata.name, namespace]));
  return new Map(
    environments.flatMap((environment) =>
      namespacesOf(environment).flatMap((name) => {
        const namespace = byName.get(name);
        return namespace && isClaimedBy(namespace, environment) ? [[name, { namespace, environment }] as const] : [];
      }),
    ),
  );
}

function isolatedIn(observed: Observed, unresolved: string[]): Isolated[] {
  const { root, policies } = observed;
  const byNamespace = new Map(policies.map((policy) => [policy.metadata.namespace, policy]));
  return [...claimsIn(observed)].flatMap(([name, { namespace, environment }]) => {
    const seen = byNamespace.get(name);
    const wanted = boundaryOf(root, environment) ?? [];
    const isChild = seen && isOwnedBy(seen, root) && isPolicyOf(seen, environment);
    const holds = isChild ? holdsOn(root, boundaryIn(seen), wanted, unresolved) : [];
    const labels = [...wanted, ...holds.map(({ label }) => label)];
    return labels.length > 0 ? [{ namespace, environment, boundary: [TENANT_LABEL, ...labels], holds, seen }] : [];
  });
}

/** Deletes its own NetworkPolicies that isolate nothing any more, and detaches the copies. */
function clearAway(observed: Observed, isolated: Isolated[]): Write[] {
  const { root, environments, policies, renamed } = observed;
  const claims = claimsIn(observed);
  const kept = new Set(isolated.map(({ seen }) => seen));
  const writes = policies
    .filter((policy) => isOwnedBy(policy, root) && !kept.has(policy))
    .flatMap((policy) => {
      const { namespace } = policy.metadata;
      const environment = claims.get(namespace)?.environment;
      // The claim mark was overwritten. That Environment's pass restores it, or gives the namespace up.
      if (!environment && environments.some((each) => livesIn(each, namespace))) return [];
      if (!isPolicyOf(policy, environment)) return detach(NetworkPolicy, policy);
      const reason = environment
        ? `spec.tenantIsolated is not true, and no list names Environment ${environment.metadata.name} or its project ${environment.spec.project}`
        : `the Environment that had namespace ${namespace} has left it`;
      return { ...removeUnchanged(NetworkPolicy, policy, reason), sequence: namespace };
    });
  return [...writes, ...renamed.map((copy) => detach(NetworkPolicy, copy))];
}

function heldIn(isolated: Isolated[]): PlannedCondition | undefined {
  const held = isolated.filter(({ holds }) => holds.length > 0);
  if (held.length === 0) return undefined;
  const cures = sortedUnique(held.flatMap(({ holds }) => holds.map(({ cure }) => cure)));
  const names = sortedUnique(held.map(({ namespace }) => namespace.metadata.name));
  return notReady(
    "IsolationKept",
    `To lift isolation: ${cures.join("; ")}. Until then it stays in: ${names.join(", ")}`,
  );
}

/** KubeGems labelled its policies, and gave them no owner. */
function isOurs(policy: NetworkPolicy, root: TenantNetworkPolicy): boolean {
  return isOwnedBy(policy, root) || (isOwnerless(policy) && hasLabels(policy, { [TENANT_LABEL]: root.metadata.name }));
}

function coverage(isolated: number, podCIDRs: string[]): PlannedCondition {
  return isolated > 0 && podCIDRs.length === 0
    ? notReady("NoPodCIDRs", `No Node has spec.podCIDRs, so the policies may admit every pod; set ${POD_CIDRS.name}`)
    : ready(`Isolated namespaces: ${isolated}`);
}

function awaitsCIDR({ created = "", podCIDRs }: NodeRanges, now: Date): boolean {
  return podCIDRs.length === 0 && now.getTime() - Date.parse(created) < NEW_NODE_MS;
}
