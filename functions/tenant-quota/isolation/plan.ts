import {
  inLane,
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
} from "../../../shared/index.ts";
import { ensure, hasLabels, isOwnerless } from "../children.ts";
import { type Environment, labelsOf } from "../environment/api.ts";
import { claimOn } from "../environment/claim.ts";
import { TENANT_LABEL } from "../marks.ts";
import { conflictWith, dated, refusedWith, TENANT_NOT_FOUND, tenantAbsence } from "../status.ts";
import { type Isolation, isolationFaults, POD_CIDRS, POLICY_NAME } from "./api.ts";
import type { NodeRanges, Observed } from "./observe.ts";
import { boundaryOf, policySpec } from "./policy.ts";

/** A Node gets its CIDR in an update, and those are not delivered. So a new one without is looked at again. */
const NEW_NODE_MS = 5 * 60_000;
const NODE_POLL_MS = 10_000;

interface Isolated {
  namespace: Obj;
  environment: Environment;
  boundary: string[];
  seen?: NetworkPolicy;
}

export function plan(observed: Observed, now: Date): Plan<Isolation> {
  const { root, tenant, nodes, policies, settingCIDRs, refusals } = observed;
  const statusOf = (condition: PlannedCondition, isolatedNamespaces = root.status?.isolatedNamespaces) =>
    dated(root, { isolatedNamespaces, conditions: [condition] }, now);
  const faults = isolationFaults(root);
  if (faults.length > 0) return { writes: [], status: statusOf(invalidSpec(faults)) };
  const absence = tenantAbsence(root.metadata.name, tenant);
  if (absence) return { writes: [], status: statusOf(notReady(TENANT_NOT_FOUND, absence)) };

  const podCIDRs = sortedUnique([...nodes.flatMap((node) => node.podCIDRs), ...settingCIDRs]);
  const isolated = isolatedIn(observed);
  const kept = new Set(isolated.map(({ seen }) => seen));
  const foreign = isolated.flatMap(({ seen }) => (seen && !isOurs(seen, root) ? seen : []));
  const upkeep = isolated
    // A namespace on its way out keeps the policy that it has, and gets no new one.
    .filter(({ namespace, environment }) => !isTerminating(namespace) && !isTerminating(environment))
    .filter(({ seen }) => !seen || isOurs(seen, root))
    .flatMap(({ namespace: { metadata }, environment, boundary, seen }) => {
      const child = {
        kind: NetworkPolicy,
        metadata: { name: POLICY_NAME, namespace: metadata.name, labels: labelsOf(environment) },
        content: { spec: policySpec(environment, boundary, podCIDRs) },
        seen,
      };
      return inLane(metadata.name, ensure(root, child));
    });
  const removals = policies
    .filter((policy) => isOwnedBy(policy, root) && !kept.has(policy))
    .map((policy) => ({
      ...removeUnchanged(NetworkPolicy, policy, "the spec no longer isolates its namespace"),
      lane: policy.metadata.namespace,
    }));

  const condition = conflictWith(foreign) ?? refusedWith(refusals) ?? coverage(isolated.length, podCIDRs);
  const awaitsNode = isolated.length > 0 && nodes.some((node) => awaitsCIDR(node, now));
  return {
    writes: [...upkeep, ...removals],
    status: statusOf(condition, isolated.length),
    wakeAt: awaitsNode ? new Date(now.getTime() + NODE_POLL_MS) : undefined,
  };
}

function isolatedIn({ root, environments, namespaces, policies }: Observed): Isolated[] {
  const byUid = new Map(environments.map((environment) => [environment.metadata.uid, environment]));
  const byNamespace = new Map(policies.map((policy) => [policy.metadata.namespace, policy]));
  return namespaces.flatMap((namespace) => {
    const environment = byUid.get(claimOn(namespace));
    const boundary = environment && boundaryOf(root, environment);
    return boundary ? [{ namespace, environment, boundary, seen: byNamespace.get(namespace.metadata.name) }] : [];
  });
}

/** KubeGems labelled its policies, and gave them no owner. */
function isOurs(policy: NetworkPolicy, root: Isolation): boolean {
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
