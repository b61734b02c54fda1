import {
  conflictWith,
  ensure,
  inSequence,
  notReady,
  type Plan,
  type PlanContext,
  type PlannedCondition,
  ready,
  removeUnchanged,
  resolvedRefs,
  stalled,
  util,
  type Write,
} from "lull";
import { isOrphanWith, isOwnedBy, isRestored, isTerminating, NetworkPolicy } from "lull/kinds";
import { detach, detachFromOtherTenant, madeAs } from "../copies.ts";
import { labelsOf, namespacesOf } from "../environment/api.ts";
import { isClaimedBy, livesIn } from "../environment/claim.ts";
import type { Holds } from "../holds.ts";
import { TENANT_LABEL } from "../labels.ts";
import { missing, RESTORING, TENANT_NOT_FOUND, tenantAbsence } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import { MAX_WIDENINGS, POD_CIDRS, POLICY_NAME, TenantNetworkPolicy, type Widening } from "./api.ts";
import type { NodeRanges, Observed } from "./observe.ts";
import { boundaryIn, boundaryOf, isPolicyOf, isRestoredPolicy, policySpec } from "./policy.ts";
import { type Hold, holdsOn, unresolvedIn } from "./slips.ts";
import { heldCondition, heldSpec, holdsOf, isHeld } from "./takeover.ts";
import { type NamespaceClaim, wideningsAmong } from "./widening.ts";

/** A pass polls for this long for the CIDR of a new Node, since that comes in an update, which is not watched. */
const NEW_NODE_MS = 5 * 60_000;
const NODE_POLL_MS = 10_000;

interface Isolated extends NamespaceClaim {
  boundary: string[];
  holds: Hold[];
  seen?: NetworkPolicy;
}

type Findings = Pick<
  NonNullable<TenantNetworkPolicy["status"]>,
  "isolatedNamespaces" | "wideningPolicies" | "widenedBy" | "held"
>;

export function plan(observed: Observed, { now }: PlanContext): Plan<TenantNetworkPolicy> {
  const { root, tenant, nodes, settingCIDRs } = observed;
  const absence = tenantAbsence(root.metadata.name, tenant);
  if (absence) return planWith(observed, [notReady(TENANT_NOT_FOUND, absence)]);

  const nodeCIDRs = nodes.flatMap((node) => node.podCIDRs);
  const podCIDRs = util.sortedUnique([...nodeCIDRs, ...settingCIDRs]);
  const takeover = holdsOf(root);
  const asked = isolatedIn(observed);
  const held = new Set(asked.filter((each) => staysAsLeft(each, root, takeover)));
  const isolated = asked.filter((each) => each.seen || !held.has(each));
  const foreign = isolated.flatMap(({ seen }) => (seen && !isOurs(seen, root) ? seen : []));
  const upkeep = isolated
    // A namespace that is being deleted or released keeps the policy that it has, and gets no new one.
    .filter(({ namespace, environment }) => !isTerminating(namespace) && !isTerminating(environment))
    .filter((each) => (each.seen ? isOurs(each.seen, root) : !awaitsBackup(each)))
    .flatMap((each) => {
      const { environment, boundary, seen } = each;
      const { metadata } = each.namespace;
      const at = { name: POLICY_NAME, namespace: metadata.name };
      const wanted = {
        metadata: { ...at, labels: labelsOf(environment), annotations: madeAs(at) },
        spec: seen && held.has(each) ? heldSpec(seen, nodeCIDRs) : policySpec(environment, boundary, podCIDRs),
      };
      return inSequence(metadata.name, ensure(root, NetworkPolicy, wanted, seen, { adopt: true }).writes);
    });

  const others = observed.admitting.filter((policy) => policy.metadata.name !== POLICY_NAME || !isOurs(policy, root));
  const widenings = wideningsAmong(others, isolated, [...claimsIn(observed).values()], podCIDRs);
  const findings = {
    isolatedNamespaces: isolated.length,
    held: takeover.record,
    ...(widenings.length > 0 && { wideningPolicies: widenings.length, widenedBy: widenings.slice(0, MAX_WIDENINGS) }),
  };
  const condition =
    conflictWith(foreign) ??
    keptIn(isolated) ??
    restoringIn(isolated) ??
    heldCondition([...held]) ??
    coverage(isolated.length, podCIDRs, widenings);
  const awaitsNode = isolated.length > 0 && nodes.some((node) => awaitsCIDR(node, now));
  return {
    ...planWith(observed, [condition], [...upkeep, ...clearAway(observed, isolated)], findings),
    wakeAt: awaitsNode ? new Date(now.getTime() + NODE_POLL_MS) : undefined,
  };
}

export function planInvalid(observed: Observed): Plan<TenantNetworkPolicy> {
  return planWith(observed, []);
}

/** Adds what every round does, even for an invalid spec: it detaches a copied root, and reports unresolved names. */
function planWith(
  { root, tenant, environments }: Observed,
  conditions: PlannedCondition[],
  writes: Write[] = [],
  { isolatedNamespaces, wideningPolicies, widenedBy, held }: Findings = root.status ?? {},
): Plan<TenantNetworkPolicy> {
  const refs = resolvedRefs([
    ...missing("metadata.name", Tenant, root.metadata.name, tenant),
    ...unresolvedIn(root, environments),
  ]);
  return {
    writes: [...detachFromOtherTenant(TenantNetworkPolicy, root), ...writes],
    status: { isolatedNamespaces, wideningPolicies, widenedBy, held, conditions: [...conditions, refs] },
  };
}

