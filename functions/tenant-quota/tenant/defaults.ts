import { defineSetting, ensure, inSequence, patch, runtime, util, type Write } from "lull";
import { conditionOf, isRestored, isTerminating, type Kind, type ManagedFields, type Obj } from "lull/kinds";
import { parseDuration } from "lull/schema";
import { FUNCTION_NAME, TENANT_LABEL } from "../labels.ts";
import type { Tenant } from "./api.ts";

/* A Tenant's budget and policy are its author's. lull makes one only if none comes, and gives it no spec. */

export const AWAITING_OBJECTS = "AwaitingObjects";
/** The tool that applied a Tenant has this long to apply its budget and policy. */
export const TENANT_GRACE = defineSetting("LULL_TENANT_GRACE", "10s", parseDuration);

/** Gives the time at which lull makes what is missing. The wait starts when a pass first reports it. */
export function endOfGrace(root: Tenant, graceMs: number, now: Date): Date {
  // The runtime has a longer wait for a restored root.
  if (isRestored(root)) return now;
  const { reason, lastTransitionTime } = conditionOf(root, "Ready") ?? {};
  const isFirst = reason === undefined || reason === "Ready" || !lastTransitionTime;
  return new Date((isFirst ? now.getTime() : Date.parse(lastTransitionTime)) + graceMs);
}

/** Creates or adopts a budget or a policy. */
export function ensureOwned(root: Tenant, kind: Kind, seen: Obj | undefined): Write[] {
  if (seen && isTerminating(seen)) return [];
  const wanted = { metadata: { labels: { [TENANT_LABEL]: root.metadata.name } } };
  const { writes } = ensure(root, kind, wanted, seen, { adopt: true });
  return inSequence(kind.kind, writes.length > 0 || !seen ? writes : giveUpSpec(kind, seen));
}

/** Says whether anyone has written an object's spec. Without managed fields, nothing shows that nobody has. */
export function isDeclared({ metadata: { managedFields } }: Obj): boolean {
  return managedFields?.some(ownsSpec) ?? true;
}

function ownsSpec({ fieldsV1 }: ManagedFields): boolean {
  return util.isRecord(fieldsV1) && "f:spec" in fieldsV1;
}

/** An earlier lull wrote a spec, and a server-side apply of those fields would conflict with it. */
function giveUpSpec(kind: Kind, seen: Obj): Write[] {
  const steps = (seen.metadata.managedFields ?? []).flatMap((entry, i) =>
    entry.manager === runtime.identityOf(FUNCTION_NAME) && ownsSpec(entry)
      ? { op: "remove", path: `/metadata/managedFields/${i}/fieldsV1/f:spec` }
      : [],
  );
  return steps.length > 0 ? [patch(kind, seen, steps)] : [];
}
