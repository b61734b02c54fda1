import { isFixed } from "../api.ts";
import { mapLimit } from "../concurrency.ts";
import type { Root } from "../define.ts";
import { messageOf } from "../kube/errors.ts";
import { type Key, keyOf, keyText, type Obj } from "../kube/objects.ts";
import { forFindingRoots } from "../kube/reader.ts";
import { conditionOf } from "../model/conditions.ts";
import { listAlarms } from "../pass/alarms.ts";
import { fixedRoot, isActive, stageOf } from "../pass/decide.ts";
import { type Coverage, coverageOf, union } from "../pass/filter.ts";
import type { Job } from "../pass/pass.ts";
import type { Runtime } from "../runtime.ts";
import type { CatchUp } from "./catch-up.ts";
import type { Dispatcher, Tally } from "./dispatch.ts";
import { parseKey, rootKinds } from "./keys.ts";
import { renewLease } from "./lease.ts";

/** Roots can be large, so they come in small pages. */
const PAGE_SIZE = 100;

/** Looks at everything, which is what makes a lost event only a delay. */
export async function sweep(
  runtime: Runtime,
  dispatcher: Dispatcher,
  catchUp: CatchUp,
  events: string[],
): Promise<Tally> {
  const began = Date.now();
  try {
    await runtime.interest.reset(() => surveyInterest(runtime));
  } catch (error) {
    runtime.log.warn({ error: messageOf(error) }, "the sweep left the interest filter as it was");
  }

  // Listed again: a root that appeared meanwhile may have relied on a part of the filter that has just gone.
  const roots = await eachRoot(runtime, (_, root) => ({
    key: keyOf(root),
    failing: conditionOf(root, "Reconciled")?.status === "False",
  }));
  const jobs = new Map<string, Job>(roots.map(({ key }) => [keyText(key), { key, causes: ["all"] }]));
  for (const key of await alarmKeys(runtime)) jobs.set(keyText(key), { key, causes: ["all"], alarm: true });

  const all = [...jobs.values()];
  const tally = await dispatcher.runAll(all, events, { began, sendOnFailure: true });
  // Of the roots that there was no time for, only their condition can tell.
  const deferred = new Set(all.slice(all.length - tally.deferred).map(({ key }) => keyText(key)));
  const stillFailing = roots.filter(({ key, failing }) => failing && deferred.has(keyText(key))).map(({ key }) => key);
  await renewLease(runtime, roots.length, [...tally.failed, ...stillFailing].map(keyText));
  await catchUp.settle(began);
  return tally;
}

async function eachRoot<R>({ fn, read }: Runtime, pick: (def: Root, root: Obj) => R): Promise<R[]> {
  const lists = await mapLimit(fn.roots, 1, async (def) =>
    isFixed(def.kind)
      ? [pick(def, fixedRoot(def))]
      : forFindingRoots(read).list(def.kind, { pageSize: PAGE_SIZE }, (root) => pick(def, root)),
  );
  return lists.flat();
}

async function surveyInterest(runtime: Runtime): Promise<Coverage> {
  const failures: unknown[] = [];
  const ask = async (def: Root, root: Obj): Promise<Coverage> => {
    // A paused root was not checked against its schema, and its next pass widens the filter anyway.
    const active = isActive(await stageOf(def, root));
    return coverageOf((active && (await def.interest?.(root, runtime.read))) || []);
  };
  // Asked on arrival, so that no root is kept.
  const asked = await eachRoot(runtime, (def, root) =>
    ask(def, root).catch((error): Coverage => {
      failures.push(error);
      return new Set();
    }),
  );
  const wanted = union(await Promise.all(asked));
  if (failures.length > 0) throw failures[0];
  return wanted;
}

async function alarmKeys({ fn, read, log }: Runtime): Promise<Key[]> {
  return (await listAlarms(read, fn.name)).flatMap(({ metadata, spec }) => {
    try {
      return [parseKey(JSON.parse(spec.data ?? ""), rootKinds(fn))];
    } catch {
      log.warn(`PingSource ${metadata.name} names no root of ${fn.name}; delete it`);
      return [];
    }
  });
}
