import { type Obj, patch, quote, removeUnchanged, type Write } from "../../../shared/index.ts";
import { DEFAULTS, MachineDeployment, MachineSet, REVISION, REVISION_HISTORY, ROLLBACK_TO } from "../api.ts";
import { countOf, type Pool } from "../machines/pool.ts";
import type { Fleet } from "./fleet.ts";
import { withoutHash } from "./template.ts";

const MAX_HISTORY_ENTRIES = 100;

/** An annotation's whole number, if it holds one. */
export function numberAt({ metadata }: Obj, annotation: string): number | undefined {
  const text = metadata.annotations?.[annotation] ?? "";
  return /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}

function revisionOf({ set }: Pool): number {
  return numberAt(set, REVISION) ?? 0;
}

/** Lowest revision first. */
function oldPoolsOf({ pools, current }: Fleet): Pool[] {
  return pools.filter((pool) => pool !== current).sort((a, b) => revisionOf(a) - revisionOf(b));
}

/** The annotations that put the current set, or the one to be created, above every other. */
export function revisionAnnotations(fleet: Fleet): Record<string, string> {
  const { current } = fleet;
  const had = current ? revisionOf(current) : 0;
  const next = Math.max(0, ...oldPoolsOf(fleet).map(revisionOf)) + 1;
  if (had === 0 || had >= next) return { [REVISION]: `${Math.max(had, next)}` };
  const earlier = current?.set.metadata.annotations?.[REVISION_HISTORY]?.split(",") ?? [];
  return { [REVISION]: `${next}`, [REVISION_HISTORY]: [...earlier, had].slice(-MAX_HISTORY_ENTRIES).join(",") };
}

/** One patch takes the template and drops the request, so that a rollback happens exactly once. */
export function rollbackWrites(root: MachineDeployment, fleet: Fleet): Write[] {
  const asked = root.metadata.annotations?.[ROLLBACK_TO];
  if (asked === undefined || root.spec.paused) return [];
  const revision = numberAt(root, ROLLBACK_TO);
  const target = revision === 0 ? oldPoolsOf(fleet).at(-1) : fleet.pools.find((pool) => revisionOf(pool) === revision);
  const drop = { op: "remove", path: `/metadata/annotations/${ROLLBACK_TO.replace("/", "~1")}` };
  if (!target) {
    const message = `No MachineSet has the revision ${quote(asked)}`;
    const event = { type: "Warning", reason: "RollbackRevisionNotFound", message } as const;
    return [{ ...patch(MachineDeployment, root, [drop]), event }];
  }
  const restore = { op: "replace", path: "/spec/template", value: withoutHash(target.set.spec.template) };
  const message = `Rolled back to revision ${revisionOf(target)}`;
  const event = { type: "Normal", reason: "RollbackDone", message } as const;
  return [{ ...patch(MachineDeployment, root, [restore, drop]), event }];
}

/** Deletes the empty old sets beyond the history limit. */
export function historyWrites({ spec }: MachineDeployment, fleet: Fleet): Write[] {
  const old = oldPoolsOf(fleet);
  const limit = spec.revisionHistoryLimit ?? DEFAULTS.revisionHistoryLimit;
  const excess = old.length - limit;
  const reason = `this old MachineSet has no Machines, and spec.revisionHistoryLimit keeps only ${limit}`;
  return old
    .filter((pool) => pool.size === 0 && countOf(pool) === 0)
    .slice(0, Math.max(0, excess))
    .map(({ set }) => removeUnchanged(MachineSet, set, reason));
}
