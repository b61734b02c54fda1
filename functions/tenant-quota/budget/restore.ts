import { type Context, type Reader, util } from "lull";
import { formerUidOf, getEach, isRestored, metadataOf, type Obj, ResourceQuota } from "lull/kinds";
import { isLabelValue, RESTORE_WAIT } from "lull/schema";
import { isOrphanedChild } from "../copies.ts";
import type { Environment } from "../environment/api.ts";
import { CLAIM_ANNOTATION, ENVIRONMENT_LABEL, hasLabels, TENANT_LABEL } from "../labels.ts";
import { getNamespace } from "../reads.ts";
import { greatest, type Resources, resourcesOf } from "../resources.ts";
import { requestOf } from "./ledger.ts";
import type { Holder } from "./observe.ts";

/* A restore loses the grants. Each comes back once both an Environment and its ResourceQuota have. */

/** A reservation keeps the share of an Environment while only it, or only its ResourceQuota, has been restored. */
export interface Reservation {
  environment: string;
  /** This is the uid in the backup, so a reservation allows no Environment anything. */
  uid: string;
  resources: Resources;
  until: Date;
}

/**
 * Says whether an Environment's request is still the one from a backup. If its ResourceQuota allows less, it was
 * waiting for room then, and what looks free now may be the share of one that is yet to be restored.
 */
export function asksAsInBackup(environment: Environment): boolean {
  return isRestored(environment) && environment.metadata.generation === 1;
}

/** Lists the metadata of the ownerless ResourceQuotas that have a tenant's label. */
export async function orphansOf(read: Reader, tenant: string): Promise<Obj[]> {
  const matchLabels = { [TENANT_LABEL]: tenant };
  const ifOrphan = (quota: Obj): Obj | undefined => (isOrphanedChild(quota, matchLabels) ? quota : undefined);
  return isLabelValue(tenant) ? read.list(metadataOf(ResourceQuota), { labels: { matchLabels } }, ifOrphan) : [];
}

export async function reservationsFor(holders: Holder[], orphans: Obj[], ctx: Context): Promise<Reservation[]> {
  const names = new Set<string | undefined>(holders.map(({ environment }) => environment.metadata.name));
  const early = orphans.filter(({ metadata }) => !names.has(metadata.labels?.[ENVIRONMENT_LABEL]));
  const forEnvironments = holders.flatMap(({ environment, quotas }) => {
    const uid = formerUidOf(environment);
    if (!uid || quotas.length > 0) return [];
    const until = endOfWait(environment, ctx);
    return { environment: environment.metadata.name, uid, resources: requestOf(environment), until };
  });
  const forQuotas = await getEach(early, (orphan) => reservationForQuota(orphan, ctx));
  return util.uniqueBy([...forQuotas, ...forEnvironments], ({ uid }) => uid);
}

/** A ResourceQuota's labels are only a hint, so its Namespace must have them too, and a claim. */
async function reservationForQuota({ metadata }: Obj, ctx: Context): Promise<Reservation | undefined> {
  const { [TENANT_LABEL]: tenant = "", [ENVIRONMENT_LABEL]: environment = "" } = metadata.labels ?? {};
  const namespace = await getNamespace(ctx.read, metadata.namespace ?? "");
  const uid = namespace?.metadata.annotations?.[CLAIM_ANNOTATION];
  if (!uid || !hasLabels(namespace, { [TENANT_LABEL]: tenant, [ENVIRONMENT_LABEL]: environment })) return undefined;
  const quota = await ctx.read.get(ResourceQuota, metadata);
  if (!quota) return undefined;
  const resources = greatest([quota.spec?.hard, quota.status?.used].map(resourcesOf));
  return { environment, uid, resources, until: endOfWait(quota, ctx) };
}

function endOfWait({ metadata }: Obj, { settings }: Context): Date {
  return new Date(Date.parse(metadata.creationTimestamp ?? "") + settings.get(RESTORE_WAIT));
}
