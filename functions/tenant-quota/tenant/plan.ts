import {
  conflictWith,
  controllerOf,
  ensure,
  inSequence,
  isOwnedBy,
  isTerminating,
  type Kind,
  notReady,
  type Obj,
  type Plan,
  type PlanContext,
  type PlannedCondition,
  ready,
  remove,
  type StatusOf,
  sortedUnique,
  uidOf,
  type Write,
} from "../../../shared/index.ts";
import { DEFAULT_HARD, TenantResourceQuota } from "../budget/api.ts";
import { Environment } from "../environment/api.ts";
import { NO_TENANT, TenantGateway } from "../gateway/api.ts";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import { TENANT_LABEL } from "../labels.ts";
import type { Tenant } from "./api.ts";
import type { Observed } from "./observe.ts";

/** A terminating Tenant polls for its gateways, since no event tells that one is gone. */
const GATEWAY_POLL_MS = 5000;

export function plan(observed: Observed): Plan<Tenant> {
  const { root, budget, isolation, environments } = observed;
  const { name } = root.metadata;
  const foreign = [budget, isolation].flatMap((seen) =>
    seen && controllerOf(seen) && !isOwnedBy(seen, root) ? seen : [],
  );
  const ensureChild = (kind: Kind, spec: object, seen: Obj | undefined): Write[] => {
    if (seen && (foreign.includes(seen) || isTerminating(seen))) return [];
    const wanted = { metadata: { labels: { [TENANT_LABEL]: name } }, spec };
    // The spec is only an initial value. After that it belongs to the administrator.
    return inSequence(kind.kind, ensure(root, kind, wanted, seen, { adopt: true, intact: true }).writes);
  };
  return {
    writes: [
      ...ensureChild(TenantResourceQuota, { hard: DEFAULT_HARD }, budget),
      ...ensureChild(TenantNetworkPolicy, { tenant: name, tenantIsolated: false }, isolation),
    ],
    status: statusOf(observed, [conflictWith(foreign) ?? ready(`Environments: ${environments.length}`)]),
  };
}

export function planInvalid(observed: Observed): Plan<Tenant> {
  return { writes: [], status: statusOf(observed, []) };
}

export function finalize(observed: Observed, { now }: PlanContext): Plan<Tenant> {
  const { root, environments } = observed;
  // A gateway that names NO_TENANT belongs to no Tenant, even if one has that name.
  const gateways = root.metadata.name === NO_TENANT ? [] : observed.gateways;
  const reason = `Tenant ${root.metadata.name}, which its spec.tenant names, was deleted`;
  const removeAll = (kind: Kind, objects: Obj[]): Write[] =>
    objects.flatMap((each) => (isTerminating(each) ? [] : { ...remove(kind, each, reason), sequence: uidOf(each) }));
  const waiting = `Waiting for Environments: ${environments.length}, gateways: ${gateways.length}`;
  return {
    writes: [...removeAll(Environment, environments), ...removeAll(TenantGateway, gateways)],
    status: statusOf(observed, [notReady("Deleting", waiting)]),
    wakeAt: gateways.length > 0 ? new Date(now.getTime() + GATEWAY_POLL_MS) : undefined,
    finalized: environments.length + gateways.length === 0,
  };
}

function statusOf({ environments }: Observed, conditions: PlannedCondition[]): StatusOf<Tenant> {
  return {
    environments: sortedUnique(environments.map(({ metadata }) => metadata.name)),
    namespaces: sortedUnique(environments.flatMap(({ status }) => status?.namespace ?? [])),
    conditions,
  };
}
