import { FUNCTION_LABEL, identityOf, inSystem, PART_OF, VERSION } from "../api/install.ts";
import { REVISION, SWEEP_MS } from "../api/settings.ts";
import { apply, patch } from "../api/writes.ts";
import { Lease } from "../kube/kinds.ts";
import type { FunctionClient } from "../reconcile/client.ts";
import { sendWrite, writeOwn } from "../reconcile/send-write.ts";
import { sortedUnique } from "../util/values.ts";

export const LEASE_ANNOTATIONS = { version: "lull.dev/version", roots: "lull.dev/roots", failing: "lull.dev/failing" };
/** A function is overdue only after it has missed two sweeps, since events can be lost. */
export const OVERDUE_SWEEPS = 2.5;
const MAX_FAILING = 20;
const MADE_BY_FUNCTION = "lull.dev/made-by-function";

function revisionOf({ settings }: FunctionClient): string {
  return settings.get(REVISION) || VERSION;
}

function getLease({ fn, read }: FunctionClient): Promise<Lease | undefined> {
  return read.get(Lease, inSystem(identityOf(fn.name)));
}

/** Whether this revision has yet to finish a sweep. */
export async function isNewRevision(client: FunctionClient): Promise<boolean> {
  return (await getLease(client))?.spec?.holderIdentity !== revisionOf(client);
}

/**
 * The Lease locks nothing. It is how a function that is dead can be told from one that is asleep. Argo CD never
 * applies a Lease, so a function makes its own if need be.
 */
export async function renewLease(client: FunctionClient, roots: number, failing: string[]): Promise<void> {
  const { fn, settings, rest, log } = client;
  const lease = await getLease(client);
  const annotations = {
    [LEASE_ANNOTATIONS.version]: VERSION,
    [LEASE_ANNOTATIONS.roots]: String(roots),
    [LEASE_ANNOTATIONS.failing]: JSON.stringify(sortedUnique(failing).slice(0, MAX_FAILING)),
  };
  // A MicroTime has exactly six decimals.
  const spec = { holderIdentity: revisionOf(client), renewTime: new Date().toISOString().replace("Z", "000Z") };
  const leaseDurationSeconds = Math.ceil(settings.get(SWEEP_MS) / 1000);
  // If a write is stale, another replica has just renewed the Lease.
  if (lease) {
    // The interval is the manifests' to set, unless it was a function that made the Lease.
    const own = lease.metadata.annotations?.[MADE_BY_FUNCTION] ? { leaseDurationSeconds } : {};
    return void (await writeOwn(rest, patch(Lease, lease, { metadata: { annotations }, spec: { ...spec, ...own } })));
  }
  const metadata = {
    ...inSystem(identityOf(fn.name)),
    labels: { ...PART_OF, [FUNCTION_LABEL]: fn.name },
    annotations: { ...annotations, [MADE_BY_FUNCTION]: "true" },
  };
  const body = { apiVersion: Lease.apiVersion, kind: Lease.kind, metadata, spec: { ...spec, leaseDurationSeconds } };
  // Unlike a create, an apply names its object, so RBAC can allow this one alone.
  const result = await sendWrite(rest, apply(Lease, body, undefined));
  if (result.outcome === "refused") log.warn({ error: result.message }, `could not make Lease ${metadata.name}`);
}
