import { notReady, type Plan, type PlanContext, type PlannedCondition, ready, resolvedRefs, stalled, util } from "lull";
import { byAge, formatQuantity, isPaused, isTerminating, type ResourceQuota, uidOf } from "lull/kinds";
import { detachFromOtherTenant } from "../copies.ts";
import { validateEnvironment } from "../environment/validate.ts";
import { GENERATION_ANNOTATION } from "../labels.ts";
import { LIMITS_STORAGE } from "../quota-keys.ts";
import {
  amount,
  exceeds,
  forKeys,
  greatest,
  keysAbove,
  least,
  type Resources,
  raisedTo,
  resourcesOf,
  sum,
  toList,
} from "../resources.ts";
import { missing, TENANT_NOT_FOUND, tenantAbsence } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import { type Grant, hardOf, TenantResourceQuota } from "./api.ts";
import { Ledger, requestOf } from "./ledger.ts";
import type { Holder, Observed } from "./observe.ts";
import { asksAsInBackup, type Reservation } from "./restore.ts";
import { isCounted, usedIn } from "./usage.ts";
import { unknownKeysOf } from "./validate.ts";

/*
 * This plan is the only writer of grants. It decides all of a tenant's grants in one compare-and-swap of the status, so
 * Environments never race for the budget. Two rules keep every ResourceQuota within its grant, even if a pass stalls:
 *
 * - A grant falls only once its ResourceQuota is seen to be as low, and is annotated with the Environment's present
 *   generation. Writing that annotation made the write of every older Environment pass stale.
 * - A ResourceQuota rises only under a grant of the present generation (environment/quota.ts). Writing that grant made
 *   the write of every older pass of this plan stale.
 *
 * A grant also never falls below the use, which is final only once Kubernetes enforces the lower limit (usage.ts).
 */
export function plan(observed: Observed, { now }: PlanContext): Plan<TenantResourceQuota> {
  const { root, tenant, holders } = observed;
  const ledger = new Ledger(root);
  const absence = tenantAbsence(root.metadata.name, tenant);
  const admitted = holders.filter(({ environment, quotas }) => quotas.length > 0 || ledger.has(environment));
  ledger.keepOnly(admitted.map(({ environment }) => environment));
  for (const holder of admitted) {
    ledger.hold(holder.environment, afterDecreases(holder, ledger));
    ledger.setOverQuota(holder.environment, useOverQuota(holder, ledger));
  }
  const quotas = holders.flatMap((holder) => holder.quotas);
  const used = usedIn(quotas);
  const balance = balanceOf(ledger, used);
  const reservations = observed.reservations.filter(({ until }) => until > now);
  const reserved = reservations.map((reservation) => reserve(reservation, ledger));
  const oldestFirst = admitted.toSorted((a, b) => byAge(a.environment, b.environment));
  if (!absence) for (const holder of oldestFirst) grantRises(holder, ledger);

  const status = {
    hard: hardOf(root),
    allocated: totalOf(ledger, sum(quotas.map(({ spec }) => resourcesOf(spec?.hard)))),
    used: totalOf(ledger, used),
    grants: [...admitted.map((holder) => grantOf(holder, ledger)), ...reserved],
    conditions: conditionsOf(observed, absence ? notReady(TENANT_NOT_FOUND, absence) : balance),
  };
  const wakeAt = util.earliest(reservations.map(({ until }) => until));
  return { writes: detachFromOtherTenant(TenantResourceQuota, root), status, wakeAt };
}

export function planInvalid(observed: Observed): Plan<TenantResourceQuota> {
  const writes = detachFromOtherTenant(TenantResourceQuota, observed.root);
  return { writes, status: { conditions: [referencesOf(observed)] } };
}

function conditionsOf(observed: Observed, readiness: PlannedCondition): PlannedCondition[] {
  const unknown = unknownKeysOf(observed.root);
  return [unknown.length > 0 ? stalled("InvalidSpec", util.summarize(unknown)) : readiness, referencesOf(observed)];
}

function referencesOf({ root, tenant }: Observed): PlannedCondition {
  return resolvedRefs([...missing("metadata.name", Tenant, root.metadata.name, tenant), ...unknownKeysOf(root)]);
}

