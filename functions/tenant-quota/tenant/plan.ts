import {
  conflictWith,
  notReady,
  type Plan,
  type PlanContext,
  type PlannedCondition,
  ready,
  remove,
  type StatusOf,
  util,
  type Write,
} from "lull";
import { controllerOf, isOwnedBy, isTerminating, type Kind, type Obj, uidOf } from "lull/kinds";
import { ensureGrant } from "../access/roles.ts";
import { TenantResourceQuota } from "../budget/api.ts";
import { Environment } from "../environment/api.ts";
import { NO_TENANT, TenantGateway } from "../gateway/api.ts";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import type { Tenant } from "./api.ts";
import { AWAITING_OBJECTS, endOfGrace, ensureOwned } from "./defaults.ts";
import type { Observed } from "./observe.ts";

/** A terminating Tenant polls for its gateways, since no event tells that one is gone. */
const GATEWAY_POLL_MS = 5000;

export function plan(observed: Observed, { now }: PlanContext): Plan<Tenant> {
  const { root, budget, isolation, environments, graceMs } = observed;
  const children = [
    { kind: TenantResourceQuota, seen: budget },
    { kind: TenantNetworkPolicy, seen: isolation },
  ];
  const foreign = children.flatMap(({ seen }) => (seen && controllerOf(seen) && !isOwnedBy(seen, root) ? seen : []));
  const until = endOfGrace(root, graceMs, now);
  const awaited = until > now ? children.flatMap(({ kind, seen }) => (seen ? [] : kind.kind)) : [];
  const writes = children
    .filter(({ kind, seen }) => (seen ? !foreign.includes(seen) : !awaited.includes(kind.kind)))
    .flatMap(({ kind, seen }) => ensureOwned(root, kind, seen));
  const progress =
    awaited.length > 0
      ? notReady(AWAITING_OBJECTS, `Waiting for its ${awaited.join(" and ")}; lull makes an empty one if none comes`)
      : ready(`Environments: ${environments.length}`);
  return {
    writes: [...writes, ...accessWrites(observed)],
    status: statusOf(observed, [conflictWith(foreign) ?? progress]),
    wakeAt: awaited.length > 0 ? until : undefined,
  };
}

/** A mistake elsewhere in the spec must not leave anyone access that the lists no longer give. */
export function planInvalid(observed: Observed): Plan<Tenant> {
  return { writes: accessWrites(observed), status: statusOf(observed, []) };
}

function accessWrites({ root, grants, environments, gateways }: Observed): Write[] {
  return grants.flatMap((grant) => ensureGrant(root, grant, environments, gateways));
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
    environments: util.sortedUnique(environments.map(({ metadata }) => metadata.name)),
    namespaces: util.sortedUnique(environments.flatMap(({ status }) => status?.namespace ?? [])),
    conditions,
  };
}
