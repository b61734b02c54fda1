import { type Fight, type Result, refusalsIn } from "../api/writes.ts";
import { conditionOf, notReady, type PlannedCondition } from "../kube/conditions.ts";
import { keyFor, keyText, type Obj } from "../kube/objects.ts";
import { compareText, summarize } from "../util/text.ts";
import { earliest, isRecord } from "../util/values.ts";

const MAX_STORED = 50;

export function fightMessage({ object, field, by }: Fight): string {
  return field
    ? `${object}: ${field} does not stay as lull writes it, because of ${by}`
    : `${object}: ${by} undoes lull's write`;
}

/** Lists the fights in a root's status. Those of an earlier spec no longer count. */
export function storedFights({ metadata, status }: Obj): Fight[] {
  const isCurrent = conditionOf({ status }, "Ready")?.observedGeneration === metadata.generation;
  return isCurrent && isRecord(status) && Array.isArray(status.contested) ? status.contested : [];
}

export interface Contest {
  /** The fights to store. */
  contested?: Fight[];
  ready?: PlannedCondition;
  /** When a write may be tried again, or a report ends. */
  wakeAt?: Date;
}

/** Brings a root's stored fights up to date with a pass's results. One whose write was not wanted when due has ended. */
export function contestOf(root: Obj, results: Result[], now: Date): Contest {
  const fights = new Map(storedFights(root).map((fight) => [fight.object, fight]));
  for (const result of results) {
    if (result.outcome === "stale") continue;
    if (result.fight) fights.set(result.fight.object, result.fight);
    else if (fights.size > 0 && result.outcome === "done" && result.write.op !== "status" && !result.write.fence)
      fights.delete(keyText(keyFor(result.write.kind, result.write.at)));
  }
  const isAhead = (time: string): boolean => new Date(time) > now;
  // A write that this pass held back is still wanted, even if its time has come since. Its alarm then rings at once.
  const held = new Set(refusalsIn(results).map(({ fight }) => fight));
  const open = [...fights.values()].filter((fight) => held.has(fight) || isAhead(fight.retryAt));
  const contested = open.sort((a, b) => compareText(a.object, b.object)).slice(0, MAX_STORED);
  const reported = contested.filter((fight) => held.has(fight) || isAhead(fight.reportUntil));
  return {
    contested: contested.length > 0 ? contested : undefined,
    ready: reported.length > 0 ? notReady("Contested", summarize(reported.map(fightMessage))) : undefined,
    wakeAt: earliest(
      contested.map(({ reportUntil, retryAt }) => new Date(isAhead(reportUntil) ? reportUntil : retryAt)),
    ),
  };
}
