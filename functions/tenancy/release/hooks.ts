import {
  apply,
  compareText,
  conditionOf,
  isRecord,
  isTerminating,
  isTrue,
  Job,
  type Manifest,
  type Obj,
  Pod,
  patch,
  remove,
  type Write,
} from "../../../shared/index.ts";
import { conflictOver, holdsOthers, isOurs, marked, markOn, RUN_MARK } from "./marks.ts";
import { ttlOf, withTtl } from "./once.ts";
import type { ReleaseRecord } from "./record.ts";
import { HOOK, type Item, isKind, refId, refText } from "./render.ts";
import { type Ground, liveOf, type Step } from "./step.ts";

export interface Hook extends Item {
  /** Such as `pre-install`. */
  event: string;
}

type Phase = "pre" | "post";
type Policy = "before-hook-creation" | "hook-succeeded" | "hook-failed";

/** A Job that vanished before lull saw it succeed would run again, so it must outlast a lost event. */
const MIN_JOB_TTL_SECONDS = 900;

/** The hooks of the operation that is under way, in the order in which they run. */
export function hooksOf({ operation, render }: ReleaseRecord, phases: Phase[] = ["pre", "post"]): Hook[] {
  if (!operation) return [];
  return phases
    .map((phase) => `${phase}-${operation}`)
    .flatMap((event) =>
      render.hooks
        .filter((hook) => wordsIn(hook, HOOK).includes(event))
        .sort((a, b) => weightOf(a) - weightOf(b) || compareText(a.name, b.name))
        .map((hook) => ({ ...hook, event })),
    );
}

export function hookId(hook: Hook): string {
  return `${hook.event}/${refId(hook)}`;
}

export function isDue(hook: Hook, { hooksDone }: ReleaseRecord): boolean {
  return !hooksDone.includes(hookId(hook));
}

/** Undefined once every hook of the phase has succeeded. */
export function runHooks(phase: Phase, record: ReleaseRecord, ground: Ground): Step | undefined {
  const hooks = hooksOf(record, [phase]);
  const next = hooks.find((hook) => isDue(hook, record));
  if (next && record.failedHook?.id !== hookId(next)) return run(next, record, ground);

  // Only now, as in helm: a later hook may need an earlier one, such as its ServiceAccount.
  const spent = hooks.filter((hook) => !isDue(hook, record) && asksToGo(hook, "hook-succeeded"));
  const writes = spent.flatMap((hook) => clearAway(hook, "hook-succeeded", record, ground));
  if (!next || !record.failedHook) return writes.length > 0 ? { record, writes } : undefined;

  const failure = { state: "HookFailed" as const, message: record.failedHook.message };
  if (asksToGo(next, "hook-failed"))
    return { record, failure, writes: [...clearAway(next, "hook-failed", record, ground), ...writes] };
  const live = liveOf(ground, next);
  if (live && isThisRun(live, next, record, ground)) return { record, failure, writes };
  // Someone has deleted it, to run it again. What was cleared away must be there for it.
  const hooksDone = record.hooksDone.filter((id) => !spent.some((hook) => hookId(hook) === id));
  return { record: { ...record, failedHook: undefined, hooksDone } };
}

/** The hooks' objects that the operation will delete, if every hook succeeds. */
export function hookDeletes(record: ReleaseRecord, ground: Ground): { ref: Hook; reason: string }[] {
  return hooksOf(record).flatMap((hook) => {
    const live = liveOf(ground, hook);
    const isRun = live && isThisRun(live, hook, record, ground);
    const policies = [
      isDue(hook, record) && live && !isRun && !isTerminating(live) && replacedUnder(hook, live),
      (isDue(hook, record) || isRun) && asksToGo(hook, "hook-succeeded") && ("hook-succeeded" as const),
    ];
    return policies.flatMap((policy) => (policy ? [{ ref: hook, reason: reasonFor(policy) }] : []));
  });
}

