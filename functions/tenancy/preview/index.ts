import { type ObserveContext, type Preview, util } from "lull";
import { keyOf, keyText } from "lull/kinds";
import { type Controller, entriesOf } from "../api.ts";
import { mayGoOn } from "../budget.ts";
import { refused } from "../failure.ts";
import { findSelection } from "../fleet/selection.ts";
import { type Position, positionOf, START, tasksOf } from "../full-sync.ts";
import { hasTime } from "../helm/turns.ts";
import { blockingErrors, type Known, knownTo } from "../known.ts";
import { listRecorded } from "../release/record.ts";
import { removalOf } from "../release/removal.ts";
import { replacementOf, type Unrendered } from "../release/replacements.ts";
import { idOf } from "../spec.ts";
import { namespaceFailure, namespaceWrites } from "../tenancies/namespace.ts";
import { isRenderedIn, NAMESPACES_AT_ONCE, type ObservedTenancy, observeTenancies } from "../tenancies/observe.ts";
import { validateWhole } from "../validate.ts";
import { type PreviewedRelease, previewRelease, shownWrite } from "./release.ts";

interface TenancyPreview {
  /** The namespace's create or delete. */
  namespace?: Preview["writes"][number];
  releases: PreviewedRelease[];
  /** Where time ran out. */
  resumeAt?: Position;
}

/** Shows what a full sync would do from the position `from`. It renders, sends dry runs, and stores nothing. */
export async function preview(root: Controller, ctx: ObserveContext, from: string): Promise<Preview> {
  const invalid = validateWhole(root);
  // An invalid spec may be too large to expand.
  const known = knownTo(
    invalid.length > 0 ? { ...root, spec: undefined } : root,
    await listRecorded(root, ctx),
    await findSelection(root, ctx),
  );
  const { forbidden } = known.selection;
  const errors = invalid.length > 0 ? invalid : blockingErrors(known);
  const [namespace = "", ...label] = from.split("/");
  const parts = errors.length > 0 ? [] : await previewFrom({ namespace, release: label.join("/") }, known, ctx);

  const namespaces = parts.flatMap((part) => part.namespace ?? []);
  const releases = parts.flatMap((part) => part.releases.map(({ shown }) => shown));
  const applies = parts.flatMap((part) => part.releases.flatMap((each) => each.applies));
  const deletes = parts
    .flatMap((part) => [...part.releases.flatMap((each) => each.deletes), ...(part.namespace ? [part.namespace] : [])])
    .filter(({ op }) => op === "delete");
  const resumeAt = parts.at(-1)?.resumeAt;
  const next = resumeAt && `${resumeAt.namespace}/${resumeAt.release}`;
  return {
    answer: {
      root: keyText(keyOf(root)),
      dryRun: true,
      faults: errors.length > 0 ? errors : undefined,
      plan: { namespaces: namespaces.map(({ name, op }) => ({ name, action: op })), releases, next },
      deletes: deletes.map(({ op: _op, changes: _changes, ...shown }) => shown),
    },
    writes: [...namespaces.filter(({ op }) => op === "create"), ...applies, ...deletes],
    warnings: (forbidden ? [`spec.namespaceSelector: Forbidden: ${forbidden}`] : []).concat(
      releases.flatMap(({ namespace, chartName, state, errorMessage, warnings = [] }) =>
        [...(errorMessage ? [`${state}: ${errorMessage}`] : []), ...warnings].map(
          (each) => `${namespace}/${chartName}: ${each}`,
        ),
      ),
    ),
    next,
  };
}

async function previewFrom(from: Position, known: Known, ctx: ObserveContext): Promise<TenancyPreview[]> {
  const unrendered = await stayingUnrendered(known, ctx);
  const tasks = tasksOf(known.namespaces, from);
  const parts: TenancyPreview[] = [];
  while (tasks[0]) {
    if (!(parts.length > 0 ? mayGoOn(ctx) : hasTime(ctx.deadline)))
      return [...parts, { releases: [], resumeAt: positionOf(tasks[0]) }];
    const tenancies = await observeTenancies(tasks.splice(0, NAMESPACES_AT_ONCE), { ...known, unrendered }, ctx, true);
    for (const part of await util.mapLimit(tenancies, NAMESPACES_AT_ONCE, (each) => previewTenancy(each, ctx))) {
      parts.push(part);
      if (part.resumeAt) return parts;
    }
  }
  return parts;
}

/**
 * Lists the releases that would still have no revision. A pass learns from the status that a replacement in another
 * namespace was rendered. A dry run tries a few, and assumes that the rest succeed, so it never shows too few deletes.
 */
async function stayingUnrendered(known: Known, ctx: ObserveContext): Promise<Unrendered[]> {
  const { root, wanted, unrendered } = known;
  const removed = [...entriesOf(root).values()]
    .flatMap(({ namespace, chartMessages }) =>
      chartMessages.map((storedStatus) => ({ root, id: idOf(namespace, storedStatus.chartName), storedStatus })),
    )
    .filter(({ id }) => !wanted.releases.some((each) => each.namespace === id.namespace && each.label === id.label));
  const moved = unrendered.filter((each) =>
    removed.some((old) => old.id.namespace !== each.namespace && replacementOf(old, [each])),
  );
  const tried = util.sortedUnique(moved.map(({ namespace }) => namespace)).slice(0, NAMESPACES_AT_ONCE);
  const tenancies = await observeTenancies(tasksOf(tried, START), known, ctx, true);
  const fails = (id: Unrendered): boolean =>
    tenancies.some((tenancy) => tenancy.task.namespace === id.namespace && !isRenderedIn(tenancy, id, true));
  return unrendered.filter((id) => !moved.includes(id) || fails(id));
}

async function previewTenancy(tenancy: ObservedTenancy, ctx: ObserveContext): Promise<TenancyPreview> {
  const { namespace, renderFrom = "" } = tenancy.task;
  const deferred = tenancy.releases.find(({ chart }) => chart?.is === "deferred")?.id.label;
  const isShown = (label: string): boolean => label >= renderFrom && (deferred === undefined || label < deferred);
  const waits = tenancy.releases.some((release) => !release.wanted && removalOf(release).is === "wait");
  const [write] = tenancy.applier === "refused" ? [] : namespaceWrites(tenancy, !waits);
  const result = write && (await ctx.dryRun(write));
  const failure = result?.outcome === "refused" ? refused(result) : namespaceFailure(tenancy);

  const releases: PreviewedRelease[] = [];
  for (const release of tenancy.releases) {
    if (!isShown(release.id.label) || !(release.wanted || release.stored || release.unreadable)) continue;
    const unreadable = release.unreadable ?? (release.wanted || result ? failure : undefined);
    releases.push(await previewRelease({ ...release, unreadable }, ctx));
  }
  return {
    // An answer may cover only a part of a tenancy. The part with the first release names the namespace.
    namespace: write && isShown(tenancy.releases[0]?.id.label ?? "") ? shownWrite(write) : undefined,
    releases,
    resumeAt: deferred === undefined ? undefined : { namespace, release: deferred },
  };
}
