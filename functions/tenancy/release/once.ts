import { isRecord, Job, type Manifest, type Obj, Pod } from "../../../shared/index.ts";
import type { ReleaseRecord } from "./record.ts";
import { type Item, isKind, refId } from "./render.ts";

/*
 * A Job, or a Pod that is meant to end, is made once in a revision. When it is missing, nothing tells whether it had
 * finished, and a second run of a seed or a migration does more harm than none.
 */

export function runsOnce(item: Item): boolean {
  const { spec } = item.body;
  const restartPolicy = isRecord(spec) ? spec.restartPolicy : undefined;
  return isKind(item, Job) || (isKind(item, Pod) && (restartPolicy === "Never" || restartPolicy === "OnFailure"));
}

/** Whether this revision has made it already. */
export function hasRun(item: Item, { hashes }: ReleaseRecord): boolean {
  return runsOnce(item) && Object.hasOwn(hashes, refId(item));
}

/** A Job's `ttlSecondsAfterFinished`. */
export function ttlOf({ apiVersion, kind, spec }: Obj): number | undefined {
  const isJob = apiVersion === Job.apiVersion && kind === Job.kind;
  const ttl = isJob && isRecord(spec) ? spec.ttlSecondsAfterFinished : undefined;
  return typeof ttl === "number" ? ttl : undefined;
}

export function withTtl(job: Manifest, ttlSecondsAfterFinished: number | undefined): Manifest {
  return { ...job, spec: { ...(isRecord(job.spec) && job.spec), ttlSecondsAfterFinished } };
}
