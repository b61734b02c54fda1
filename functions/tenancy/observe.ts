import { type ObserveContext, util } from "lull";
import { getEach, isTerminating, metadataOf, Namespace, Pod, sameKind } from "lull/kinds";
import { applierOf, type Controller, generationOf, orphansAll } from "./api.ts";
import { mayGoOn } from "./budget.ts";
import { type Denial, findDenial } from "./denial.ts";
import { dueTenancies } from "./fleet/rollout.ts";
import { findSelection } from "./fleet/selection.ts";
import { type Cursor, fullSyncOf, type TenancyTask, tasksOf } from "./full-sync.ts";
import { blockingErrors, type Known, knownTo } from "./known.ts";
import type { ControllerPlan } from "./plan.ts";
import { listRecorded } from "./release/record.ts";
import { selectedIn } from "./spec.ts";
import { NAMESPACES_AT_ONCE, type ObservedTenancy, observeTenancies } from "./tenancies/observe.ts";
import type { TenancyPlan } from "./tenancies/plan.ts";
import { changedTenancies, missingNamespaces } from "./watches.ts";

/** A pass's work. A round looks at a few tenancies, and the finished and the pending ones carry over to the next. */
interface PassWork extends Known {
  fullSync?: Cursor;
  /** Why a terminating Controller cannot clean up. */
  stranded?: string;
  denial?: Denial;
  finished: TenancyPlan[];
  /** The tenancies that the last round wrote to. */
  unfinished: TenancyTask[];
  /** The tenancies whose many writes wait until the pending ones have started. */
  postponed: TenancyPlan[];
  pending: TenancyTask[];
}

export interface Observed extends Omit<PassWork, "unfinished"> {
  tenancies: ObservedTenancy[];
  /** Whether the pass may still start on a pending tenancy. */
  hasTime: boolean;
}

type ControllerContext = ObserveContext<Observed, ControllerPlan>;

export async function observe(root: Controller, ctx: ControllerContext): Promise<Observed> {
  const { unfinished, pending, ...work } = carriedOver(root, ctx) ?? (await findWork(root, ctx));
  const mayStart = mayGoOn(ctx) && !work.denial;
  const room = mayStart ? Math.max(NAMESPACES_AT_ONCE - unfinished.length, 0) : 0;
  const othersWait = mayStart && pending.length > 0;
  const resumed = othersWait ? [] : work.postponed.map(({ task }) => task);
  const tenancies = await observeTenancies([...resumed, ...unfinished, ...pending.slice(0, room)], work, ctx);
  // A terminating Controller has to see every tenancy before it can go.
  const denial = work.denial ?? (isTerminating(root) ? undefined : await findDenial(tenancies, ctx));
  return {
    ...work,
    denial,
    postponed: othersWait ? work.postponed : [],
    tenancies,
    pending: pending.slice(room),
    hasTime: mayGoOn(ctx),
  };
}

/** Gives the last round's work, unless the root has changed, or the runtime wants a finished pass to look again. */
function carriedOver(root: Controller, ctx: ControllerContext): PassWork | undefined {
  if (!ctx.previous) return undefined;
  const { observed, plan } = ctx.previous;
  const { finished = [], unfinished = [], postponed = [] } = plan;
  const versionOf = (each: Controller): unknown[] => [each.metadata.uid, generationOf(each), each.status];
  if (!util.sameJson(versionOf(root), versionOf(observed.root))) return undefined;
  const isOver = unfinished.length + postponed.length + observed.pending.length === 0;
  return isOver && mayGoOn(ctx) ? undefined : { ...observed, root, finished, unfinished, postponed };
}

async function findWork(root: Controller, ctx: ControllerContext): Promise<PassWork> {
  const { read, causes, previous } = ctx;
  const none = { finished: [], unfinished: [], postponed: [], pending: [] };
  if (orphansAll(root)) return { ...knownTo(root), ...none };

  const getNamespace = (name: string) => read.get(metadataOf(Namespace), { name });
  // An awaited namespace gives no event if it appears before the interest filter is active.
  const appeared = await getEach(previous ? missingNamespaces(root) : [], getNamespace);
  const selection = await findSelection(root, ctx);
  const isReselected = !isTerminating(root) && !util.sameJson(selection.names, selectedIn(root));
  const fullSync = fullSyncOf(root, appeared.length > 0 || isReselected ? ["all"] : causes);
  const recorded = fullSync || isTerminating(root) ? await listRecorded(root, ctx) : [];
  const known = { ...knownTo(root, recorded, selection), ...none };
  if (isTerminating(root)) {
    const home = await getNamespace(root.metadata.namespace ?? "");
    if (!home || isTerminating(home)) return { ...known, stranded: "its namespace is being deleted" };
    if (!recorded) return { ...known, stranded: `${applierOf(root)} may not list Secrets` };
  }
  if (blockingErrors(known).length > 0) return known;
  const tasks = tasksOf(known.namespaces, fullSync, changedTenancies(root, causes), dueTenancies(root));
  const byOtherKinds = changedTenancies(
    root,
    causes.filter((cause) => typeof cause !== "object" || !sameKind(cause, Pod)),
  );
  const pending = tasks.map((task) =>
    fullSync || task.renderFrom !== undefined || byOtherKinds.includes(task.namespace)
      ? task
      : { ...task, podsOnly: true },
  );
  return { ...known, fullSync, pending };
}