function reserve({ environment, uid, resources }: Reservation, ledger: Ledger): Grant {
  const counted = ledger.counted(resources);
  ledger.holdFor(uid, counted);
  return { environment, uid, generation: 0, resources: toList(counted) };
}

function afterDecreases({ environment, quotas }: Holder, ledger: Ledger): Resources {
  const enforced = sum(quotas.map(({ spec }) => resourcesOf(spec?.hard)));
  const held = ledger.heldBy(environment, enforced);
  const stamp = String(environment.metadata.generation);
  if (!quotas.every(({ metadata }) => metadata.annotations?.[GENERATION_ANNOTATION] === stamp)) return held;
  const request = requestOf(environment);
  const needed = greatest([request, usedIn(quotas)]);
  return forKeys(held, (key) => {
    const isSeenLow = !exceeds(amount(enforced, key), amount(request, key)) && areCounted(quotas, key);
    return isSeenLow ? least(amount(held, key), amount(needed, key)) : amount(held, key);
  });
}

/**
 * Gives the use of each key in which it is above the quota or the grant. Other use is left out, so that Pod churn changes
 * no grant. While Kubernetes has not counted a key, the use that was last recorded stands.
 */
function useOverQuota({ environment, quotas }: Holder, ledger: Ledger): Resources {
  const enforced = sum(quotas.map(({ spec }) => resourcesOf(spec?.hard)));
  const reported = usedIn(quotas);
  const orRecorded = greatest([reported, ledger.overQuotaOf(environment)]);
  return new Map(
    [...ledger.heldBy(environment)].flatMap(([key, held]) => {
      const used = amount(areCounted(quotas, key) ? reported : orRecorded, key);
      return exceeds(used, least(held, amount(enforced, key))) ? [[key, used] as const] : [];
    }),
  );
}

function areCounted(quotas: ResourceQuota[], key: string): boolean {
  return quotas.length > 0 && quotas.every((quota) => isCounted(quota, key));
}

/** Grants every rise that an Environment asks for, or none if one does not fit. */
function grantRises({ environment, quotas }: Holder, ledger: Ledger): void {
  const held = ledger.heldBy(environment);
  const request = ledger.counted(requestOf(environment));
  if (keysAbove(request, held).length === 0 || isPaused(environment) || isTerminating(environment)) return;
  const hasMovedIn = quotas.some(({ metadata }) => metadata.namespace === environment.spec.namespace);
  if (!hasMovedIn || asksAsInBackup(environment) || validateEnvironment(environment).length > 0) return;
  if (ledger.shortfalls(environment, held).length === 0) ledger.hold(environment, raisedTo(held, request));
}

function grantOf({ environment }: Holder, ledger: Ledger): Grant {
  const { name, generation = 0 } = environment.metadata;
  const grant = {
    environment: name,
    uid: uidOf(environment),
    generation,
    resources: toList(ledger.heldBy(environment)),
  };
  const overQuota = ledger.overQuotaOf(environment);
  return overQuota.size > 0 ? { ...grant, overQuota: toList(overQuota) } : grant;
}

/** Shows a sum as KubeGems does, with every counted key and with `limits.storage`. */
function totalOf(ledger: Ledger, resources: Resources): Record<string, string> {
  const total = sum([ledger.counted(new Map()), resources]);
  return toList(new Map(total).set(LIMITS_STORAGE, amount(total, "requests.storage")));
}

function balanceOf({ hard, granted, total }: Ledger, used: Resources): PlannedCondition {
  const excesses = keysAbove(total, hard).map((key) => {
    const text = (resources: Resources): string => formatQuantity(amount(resources, key));
    const isOver = (resources: Resources): boolean => exceeds(amount(resources, key), amount(hard, key));
    const budget = `budget is ${text(hard)}`;
    if (isOver(granted))
      return `${key}: ${text(granted)} granted, ${budget}${isOver(used) ? `, ${text(used)} in use` : ""}`;
    return `${key}: ${isOver(used) ? `${text(used)} in use` : `${text(total)} granted or in use`}, ${budget}`;
  });
  return excesses.length > 0 ? notReady("Overcommitted", excesses.join("; ")) : ready("The grants fit in the budget");
}
