import { ensure, notReady, type PlannedCondition, ResourceQuota, ready, type Write } from "../../../shared/index.ts";
import { type Ledger, requestOf } from "../budget/ledger.ts";
import { asksAsInBackup } from "../budget/restore.ts";
import { GENERATION_ANNOTATION } from "../labels.ts";
import { amount, forKeys, hasResources, keysAbove, least, type Resources, toList } from "../resources.ts";
import type { Environment } from "./api.ts";
import { childMetadata } from "./children.ts";
import { GO_ON } from "./restore.ts";

export const QUOTA_EXCEEDED = "QuotaExceeded";
export const AWAITING_GRANT = "AwaitingGrant";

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

export function ensureQuota(environment: Environment, hard: Resources, seen: ResourceQuota | undefined): Write[] {
  const annotations = { [GENERATION_ANNOTATION]: String(environment.metadata.generation) };
  const metadata = childMetadata(environment, "resourceQuotaName", annotations);
  const intact = hasResources(seen?.spec?.hard, hard) && !seen?.spec?.scopes && !seen?.spec?.scopeSelector;
  return ensure(environment, ResourceQuota, { metadata, spec: { hard: toList(hard) } }, seen, { intact }).writes;
}