function run(hook: Hook, record: ReleaseRecord, ground: Ground): Step {
  const live = liveOf(ground, hook);
  const failure = conflictOver(hook, live, ground);
  if (failure) return { record, failure };
  if (live && isThisRun(live, hook, record, ground)) return judge(hook, live, record);
  if (live && isTerminating(live)) return { record, polls: true };
  const policy = live && replacedUnder(hook, live);
  if (live && policy) return { record, writes: [remove(hook.kind, live, reasonFor(policy))] };
  // As in helm, anything else is applied in place, and a Job that has succeeded then counts without running again.
  if (live && outcomeOf(hook, live) !== "hook-succeeded") {
    const message = `${hookText(hook)} is left from an earlier run, and lacks the policy before-hook-creation: delete it`;
    return { record, failure: { state: "HookFailed", message } };
  }
  const body = marked(lasting(hook), ground, record.revision, runOf(hook, record));
  return { record, writes: [apply(hook.kind, body, live)] };
}

/** The policy under which an earlier run's object goes. A new revision may have cut that run short. */
function replacedUnder(hook: Hook, live: Obj): Policy | undefined {
  const policies = ["before-hook-creation" as const, isRunnable(hook) ? outcomeOf(hook, live) : undefined];
  return policies.find((policy) => policy && asksToGo(hook, policy));
}

function judge(hook: Hook, live: Obj, record: ReleaseRecord): Step {
  const outcome = outcomeOf(hook, live);
  if (!outcome) return { record };
  if (outcome === "hook-succeeded") return { record: { ...record, hooksDone: [...record.hooksDone, hookId(hook)] } };

  const stays = !asksToGo(hook, "hook-failed");
  const why = conditionOf(live, "Failed")?.reason;
  const cure = `${stays ? "delete it" : "change the release"} to run it again`;
  const message = `${hookText(hook)} failed${why ? ` (${why})` : ""}: ${cure}`;
  // Its TTL would otherwise delete it, and so run it again and again.
  const keep = patch(hook.kind, live, { spec: { ttlSecondsAfterFinished: null } });
  return {
    record: { ...record, failedHook: { id: hookId(hook), message } },
    failure: { state: "HookFailed", message },
    writes: stays && ttlOf(live) !== undefined ? [keep] : [],
  };
}

/** Undefined while it runs. */
function outcomeOf(hook: Hook, live: Obj): "hook-succeeded" | "hook-failed" | undefined {
  const phase = isRecord(live.status) ? live.status.phase : undefined;
  if (!isRunnable(hook) || isTrue(live, "Complete") || phase === "Succeeded") return "hook-succeeded";
  return isTrue(live, "Failed") || phase === "Failed" ? "hook-failed" : undefined;
}

function clearAway(hook: Hook, policy: Policy, record: ReleaseRecord, ground: Ground): Write[] {
  const live = liveOf(ground, hook);
  const isThere = live && isThisRun(live, hook, record, ground) && !isTerminating(live);
  return isThere ? [remove(hook.kind, live, reasonFor(policy))] : [];
}

function reasonFor(policy: Policy): string {
  return `the chart's helm.sh/hook-delete-policy is ${policy}`;
}

function hookText(hook: Hook): string {
  return `the ${hook.event} hook ${refText(hook)}`;
}

function runOf({ event }: Hook, { revision, generation, runBy }: ReleaseRecord): string {
  return [event, revision, generation, ...(runBy ? [runBy] : [])].join("/");
}

function isThisRun(live: Obj, hook: Hook, record: ReleaseRecord, ground: Ground): boolean {
  return isOurs(live, ground) && markOn(live, RUN_MARK) === runOf(hook, record);
}

function isRunnable(hook: Hook): boolean {
  return isKind(hook, Job) || isKind(hook, Pod);
}

function asksToGo(hook: Hook, when: Policy): boolean {
  const policies = wordsIn(hook, "helm.sh/hook-delete-policy");
  return !holdsOthers(hook) && (policies.length > 0 ? policies.includes(when) : when === "before-hook-creation");
}

function lasting({ body }: Hook): Manifest {
  const ttl = ttlOf(body);
  return ttl === undefined ? body : withTtl(body, Math.max(ttl, MIN_JOB_TTL_SECONDS));
}

function weightOf({ body }: Item): number {
  return Number(markOn(body, "helm.sh/hook-weight")) || 0;
}

function wordsIn({ body }: Item, annotation: string): string[] {
  return (
    String(markOn(body, annotation) ?? "")
      .toLowerCase()
      .match(/[^,\s]+/g) ?? []
  );
}
