import { type ObserveContext, type Result, staged, util } from "lull";
import type { Obj } from "lull/kinds";
import type { Controller, TenancyStatus } from "../api.ts";
import type { ApplierState } from "../applier.ts";
import { Budget } from "../budget.ts";
import { asFailure } from "../failure.ts";
import { isGated } from "../fleet/gates.ts";
import { foreseeGates, passGates } from "../fleet/revisions.ts";
import type { TenancyTask } from "../full-sync.ts";
import { Renderer } from "../helm/renderer.ts";
import type { Known } from "../known.ts";
import { findAdopter, listAdopting } from "../release/adopters.ts";
import { checkChart, compareChart } from "../release/chart-check.ts";
import { explainDenial, type ObservedRelease, readObjects } from "../release/observe.ts";
import { findRecord } from "../release/record.ts";
import { replacementOf } from "../release/replacements.ts";
import { chartFailure } from "../release/state.ts";
import { readWorkloadsOnly } from "../release/workloads-only.ts";
import type { ReleaseId } from "../spec.ts";
import { isCreatedBy, namespaceStateOf } from "./namespace.ts";
import { observeNamespace } from "./observe-namespace.ts";

export interface ObservedTenancy {
  root: Controller;
  task: TenancyTask;
  wanted: boolean;
  /** True if only the selector makes it a tenancy, and false if it did and no longer does. */
  selected?: boolean;
  suspended?: boolean;
  /** What is wrong with the namespace's name. lull never writes to such a namespace. */
  errors: string[];
  namespace?: Obj;
  /** Whether `namespaceDeletionPolicy` asks to delete the namespace, once its releases are gone. */
  givenUp: boolean;
  /** Another Controller that lists a namespace that is given up, as `namespace/name`. */
  listedBy?: string;
  storedStatus?: TenancyStatus;
  /** This pass's writes to the Namespace. */
  results: Result[];
  releases: ObservedRelease[];
  applier?: ApplierState;
}

export const NAMESPACES_AT_ONCE = 4;
const RELEASES_AT_ONCE = 8;
/** This is half of the process's helm slots, so that one Controller's slow charts cannot hold them all. */
const RENDERS_AT_ONCE = 2;

/**
 * Reads these tenancies' records, then their charts, and then their objects. A release that may have to wait is rendered
 * last, since that depends on the others. A pass takes three rounds to create a namespace, store a render and read its
 * objects. A dry run has one, so it renders and reads ahead.
 */
export async function observeTenancies(
  tasks: TenancyTask[],
  known: Known,
  ctx: ObserveContext,
  isDryRun = false,
): Promise<ObservedTenancy[]> {
  const { root } = known;
  const tenancies = await util.mapLimit(tasks, NAMESPACES_AT_ONCE, (task) => observeNamespace(task, known, ctx));
  const all = tenancies.flatMap((tenancy) => tenancy.releases.map((release) => ({ release, tenancy })));
  const asUnreadable = (error: unknown) => ({ unreadable: asFailure(error) });
  const allowanceOf = ({ id, recordName }: ObservedRelease) => Budget.of(ctx).allowanceOf(id.namespace, recordName);

  await util.mapLimit(all, RELEASES_AT_ONCE, async ({ release }) => {
    if (release.unreadable) return;
    const found = findRecord(root, release.recordName, ctx.read, allowanceOf(release)).then((stored) => ({ stored }));
    Object.assign(release, await found.catch(asUnreadable));
  });
  // A restore loses the status, so the records too tell that a namespace was selected.
  for (const { release, tenancy } of all)
    if (release.tenancyIs === "removed" && release.stored?.record.origin === "namespaceSelector")
      Object.assign(tenancy, { selected: false, givenUp: false });
  const renderer = new Renderer(root, ctx, isDryRun);
  // The renders start in order, so the release at the cursor gets helm first and every pass gets further.
  await util.mapLimit(all, RENDERS_AT_ONCE, async ({ release, tenancy }) => {
    release.namespaceState = namespaceStateOf(tenancy);
    release.hasNewNamespace = !tenancy.namespace || isCreatedBy(tenancy.namespace, root);
    const canRender = release.namespaceState === "active" || (isDryRun && release.namespaceState !== "missing");
    if (!canRender || !isChartDue(release, tenancy)) return;
    // A dry run shows what a release will get once it has waited.
    if (isDryRun ? release.suspended : isGated(release)) Object.assign(release, await compareChart(release, renderer));
    else release.chart = await checkChart(release, renderer, allowanceOf(release));
  });
  await util.mapLimit(all, RELEASES_AT_ONCE, async ({ release, tenancy }) => {
    const record = release.chart?.is === "rendered" ? isDryRun && release.chart.next : release.stored?.record;
    if (!record || release.namespaceState === "protected") return;
    const isPodsOnly = tenancy.task.podsOnly && !awaitsRevision(tenancy);
    const part = isPodsOnly ? await readWorkloadsOnly(release, record, ctx).catch(asUnreadable) : undefined;
    Object.assign(release, part ?? (await readObjects(release, record, ctx).catch(asUnreadable)));
    Object.assign(release, await explainDenial(release, record, ctx));
  });
  await util.mapLimit(all, RENDERS_AT_ONCE, async ({ release, tenancy }) => {
    if (!isGated(release)) return;
    if (isDryRun) Object.assign(release, foreseeGates(release, tenancy.releases));
    else Object.assign(release, await passGates(release, tenancy.releases, renderer, allowanceOf(release)));
  });

  const removed = all.filter(({ release }) => !release.wanted && release.stored);
  const releases = removed.map(({ release }) => release);
  const adopting = releases.length > 0 ? await listAdopting(releases, ctx.read) : [];
  await util.mapLimit(removed, RELEASES_AT_ONCE, async ({ release, tenancy }) => {
    const unrendered = known.unrendered.filter((id) => !isRenderedIn(tenancy, id, isDryRun));
    release.replacement = replacementOf(release, unrendered);
    release.adopter = await findAdopter(release, adopting, ctx);
  });
  return tenancies;
}

/** Outside its task's range, a chart is checked if its tenancy has a turn or a waiting release, unless it has failed. */
function isChartDue(release: ObservedRelease, tenancy: ObservedTenancy): boolean {
  const { task } = tenancy;
  if (task.renderFrom !== undefined && release.id.label >= task.renderFrom) return true;
  return awaitsRevision(tenancy) && !chartFailure(release);
}

/** Says whether a tenancy has a turn in the rollout, or a release that waits for a revision. */
function awaitsRevision({ root, task, storedStatus }: ObservedTenancy): boolean {
  return Boolean(staged.turnOf(root, task.namespace) || storedStatus?.chartMessages.some(({ outdated }) => outdated));
}

/** A dry run assumes that a chart renders once it has its CRDs, so that it never shows too few deletes. */
export function isRenderedIn(
  { releases }: ObservedTenancy,
  { namespace, label }: ReleaseId,
  isDryRun: boolean,
): boolean {
  return releases.some(
    ({ id, stored, chart }) =>
      id.namespace === namespace &&
      id.label === label &&
      (stored || chart?.is === "rendered" || (isDryRun && chart?.is === "needsCrds")),
  );
}
