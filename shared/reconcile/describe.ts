import type { Result, Write } from "../api/writes.ts";
import { Secret } from "../kube/kinds.ts";
import { type Key, keyText, sameKind } from "../kube/objects.ts";
import type { PassReport } from "./loop.ts";

/** A write as a person may see it. */
export interface ShownWrite {
  op: Write["op"];
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
  as?: string;
  body?: object;
  /** Why a delete is made. */
  reason?: string;
}

export interface ShownReport extends Pick<PassReport, "outcome" | "changes" | "status"> {
  root: string;
  writes: (ShownWrite & { outcome: Result["outcome"]; message?: string })[];
  wakeAt?: string;
}

/** A Secret's annotations can hold its data too, and so can any object that is written for an impersonated user. */
function mayHoldSecrets({ kind, as }: Write): boolean {
  return sameKind(kind, Secret) || as !== undefined;
}

export function showWrite(write: Write): ShownWrite {
  const { apiVersion, kind } = write.kind;
  const shown = { op: write.op, apiVersion, kind, ...write.at, as: write.as };
  if (write.op === "delete") return { ...shown, reason: write.reason };
  return { ...shown, body: mayHoldSecrets(write) ? undefined : write.body };
}

export function showReport(key: Key, { outcome, delegate, changes, results, status, wakeAt }: PassReport): ShownReport {
  const writes = results.map((result) => ({
    ...showWrite(result.write),
    // A status is shown once, below.
    ...(result.write.op === "status" && { body: undefined }),
    outcome: result.outcome,
    message: result.outcome === "refused" && !mayHoldSecrets(result.write) ? result.message : undefined,
  }));
  return { root: keyText(delegate ?? key), outcome, changes, writes, status, wakeAt: wakeAt?.toISOString() };
}