/** Finds the namespaces that the tenant's Environments claim, by name. */
function claimsIn({ environments, namespaces }: Observed): Map<string | undefined, NamespaceClaim> {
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

function isolatedIn(observed: Observed): Isolated[] {
  const { root, environments, policies } = observed;
  const unresolved = unresolvedIn(root, environments);
  const byNamespace = new Map(policies.map((policy) => [policy.metadata.namespace, policy]));
  return [...claimsIn(observed)].flatMap(([name, { namespace, environment }]) => {
    const seen = byNamespace.get(name);
    const wanted = boundaryOf(root, environment) ?? [];
    // An ownerless policy that lull did not make is adopted only where the spec asks for one.
    const isAdopted = (policy: NetworkPolicy): boolean =>
      wanted.length > 0 ? isOurs(policy, root) : isRestoredPolicy(policy, root);
    const isChild = seen && (isOwnedBy(seen, root) ? isPolicyOf(seen, environment) : isAdopted(seen));
    const holds = isChild ? holdsOn(root, boundaryIn(seen), wanted, unresolved) : [];
    const labels = [...wanted, ...holds.map(({ label }) => label)];
    return labels.length > 0 ? [{ namespace, environment, boundary: [TENANT_LABEL, ...labels], holds, seen }] : [];
  });
}

/** Says whether a namespace's policy, or its lack of one, stays as KubeGems left it. */
function staysAsLeft(isolated: Isolated, root: TenantNetworkPolicy, takeover: Holds): boolean {
  const { namespace, environment, boundary, seen } = isolated;
  const mayBeHeld = seen ? isOurs(seen, root) : !isRestored(root) && !awaitsBackup(isolated);
  const within = Object.entries(labelsOf(environment)).filter(([key]) => boundary.includes(key));
  return mayBeHeld && isHeld(takeover, namespace.metadata.name, within, seen);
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
      // The claim annotation was overwritten. That Environment's pass restores it, or gives the namespace up.
      if (!environment && environments.some((each) => livesIn(each, namespace))) return [];
      if (!isPolicyOf(policy, environment)) return detach(NetworkPolicy, policy);
      const reason = environment
        ? `spec.tenantIsolated is not true, and no list names Environment ${environment.metadata.name} or its project ${environment.spec.project}`
        : `the Environment that had namespace ${namespace} has left it`;
      return { ...removeUnchanged(NetworkPolicy, policy, reason), sequence: namespace };
    });
  return [...writes, ...renamed.map((copy) => detach(NetworkPolicy, copy))];
}

function keptIn(isolated: Isolated[]): PlannedCondition | undefined {
  const held = isolated.filter(({ holds }) => holds.length > 0);
  if (held.length === 0) return undefined;
  const cures = util.sortedUnique(held.flatMap(({ holds }) => holds.map(({ cure }) => cure)));
  const names = util.sortedUnique(held.map(({ namespace }) => namespace.metadata.name));
  const report = held.some(({ holds }) => holds.some(({ needsNewSpec }) => needsNewSpec)) ? stalled : notReady;
  return report("IsolationKept", `To lift isolation: ${cures.join("; ")}. Until then it stays in: ${names.join(", ")}`);
}

/** Says whether a namespace's NetworkPolicy is yet to be restored. Its Environment waits for it, and times the wait. */
function awaitsBackup({ environment, seen }: Isolated): boolean {
  return !seen && isRestored(environment);
}

function restoringIn(isolated: Isolated[]): PlannedCondition | undefined {
  const names = util.sortedUnique(isolated.filter(awaitsBackup).map(({ namespace }) => namespace.metadata.name));
  return names.length > 0
    ? notReady(RESTORING, `Waiting for a backup to bring back the NetworkPolicy in: ${util.summarize(names, ", ")}`)
    : undefined;
}

/** Says whether a policy is the root's. KubeGems gave its policies the tenant's label and no owner. */
function isOurs(policy: NetworkPolicy, root: TenantNetworkPolicy): boolean {
  return isOwnedBy(policy, root) || isOrphanWith(policy, { [TENANT_LABEL]: root.metadata.name });
}

function coverage(isolated: number, podCIDRs: string[], widenings: Widening[]): PlannedCondition {
  const names = widenings.map(({ namespace, name }) => `${namespace}/${name}`);
  const widened = names.length > 0 ? `. These NetworkPolicies widen the isolation: ${util.summarize(names, ", ")}` : "";
  return isolated > 0 && podCIDRs.length === 0
    ? notReady("NoPodCIDRs", `No Node has spec.podCIDRs, so the policies may admit every pod; set ${POD_CIDRS.name}`)
    : ready(`Isolated namespaces: ${isolated}${widened}`);
}

function awaitsCIDR({ created = "", podCIDRs }: NodeRanges, now: Date): boolean {
  return podCIDRs.length === 0 && now.getTime() - Date.parse(created) < NEW_NODE_MS;
}
