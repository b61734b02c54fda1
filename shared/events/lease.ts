import { identityOf, inSystem, VERSION } from "../install.ts";
import { Lease } from "../kube/kinds.ts";
import { writeOwn } from "../kube/writer.ts";
import { sortedUnique } from "../model/values.ts";
import { patch } from "../model/writes.ts";
import type { Runtime } from "../runtime.ts";
import { REVISION } from "../settings.ts";

export const LEASE_MARKS = { version: "lull.dev/version", roots: "lull.dev/roots", failing: "lull.dev/failing" };
const MAX_FAILING = 20;

function revisionOf({ settings }: Runtime): string {
  return settings.get(REVISION) || VERSION;
}

function findLease({ fn, read }: Runtime): Promise<Lease | undefined> {
  return read.find(Lease, inSystem(identityOf(fn.name)));
}

/** Whether this revision has yet to finish a sweep. */
export async function isNewRevision(runtime: Runtime): Promise<boolean> {
  const lease = await findLease(runtime);
  return lease !== undefined && lease.spec?.holderIdentity !== revisionOf(runtime);
}

/** The Lease locks nothing. It is how a function that is dead can be told from one that is asleep. */
export async function renewLease(runtime: Runtime, roots: number, failing: string[]): Promise<void> {
  const lease = await findLease(runtime);
  if (!lease) return runtime.log.warn(`Lease ${identityOf(runtime.fn.name)} is missing; apply lull's manifests again`);
  const annotations = {
    [LEASE_MARKS.version]: VERSION,
    [LEASE_MARKS.roots]: String(roots),
    [LEASE_MARKS.failing]: JSON.stringify(sortedUnique(failing).slice(0, MAX_FAILING)),
  };
  // A MicroTime has exactly six decimals.
  const spec = { holderIdentity: revisionOf(runtime), renewTime: new Date().toISOString().replace("Z", "000Z") };
  // If this is stale, another replica has just renewed it.
  await writeOwn(runtime.rest, patch(Lease, lease, { metadata: { annotations }, spec }));
}
