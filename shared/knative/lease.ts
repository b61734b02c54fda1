import { identityOf, inSystem, VERSION } from "../api/install.ts";
import { REVISION } from "../api/settings.ts";
import { patch } from "../api/writes.ts";
import { Lease } from "../kube/kinds.ts";
import type { FunctionClient } from "../reconcile/client.ts";
import { writeOwn } from "../reconcile/send-write.ts";
import { sortedUnique } from "../util/values.ts";

export const LEASE_ANNOTATIONS = { version: "lull.dev/version", roots: "lull.dev/roots", failing: "lull.dev/failing" };
/** A function is overdue only after it has missed two sweeps, since events can be lost. */
export const OVERDUE_SWEEPS = 2.5;
const MAX_FAILING = 20;

function revisionOf({ settings }: FunctionClient): string {
  return settings.get(REVISION) || VERSION;
}

function getLease({ fn, read }: FunctionClient): Promise<Lease | undefined> {
  return read.get(Lease, inSystem(identityOf(fn.name)));
}

/** Whether this revision has yet to finish a sweep. */
export async function isNewRevision(client: FunctionClient): Promise<boolean> {
  const lease = await getLease(client);
  return lease !== undefined && lease.spec?.holderIdentity !== revisionOf(client);
}

/** The Lease locks nothing. It is how a function that is dead can be told from one that is asleep. */
export async function renewLease(client: FunctionClient, roots: number, failing: string[]): Promise<void> {
  const lease = await getLease(client);
  if (!lease) return client.log.warn(`Lease ${identityOf(client.fn.name)} is missing; apply lull's manifests again`);
  const annotations = {
    [LEASE_ANNOTATIONS.version]: VERSION,
    [LEASE_ANNOTATIONS.roots]: String(roots),
    [LEASE_ANNOTATIONS.failing]: JSON.stringify(sortedUnique(failing).slice(0, MAX_FAILING)),
  };
  // A MicroTime has exactly six decimals.
  const spec = { holderIdentity: revisionOf(client), renewTime: new Date().toISOString().replace("Z", "000Z") };
  // If this is stale, another replica has just renewed it.
  await writeOwn(client.rest, patch(Lease, lease, { metadata: { annotations }, spec }));
}
