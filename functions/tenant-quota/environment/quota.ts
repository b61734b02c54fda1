import { ensure, notReady, type PlannedCondition, ready, type Write } from "lull";
import { ResourceQuota } from "lull/kinds";
import { type Ledger, requestOf } from "../budget/ledger.ts";
import { asksAsInBackup } from "../budget/restore.ts";
import { usedIn } from "../budget/usage.ts";
import { heldIn } from "../holds.ts";
import { GENERATION_ANNOTATION } from "../labels.ts";
import { amount, forKeys, hasResources, keysAbove, least, type Resources, resourcesOf, toList } from "../resources.ts";
import { type Environment, specOf } from "./api.ts";
import { childMetadata, childrenAmong } from "./children.ts";
import { GO_ON } from "./restore.ts";
import type { Kept } from "./takeover.ts";

export const QUOTA_EXCEEDED = "QuotaExceeded";
export const AWAITING_GRANT = "AwaitingGrant";

/** Use alone changes an Environment's status at most this often, since each change wakes all of the tenant's roots. */
const USE_INTERVAL_MS = 30_000;

export interface Share {
  /** Says how much its ResourceQuota may allow of each counted key. */
  allowed: Resources;
  condition: PlannedCondition;
}

/** Computes what the ledger lets an Environment have, given what its ResourceQuota enforces now. */
export function shareOf(environment: Environment, ledger: Ledger, enforced: Resources): Share {
  const request = ledger.counted(requestOf(environment));
  const held = ledger.heldBy(environment, enforced);
  // Nothing rises under a grant of an older generation, since a stalled pass may still lower that grant.
  const ceiling = ledger.isCurrent(environment) ? held : enforced;
  const allowed = forKeys(request, (key) => [request, held, ceiling].map((each) => amount(each, key)).reduce(least));
  if (keysAbove(request, allowed).length === 0)
    return { allowed, condition: ready(`Namespace ${environment.spec.namespace} has the quota that was asked for`) };

  const shortfalls = ledger.shortfalls(environment, held);
  const waiting = asksAsInBackup(environment)
    ? `This object comes from a backup, so its increase waits for the tenant's other Environments. ${GO_ON}`
    : `Waiting for TenantResourceQuota ${environment.spec.tenant} to record the grant`;
  const condition =
    shortfalls.length > 0 ? notReady(QUOTA_EXCEEDED, shortfalls.join("; ")) : notReady(AWAITING_GRANT, waiting);
  return { allowed, condition };
}

/** Holds up a rename until Kubernetes enforces the new ResourceQuota. Without the former one, any Pod would be admitted. */
export function awaitSuccessor(environment: Environment, quotas: ResourceQuota[]): PlannedCondition | undefined {
  const { namespace, resourceQuotaName } = specOf(environment);
  const here = childrenAmong(environment, quotas, "resourceQuotaName").filter(
    ({ metadata }) => metadata.namespace === namespace,
  );
  const successor = here.length > 1 ? here.find(({ metadata }) => metadata.name === resourceQuotaName) : undefined;
  return successor?.spec?.hard && !successor.status?.hard
    ? notReady(AWAITING_GRANT, `Waiting for Kubernetes to enforce ResourceQuota ${resourceQuotaName}`)
    : undefined;
}

/** Gives `status.used` for the keys of `granted`. If a change has to wait, it gives the stored value and a time to wake. */
export function reportUse(
  environment: Environment,
  quotas: ResourceQuota[],
  granted: Record<string, string> | undefined,
  now: Date,
): { used?: Record<string, string>; wakeAt?: Date } {
  if (!granted) return {};
  const { used: stored, lastUpdateTime = "" } = environment.status ?? {};
  const reported = usedIn(childrenAmong(environment, quotas, "resourceQuotaName"));
  if (stored && reported.size === 0) return { used: stored };
  const used = forKeys(resourcesOf(granted), (key) => amount(reported, key));
  if (hasResources(stored, used)) return { used: stored };
  const due = new Date(Date.parse(lastUpdateTime) + USE_INTERVAL_MS);
  const isWrittenAnyway = !stored || !hasResources(environment.status?.granted, resourcesOf(granted));
  return due > now && !isWrittenAnyway ? { used: stored, wakeAt: due } : { used: toList(used) };
}

export function ensureQuota(
  environment: Environment,
  hard: Resources,
  seen: ResourceQuota | undefined,
  kept: Kept,
): Write[] {
  const annotations = {
    [GENERATION_ANNOTATION]: String(environment.metadata.generation),
    ...((kept.holds.record || heldIn(seen)) && kept.holds.annotation),
  };
  const metadata = childMetadata(environment, "resourceQuotaName", annotations);
  const spec = { ...(kept.scopes && seen?.spec), hard: toList(hard) };
  const hasScopes = Boolean(seen?.spec?.scopes || seen?.spec?.scopeSelector);
  const intact = hasResources(seen?.spec?.hard, hard) && (kept.scopes || !hasScopes);
  return ensure(environment, ResourceQuota, { metadata, spec }, seen, { intact }).writes;
}
