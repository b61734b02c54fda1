import {
  inSequence,
  invalidSpec,
  isOwnedBy,
  isTerminating,
  type Kind,
  notReady,
  type Obj,
  type Plan,
  type PlannedCondition,
  ready,
  remove,
  sortedUnique,
  validateLabels,
  type Write,
} from "../../../shared/index.ts";
import { DEFAULT_HARD, TenantResourceQuota } from "../budget/api.ts";
import { ensure, isOwnerless } from "../children.ts";
import { Environment } from "../environment/api.ts";
import { NO_TENANT, TenantGateway } from "../gateway/api.ts";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import { TENANT_LABEL } from "../labels.ts";
import { conflictWith, dated, refusedWith } from "../status.ts";
import type { Tenant } from "./api.ts";
import type { Observed } from "./observe.ts";

/** No event tells that a gateway is gone. */
const GATEWAY_POLL_MS = 5000;

export function plan(observed: Observed, now: Date): Plan<Tenant> {
  const { root, budget, isolation, environments, refusals } = observed;
  const { name } = root.metadata;
  const labels = { [TENANT_LABEL]: name };
  const faults = validateLabels(labels, "metadata.name");
  if (faults.length > 0) return { writes: [], status: statusOf(observed, invalidSpec(faults), now) };

  const children = [
    { kind: TenantResourceQuota, seen: budget, spec: { hard: DEFAULT_HARD } },
    { kind: TenantNetworkPolicy, seen: isolation, spec: { tenant: name, tenantIsolated: false } },
  ];
  const foreign = [budget, isolation].flatMap((seen) =>
    !seen || isOwnerless(seen) || isOwnedBy(seen, root) ? [] : seen,
  );
  const writes = children
    .filter(({ seen }) => !seen || !(foreign.includes(seen) || isTerminating(seen)))
    .flatMap(({ kind, seen, spec }) =>
      // The spec is only a first value: from then on it is the administrator's.
      inSequence(kind.kind, ensure(root, { kind, metadata: { name, labels }, content: { spec }, seen, intact: true })),
    );
  const condition = conflictWith(foreign) ?? refusedWith(refusals) ?? ready(`Environments: ${environments.length}`);
  return { writes, status: statusOf(observed, condition, now) };
}

export function finalize(observed: Observed, now: Date): Plan<Tenant> & { release: boolean } {
  const { root, environments, refusals } = observed;
  // In a gateway's spec, that name means no Tenant, even if one has it.
  const gateways = root.metadata.name === NO_TENANT ? [] : observed.gateways;
  const reason = `Tenant ${root.metadata.name}, which its spec.tenant names, was deleted`;
  const waiting = notReady(
    "Deleting",
    `Waiting for Environments: ${environments.length}, gateways: ${gateways.length}`,
  );
  return {
    writes: [...removeAll(Environment, environments, reason), ...removeAll(TenantGateway, gateways, reason)],
    status: statusOf(observed, refusedWith(refusals) ?? waiting, now),
    wakeAt: gateways.length > 0 ? new Date(now.getTime() + GATEWAY_POLL_MS) : undefined,
    release: environments.length + gateways.length === 0,
  };
}

function removeAll(kind: Kind<unknown>, objects: Obj[], reason: string): Write[] {
  return objects
    .filter((object) => !isTerminating(object))
    .map((object) => ({ ...remove(kind, object, reason), sequence: object.metadata.uid }));
}

function statusOf({ root, environments }: Observed, condition: PlannedCondition, now: Date): Plan<Tenant>["status"] {
  const status = {
    environments: sortedUnique(environments.map(({ metadata }) => metadata.name)),
    namespaces: sortedUnique(environments.flatMap(({ status }) => status?.namespace ?? [])),
    conditions: [condition],
  };
  return dated(root, status, now);
}
