import {
  compareText,
  type Delete,
  type Difference,
  type Kind,
  type PreviewedWrite,
  type Reader,
  Secret,
} from "../../../shared/index.ts";
import type { State } from "../api.ts";
import { type Failure, refused } from "../failure.ts";
import { hookDeletes, hooksOf, isDue, runHooks } from "../release/hooks.ts";
import { applyWrite, firstConflict, leaving, needsApply, pruneWrites, started } from "../release/lifecycle.ts";
import { isOurs } from "../release/marks.ts";
import type { SeenRelease } from "../release/observe.ts";
import { chartFailure, removalAt, type Site } from "../release/plan.ts";
import type { ReleaseRecord } from "../release/record.ts";
import { type Item, type Ref, safeError } from "../release/render.ts";
import { liveOf } from "../release/step.ts";
import { isWorkload } from "../workloads.ts";
import { changesBetween } from "./changes.ts";

interface ObjectPreview {
  apiVersion: string;
  kind: string;
  name: string;
  action: "create" | "update" | "adopt" | "delete" | "none";
  /** Whether the API server has judged the write. */
  checked: boolean;
  changes: Difference[];
}

export interface ReleasePreview {
  namespace: string;
  chartName: string;
  state: State;
  errorMessage?: string;
  revision?: number;
  hooks: { event: string; kind: string; name: string }[];
  objects: ObjectPreview[];
}

/** A delete that a walk would make. */
export type DeletePreview = Pick<PreviewedWrite, "apiVersion" | "kind" | "namespace" | "name"> & { reason: string };

interface Previewed {
  shown: ReleasePreview;
  deletes: DeletePreview[];
}

type Tried = { shown: ObjectPreview; failure?: Failure };

/** `applier` impersonates. */
export async function previewRelease(seen: SeenRelease, site: Site, applier: Reader): Promise<Previewed> {
  const { id, wanted, stored, chart } = seen;
  const base = chart?.is === "rendered" ? chart.next : stored?.record;
  const outcome = (state: State, failure: Failure | undefined) => ({
    namespace: id.namespace,
    chartName: id.label,
    state: failure?.state ?? state,
    errorMessage: failure && safeError(failure.message, [base?.render, stored?.record.render]),
    revision: base?.revision,
  });
  const stopped = wanted?.faults.length
    ? chartFailure(seen)
    : (seen.unreadable ?? (wanted && (chartFailure(seen) ?? (base && firstConflict(base, seen)))));
  const idle = (failure?: Failure): ReleasePreview => ({ ...outcome("Removing", failure), hooks: [], objects: [] });
  if (stopped || !base) return { shown: idle(stopped), deletes: [] };

  const removal = wanted ? undefined : removalAt(seen, site);
  if (removal?.is === "wait") return { shown: { ...idle(), errorMessage: removal.why }, deletes: [] };
  const ofRecord = removal ? [deleteOf(Secret, seen.root.metadata.namespace, seen.name, removal.why)] : [];
  if (removal?.is === "leave") return { shown: idle(), deletes: ofRecord };

  const record = wanted ? started(base, seen) : leaving(base, seen, site === "open");
  const pruned = pruneWrites(record, seen);
  const tried: Tried[] = [];
  for (const item of wanted ? record.render.objects : []) tried.push(await tryApply(item, record, seen, site, applier));
  for (const write of pruned) tried.push(await tryDelete(write, applier));

  const hooks = hooksOf(record).filter((hook) => isDue(hook, record));
  const failure =
    (runHooks("pre", record, seen) ?? runHooks("post", record, seen))?.failure ??
    tried.find((each) => each.failure)?.failure;
  const shown = {
    ...outcome(wanted ? (hooks.length > 0 ? "Progressing" : "Applied") : "Removing", failure),
    hooks: hooks.map(({ event, kind, name }) => ({ event, kind: kind.kind, name })),
    objects: tried.map(({ shown }) => shown).sort((a, b) => compareText(a.kind, b.kind) || compareText(a.name, b.name)),
  };
  const deletes = [
    ...hookDeletes(record, seen).map(({ ref, reason }) => deleteOf(ref.kind, id.namespace, ref.name, reason)),
    ...pruned.map(({ kind, at, reason }) => deleteOf(kind, at.namespace, at.name, reason)),
    ...ofRecord,
  ];
  return { shown, deletes };
}

export function deleteOf(
  { apiVersion, kind, namespaced }: Kind<unknown>,
  namespace: string | undefined,
  name: string,
  reason: string,
): DeletePreview {
  return { apiVersion, kind, namespace: namespaced ? namespace : undefined, name, reason };
}

async function tryApply(
  item: Item,
  record: ReleaseRecord,
  seen: SeenRelease,
  site: Site,
  applier: Reader,
): Promise<Tried> {
  if (!needsApply(item, record, seen)) return { shown: shownAs(item, "none") };
  const live = liveOf(seen, item);
  const action = !live ? "create" : isOurs(live, seen) ? "update" : "adopt";
  if (site !== "open" && item.kind.namespaced) return { shown: { ...shownAs(item, action), checked: false } };

  let result = await applier.rehearse(applyWrite(item, record, seen));
  // A workload's status moves all the time, and a rehearsal needs no precondition.
  if (result.outcome === "stale" && result.write.op === "apply")
    result = await applier.rehearse({ ...result.write, resourceVersion: undefined, uid: undefined });
  if (result.outcome === "refused") return { shown: shownAs(item, action), failure: refused(result) };
  if (result.outcome === "stale") return { shown: { ...shownAs(item, action), checked: false } };
  const changes = live && result.object ? changesBetween(live, result.object, isWorkload(item)) : [];
  return { shown: { ...shownAs(item, action === "update" && changes.length === 0 ? "none" : action), changes } };
}

async function tryDelete(write: Delete, applier: Reader): Promise<Tried> {
  const result = await applier.rehearse({ ...write, resourceVersion: undefined });
  const shown = shownAs({ kind: write.kind as Ref["kind"], name: write.at.name }, "delete");
  return { shown, failure: result.outcome === "refused" ? refused(result) : undefined };
}

function shownAs({ kind: { apiVersion, kind }, name }: Ref, action: ObjectPreview["action"]): ObjectPreview {
  return { apiVersion, kind, name, action, checked: true, changes: [] };
}
