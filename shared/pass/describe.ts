import { type Key, keyText } from "../kube/objects.ts";
import type { Write } from "../model/writes.ts";
import type { PassReport } from "./pass.ts";

/** A write as a person may see it. */
export interface ShownWrite {
  op: Write["op"];
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
  as?: string;
  body?: object;
}

/** The body of a write to a Secret is left out whole: its annotations can hold the data too. */
export function showWrite(write: Write): ShownWrite {
  const { apiVersion, kind } = write.kind;
  const body = write.op === "delete" || kind === "Secret" ? undefined : write.body;
  return { op: write.op, apiVersion, kind, ...write.at, as: write.as, body };
}

export function showReport(key: Key, { outcome, delegate, changes, results, status, wakeAt }: PassReport): object {
  const writes = results.map((result) => ({
    ...showWrite(result.write),
    // A status is shown once, below.
    ...(result.write.op === "status" && { body: undefined }),
    outcome: result.outcome,
    message: result.outcome === "refused" && result.write.kind.kind !== "Secret" ? result.message : undefined,
  }));
  return { root: keyText(delegate ?? key), outcome, changes, writes, status, wakeAt };
}
