import { type ObserveContext, type PreviewedWrite, util, type Write } from "lull";
import { adoptionFailure, historyDeletes } from "../adoption/steps.ts";
import { applierOf, type ReportedState } from "../api.ts";
import { type Failure, refused } from "../failure.ts";
import { SUSPENDED } from "../fleet/gates.ts";
import { applyWrite, conflictOf, needsApply } from "../release/apply.ts";
import { crdWrite, type ObservedCrd } from "../release/crds.ts";
import { hookDeletes, hooksOf, isDue, runHooks } from "../release/hooks.ts";
import { firstConflict, forRemoval, pruneWrites, started } from "../release/lifecycle.ts";
import type { ObservedRelease } from "../release/observe.ts";
import { isOurs } from "../release/ownership.ts";
import { deleteRecord, type ReleaseRecord } from "../release/record.ts";
import { removalOf } from "../release/removal.ts";
import { liveOf, type Rendered } from "../release/render.ts";
import { isDenial, missingRights, withMissingRights } from "../release/rights.ts";
import { safeError, secretValuesOf } from "../release/secrets.ts";
import { chartFailure } from "../release/state.ts";
import { warningsOf } from "../release/warnings.ts";
import { isToChange, takeoverFailure } from "../takeover/steps.ts";
import { isWorkload } from "../workloads.ts";
import { tryAccepted } from "./accepted.ts";
import { changesBetween } from "./changes.ts";

interface ShownObject extends Pick<PreviewedWrite, "apiVersion" | "kind" | "name" | "changes"> {
  /** It is set only for an object in another namespace than the tenancy's. */
  namespace?: string;
  action: "create" | "update" | "adopt" | "delete" | "none";
  /** Whether the API server has judged the write. */
  checked: boolean;
}

/** A release as the answer to a dry run shows it. */
interface ShownRelease {
  namespace: string;
  chartName: string;
  state: ReportedState;
  errorMessage?: string;
  warnings?: string[];
  revision?: number;
  hooks: { event: string; kind: string; name: string }[];
  objects: ShownObject[];
}

export interface PreviewedRelease {
  shown: ShownRelease;
  applies: PreviewedWrite[];
  /** These include the deletes of hooks and of the record. */
  deletes: PreviewedWrite[];
}

/** A write with the outcome of its dry run. */
type Tried = PreviewedWrite & Pick<ShownObject, "action"> & { checked?: boolean; failure?: Failure };

export async function previewRelease(release: ObservedRelease, ctx: ObserveContext): Promise<PreviewedRelease> {
  const { root, id, wanted, stored, chart } = release;
  const base = chart?.is === "rendered" ? chart.next : stored?.record;
  const held = release.suspended ? `nothing is written, since ${SUSPENDED}` : release.heldBecause;
  const record = base && (wanted ? started(base, release) : forRemoval(base, release));
  const warnings = [...warningsOf(release, record), ...(held ? [held] : [])];
  const summary = (state: ReportedState, failure?: Failure): ShownRelease => ({
    namespace: id.namespace,
    chartName: id.label,
    state: failure?.state ?? state,
    errorMessage: failure && safeError(failure.message, [base?.render, stored?.record.render]),
    warnings: warnings.length > 0 ? warnings : undefined,
    revision: base?.revision,
    hooks: [],
    objects: [],
  });
  const conflict = wanted && base && !base.installed ? firstConflict(base, release) : undefined;
  const unadoptable = wanted && base && (adoptionFailure(base, release) ?? takeoverFailure(base, release));
  const blocker = release.invalid ?? release.unreadable ?? chartFailure(release) ?? unadoptable ?? conflict;
  const idle = { shown: summary("Removing", blocker), applies: [], deletes: [] };
  const crds = !blocker && chart && "crds" in chart ? await tryCrds(chart.crds ?? [], release, ctx) : [];
  if (chart?.is === "needsCrds" && !blocker) {
    const shown = summary("Progressing", crds.find((each) => each.failure)?.failure);
    const note = "its other objects are not shown, since they can be rendered only once the CRDs exist";
    return {
      shown: { ...shown, warnings: [note], objects: shownObjects(crds, release) },
      applies: appliesOf(crds),
      deletes: [],
    };
  }
  if (wanted && release.suspended)
    return { ...idle, shown: summary(release.storedStatus?.state ?? "Progressing", blocker) };
  if (blocker || !record) return idle;

  const removal = wanted ? undefined : removalOf(release);
  if (removal?.is === "wait") return { ...idle, shown: { ...idle.shown, errorMessage: removal.why } };
  const ofRecord = removal && stored ? [shownWrite(deleteRecord(stored, removal.why))] : [];
  if (removal?.is === "leave") return { ...idle, deletes: ofRecord };

  const pruned = pruneWrites(record, release);
  const tried: Tried[] = [...crds];
  for (const item of wanted ? record.render.objects : []) tried.push(await tryApply(item, record, release, ctx));
  for (const write of pruned) {
    const result = await ctx.dryRun({ ...write, as: applierOf(root), resourceVersion: undefined });
    const failure = result.outcome === "refused" ? refused(result) : undefined;
    tried.push({ ...shownWrite(write), action: "delete", failure });
  }

  const hooks = hooksOf(record).filter((hook) => isDue(hook, record));
  const hookStep = runHooks("pre", record, release) ?? runHooks("post", record, release);
  const first = hookStep?.failure ?? tried.find((each) => each.failure)?.failure;
  const refs = first && isDenial(first.message) ? [...record.inventory, ...record.render.hooks] : [];
  const failure = withMissingRights(first, await missingRights(refs, id.namespace, root, ctx));
  tried.sort((a, b) => util.compareText(a.kind, b.kind) || util.compareText(a.name, b.name));
  return {
    shown: {
      ...summary(wanted ? (hooks.length > 0 ? "Progressing" : "Applied") : "Removing", failure),
      hooks: hooks.map(({ event, kind, name }) => ({ event, kind: kind.kind, name })),
      objects: shownObjects(tried, release),
    },
    applies: appliesOf(tried),
    deletes: [...[...hookDeletes(record, release), ...pruned, ...historyDeletes(release)].map(shownWrite), ...ofRecord],
  };
}

