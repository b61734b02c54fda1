import { type PlannedCondition, takeoverHeld, util } from "lull";
import type { LimitRange, ResourceQuota } from "lull/kinds";
import { type Ledger, requestOf } from "../budget/ledger.ts";
import { Holds, heldIn } from "../holds.ts";
import { GENERATION_ANNOTATION } from "../labels.ts";
import { amount, keysAbove, type Resources, resourcesOf } from "../resources.ts";
import { Environment, specOf } from "./api.ts";
import { childrenAmong } from "./children.ts";
import { isAsSpecified } from "./limits.ts";
import type { Observed } from "./observe.ts";
import { pullSecretChanges } from "./pull-secrets.ts";

/*
 * A tenant may be able to write the objects in its namespace, so nothing there can prove a takeover. They count only until
 * lull first reports a quota, which is before it lets anyone in. From then on the holds are those in the status, and each
 * ends when either the spec or the held value changes.
 */

const QUOTA_FIELD = "the quota of ";

/** Says what stays as KubeGems left it. */
export interface Kept {
  /** These keys of the ResourceQuota keep their limit, or stay without one. */
  quotaKeys: string[];
  scopes: boolean;
  limitRange: boolean;
  /** These ServiceAccounts keep their pull secrets. */
  accounts: string[];
  holds: Holds;
}

export function keptFromKubeGems(observed: Observed, ledger: Ledger): Kept {
  const { root, quotas, limitRanges, accounts } = observed;
  const spec = specOf(root);
  const present = <T extends ResourceQuota | LimitRange>(children: T[], name: string): T | undefined =>
    children.find(({ metadata }) => metadata.namespace === spec.namespace && metadata.name === name);
  const quota = present(childrenAmong(root, quotas, "resourceQuotaName"), spec.resourceQuotaName);
  const limits = present(childrenAmong(root, limitRanges, "limitRangeName"), spec.limitRangeName);
  const holds = holdsOf(root, quota);
  const { scopes, scopeSelector } = quota?.spec ?? {};
  return {
    quotaKeys: quota ? heldKeys(root, holds, resourcesOf(quota.spec?.hard), ledger) : [],
    scopes: Boolean(scopes || scopeSelector) && holds.keeps("the ResourceQuota's scopes", scopes, scopeSelector),
    limitRange:
      limits !== undefined &&
      !isAsSpecified(root, limits) &&
      holds.keeps("the LimitRange's limits", limits.spec?.limits, spec.limitRange),
    accounts: pullSecretChanges(root, accounts).flatMap(({ account: { metadata, imagePullSecrets }, wanted }) =>
      holds.keeps(`the imagePullSecrets of ServiceAccount ${metadata.name}`, imagePullSecrets, wanted)
        ? metadata.name
        : [],
    ),
    holds,
  };
}

function holdsOf(root: Environment, quota: ResourceQuota | undefined): Holds {
  if (root.status?.granted) return new Holds(root, root.status.held);
  // Every lull has annotated its ResourceQuotas with a generation.
  const isFromKubeGems = quota && quota.metadata.annotations?.[GENERATION_ANNOTATION] === undefined;
  // The annotation is for a pass that died before it stored the status, and for a backup, which has no status.
  return new Holds(root, isFromKubeGems ? "any" : heldIn(quota));
}

function heldKeys(root: Environment, holds: Holds, enforced: Resources, ledger: Ledger): string[] {
  const request = requestOf(root);
  const wanted = new Map([...request, ...ledger.counted(request)]);
  // No hold keeps a limit that is above the grant.
  const ungranted = keysAbove(ledger.counted(enforced), ledger.heldBy(root, enforced));
  const textIn = (resources: Resources, key: string): string | undefined => resources.get(key)?.nanos.toString();
  return [...new Set([...enforced.keys(), ...wanted.keys()])].filter(
    (key) =>
      textIn(enforced, key) !== textIn(wanted, key) &&
      !ungranted.includes(key) &&
      holds.keeps(`${QUOTA_FIELD}${key}`, textIn(enforced, key), textIn(request, key)),
  );
}

/** Lists the keys of its ResourceQuota that an Environment's status says are held. */
export function heldKeysIn({ status }: Environment): string[] {
  return Object.keys(status?.held ?? {}).flatMap((field) =>
    field.startsWith(QUOTA_FIELD) ? field.slice(QUOTA_FIELD.length) : [],
  );
}

/** Gives the `wanted` limits, with each of `keys` as it is `enforced`. */
export function withHeldKeys(wanted: Resources, enforced: Resources, keys: string[]): Resources {
  return new Map([
    ...[...wanted].filter(([key]) => !keys.includes(key)),
    ...keys.filter((key) => enforced.has(key)).map((key) => [key, amount(enforced, key)] as const),
  ]);
}

/** Names what is held. It gives undefined if nothing is. */
export function heldCondition({ holds: { fields } }: Kept): PlannedCondition | undefined {
  if (fields.length === 0) return undefined;
  const what = `lull keeps what KubeGems left, and would otherwise change ${util.summarize(fields, ", ")}`;
  return takeoverHeld(Environment.kind, what, "ask for the values that you want (an omitted key of the budget is 0)");
}
