import {
  byAge,
  formatQuantity,
  invalidSpec,
  isPaused,
  isTerminating,
  keptStatus,
  notReady,
  type Plan,
  type PlannedCondition,
  type ResourceQuota,
  ready,
} from "../../../shared/index.ts";
import { detachFromOtherTenant } from "../copies.ts";
import { environmentFaults } from "../environment/faults.ts";
import { GENERATION_ANNOTATION } from "../labels.ts";
import {
  amount,
  exceeds,
  forKeys,
  greatest,
  keysAbove,
  least,
  type ResourceList,
  type Resources,
  resourcesOf,
  sum,
  toList,
} from "../resources.ts";
import { dated, TENANT_NOT_FOUND, tenantAbsence } from "../status.ts";
import { budgetFaults, type Grant, hardOf, TenantResourceQuota } from "./api.ts";
import { Ledger, LIMITS_STORAGE, requestOf } from "./ledger.ts";
import type { Holder, Observed } from "./observe.ts";

/*
 * This plan is the only writer of grants, and decides all of a tenant's in one compare-and-swap of the status, so
 * Environments never race for it. No ResourceQuota is set above its grant, whichever pass stalls and for how long:
 *
 * - A grant falls only once the ResourceQuota is seen as low, with the stamp of the present generation. Writing that
 *   stamp has made the write of every older Environment pass stale.
 * - A ResourceQuota rises only under a grant of the present generation (environment/quota.ts). Writing that grant has
 *   made the write of every older pass of this plan stale.
 */
export function plan({ root, tenant, holders }: Observed, now: Date): Plan<TenantResourceQuota> {
  const writes = detachFromOtherTenant(TenantResourceQuota, root);
  const faults = budgetFaults(root);
  if (faults.length > 0)
    return { writes, status: dated(root, { ...keptStatus(root), conditions: [invalidSpec(faults)] }, now) };

  const ledger = new Ledger(root);
  const absence = tenantAbsence(root.metadata.name, tenant);
  const admitted = holders.filter(({ environment, quotas }) => quotas.length > 0 || ledger.has(environment));
  ledger.keepOnly(admitted.map(({ environment }) => environment));
  for (const holder of admitted) ledger.hold(holder.environment, afterDecreases(holder, ledger));
  const oldestFirst = admitted.toSorted((a, b) => byAge(a.environment, b.environment));
  if (!absence) for (const holder of oldestFirst) grantRises(holder, ledger);

  const quotas = holders.flatMap((holder) => holder.quotas);
  const status = {
    hard: hardOf(root),
    allocated: totalOf(quotas, ({ spec }) => spec?.hard, ledger),
    used: totalOf(quotas, ({ status }) => status?.used, ledger),
    grants: admitted.map((holder) => grantOf(holder, ledger)),
    conditions: [absence ? notReady(TENANT_NOT_FOUND, absence) : balanceOf(ledger)],
  };
  return { writes, status: dated(root, status, now) };
}

function afterDecreases({ environment, quotas }: Holder, ledger: Ledger): Resources {
  const enforced = sum(quotas.map(({ spec }) => resourcesOf(spec?.hard)));
  const held = ledger.heldBy(environment, enforced);
  const stamp = String(environment.metadata.generation);
  if (!quotas.every(({ metadata }) => metadata.annotations?.[GENERATION_ANNOTATION] === stamp)) return held;
  const request = requestOf(environment);
  return forKeys(held, (key) => {
    const isSeenLow = enforced.has(key) && !exceeds(amount(enforced, key), amount(request, key));
    return isSeenLow ? least(amount(held, key), amount(request, key)) : amount(held, key);
  });
}

/** All of them, or none. */
function grantRises({ environment, quotas }: Holder, ledger: Ledger): void {
  const held = ledger.heldBy(environment);
  const request = ledger.counted(requestOf(environment));
  if (keysAbove(request, held).length === 0 || isPaused(environment) || isTerminating(environment)) return;
  const hasMovedIn = quotas.some(({ metadata }) => metadata.namespace === environment.spec.namespace);
  if (!hasMovedIn || environmentFaults(environment).length > 0) return;
  if (ledger.shortfalls(environment, held).length > 0) return;
  ledger.hold(
    environment,
    forKeys(held, (key) => greatest(amount(request, key), amount(held, key))),
  );
}

function grantOf({ environment }: Holder, ledger: Ledger): Grant {
  const { name, uid = "", generation = 0 } = environment.metadata;
  return { environment: name, uid, generation, resources: toList(ledger.heldBy(environment)) };
}

function totalOf(
  quotas: ResourceQuota[],
  listOf: (quota: ResourceQuota) => ResourceList | undefined,
  ledger: Ledger,
): ResourceList {
  const total = sum([ledger.counted(new Map()), ...quotas.map((quota) => resourcesOf(listOf(quota)))]);
  return toList(new Map(total).set(LIMITS_STORAGE, amount(total, "requests.storage")));
}

function balanceOf({ hard, total }: Ledger): PlannedCondition {
  const excesses = keysAbove(total, hard).map(
    (key) => `${key}: ${formatQuantity(amount(total, key))} granted, budget is ${formatQuantity(amount(hard, key))}`,
  );
  return excesses.length > 0 ? notReady("Overcommitted", excesses.join("; ")) : ready("The grants fit in the budget");
}
