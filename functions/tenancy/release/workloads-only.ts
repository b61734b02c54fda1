import type { Context } from "lull";
import { isTerminating, Pod, sameKind } from "lull/kinds";
import { isWorkload } from "../workloads.ts";
import { needsApply } from "./apply.ts";
import { type ObservedRelease, readObjects } from "./observe.ts";
import { isRecorded } from "./ownership.ts";
import { belongsTo, type ReleaseRecord } from "./record.ts";
import { liveOf, type Ref, type Rendered } from "./render.ts";

/* A Pod's event says nothing of a release's other objects, so a settled release has only its workloads and Pods read. */

/** Reads those, and gives undefined unless the release needs no write. A write must rest on a read of all objects. */
export async function readWorkloadsOnly(
  release: ObservedRelease,
  record: ReleaseRecord,
  ctx: Context,
): Promise<Partial<ObservedRelease> | undefined> {
  if (!isSettled(release, record)) return undefined;
  const objects = record.render.objects.filter(hasPods);
  const part = { ...record, inventory: objects, render: { ...record.render, objects, hooks: [] } };
  const found = await readObjects(release, part, ctx);
  const isIntact = objects.every((item) => isAsApplied(item, record, { ...release, ...found }));
  return isIntact ? { ...found, isPresumedInSync: true } : undefined;
}

/** Says whether the status shows the stored revision as Applied, and nothing has begun since. */
function isSettled(release: ObservedRelease, record: ReleaseRecord): boolean {
  const { root, wanted, stored, storedStatus, chart, results, namespaceState } = release;
  if (!wanted || !stored || !belongsTo(root, stored.secret) || namespaceState !== "active") return false;
  const isApplied = storedStatus?.state === "Applied" && storedStatus.revision === record.revision;
  return isApplied && !record.operation && !chart && results.length === 0;
}

function hasPods(ref: Ref): boolean {
  return isWorkload(ref) || sameKind(ref.kind, Pod);
}

function isAsApplied(item: Rendered, record: ReleaseRecord, release: ObservedRelease): boolean {
  const live = liveOf(release, item);
  return !needsApply(item, record, release) && (!live || (isRecorded(live, record) && !isTerminating(live)));
}