function shownObjects(tried: Tried[], { id }: ObservedRelease): ShownObject[] {
  return tried.map(({ op, namespace, reason, failure, checked = true, ...object }) => ({
    ...object,
    ...(namespace !== id.namespace && { namespace }),
    checked,
  }));
}

function appliesOf(tried: Tried[]): PreviewedWrite[] {
  return tried
    .filter(({ action }) => action !== "none" && action !== "delete")
    .map(({ action, checked, failure, ...write }) => ({ ...write, op: action === "create" ? action : write.op }));
}

async function tryCrds(crds: ObservedCrd[], { root }: ObservedRelease, ctx: ObserveContext): Promise<Tried[]> {
  const tried: Tried[] = [];
  for (const crd of crds) {
    const write = { ...crdWrite(crd, root), as: applierOf(root) };
    const result = await ctx.dryRun(write);
    const failure = result.outcome === "refused" ? refused(result, "RenderFailed") : undefined;
    tried.push({
      ...shownWrite(write),
      action: crd.live ? "update" : "create",
      checked: result.outcome !== "stale",
      failure,
    });
  }
  return tried;
}

export function shownWrite(write: Pick<Write, "op" | "kind" | "at"> & { reason?: string }): PreviewedWrite {
  const { op, kind, at, reason } = write;
  return { op, apiVersion: kind.apiVersion, kind: kind.kind, ...at, changes: [], reason };
}

async function tryApply(
  item: Rendered,
  record: ReleaseRecord,
  release: ObservedRelease,
  ctx: ObserveContext,
): Promise<Tried> {
  const write = { ...applyWrite(item, record, release), as: applierOf(release.root) };
  const failure = conflictOf(item, record, release);
  if (failure || !needsApply(item, record, release)) return { ...shownWrite(write), action: "none", failure };
  const live = liveOf(release, item);
  const tried: Tried = { ...shownWrite(write), action: !live ? "create" : isOurs(live, release) ? "update" : "adopt" };
  if (release.namespaceState !== "active" && item.kind.namespaced) return { ...tried, checked: false };

  const secrets = secretValuesOf([record.render, release.stored?.record.render]);
  if (live && isToChange(item, live, record)) {
    const { before, after, refusal } = await tryAccepted(item, live, write.as, ctx);
    if (!before || !after) return { ...tried, checked: refusal !== undefined, failure: refusal && refused(refusal) };
    return { ...tried, changes: changesBetween(before, after, isWorkload(item), secrets) };
  }

  let result = await ctx.dryRun(write);
  // A workload's status changes all the time, and a dry run needs no precondition.
  if (result.outcome === "stale" && write.op === "apply")
    result = await ctx.dryRun({ ...write, resourceVersion: undefined, uid: undefined });
  if (result.outcome === "stale") return { ...tried, checked: false };
  if (result.outcome === "refused") return { ...tried, failure: refused(result) };
  const changes = live && result.object ? changesBetween(live, result.object, isWorkload(item), secrets) : [];
  return { ...tried, action: tried.action === "update" && changes.length === 0 ? "none" : tried.action, changes };
}
