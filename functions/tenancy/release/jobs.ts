import { util } from "lull";
import { Job, type Manifest, type Obj, Pod, sameKind } from "lull/kinds";
import type { ReleaseRecord } from "./record.ts";
import { type Rendered, refId } from "./render.ts";

/*
 * A Job, or a Pod that is meant to end, is created once in a revision. Nothing tells whether a missing one had
 * finished, and running a migration twice does more harm than not running it.
 */

export function runsOnce(item: Rendered): boolean {
  const { spec } = item.body;
  const restartPolicy = util.isRecord(spec) ? spec.restartPolicy : undefined;
  return (
    sameKind(item.kind, Job) ||
    (sameKind(item.kind, Pod) && (restartPolicy === "Never" || restartPolicy === "OnFailure"))
  );
}

/** Says whether this revision has created the object already. */
export function hasRun(item: Rendered, { hashes }: ReleaseRecord): boolean {
  return runsOnce(item) && Object.hasOwn(hashes, refId(item));
}

export function ttlOf(object: Obj): number | undefined {
  const ttl = sameKind(object, Job) && util.isRecord(object.spec) ? object.spec.ttlSecondsAfterFinished : undefined;
  return typeof ttl === "number" ? ttl : undefined;
}

export function withTtl(job: Manifest, ttlSecondsAfterFinished: number | undefined): Manifest {
  return { ...job, spec: { ...(util.isRecord(job.spec) && job.spec), ttlSecondsAfterFinished } };
}
