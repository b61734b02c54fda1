import { apply, type Delete, patch, remove, util, type Write } from "lull";
import { conditionOf, isTerminating, isTrue, Job, type Manifest, type Obj, Pod, placeOf, sameKind } from "lull/kinds";
import { annotated, annotationOf, holdsOthers } from "./annotations.ts";
import { ttlOf, withTtl } from "./jobs.ts";
import type { ReleaseStep } from "./lifecycle.ts";
import type { ObservedRelease } from "./observe.ts";
import { conflictOver, isOurs, runOfObject } from "./ownership.ts";
import type { ReleaseRecord } from "./record.ts";
import { HOOK, liveOf, type Rendered, refId, refText } from "./render.ts";

export interface ChartHook extends Rendered {
  /** The event that the hook runs for, such as `pre-install`. */
  event: string;
}

type HookPhase = "pre" | "post";
type HookPolicy = "before-hook-creation" | "hook-succeeded" | "hook-failed";

/** A Job that vanished before lull saw it succeed would run again, so it must outlast a lost event. */
const MIN_JOB_TTL_SECONDS = 900;

/** Lists the hooks of the current operation, in the order in which they run. */
export function hooksOf({ operation, render }: ReleaseRecord, phases: HookPhase[] = ["pre", "post"]): ChartHook[] {
  if (!operation) return [];
  return phases
    .map((phase) => `${phase}-${operation}`)
    .flatMap((event) =>
      render.hooks
        .filter((hook) => wordsIn(hook, HOOK).includes(event))
        .sort((a, b) => weightOf(a) - weightOf(b) || util.compareText(a.name, b.name))
        .map((hook) => ({ ...hook, event })),
    );
}

export function hookId(hook: ChartHook): string {
  return `${hook.event}/${refId(hook)}`;
}

export function isDue(hook: ChartHook, { hooksDone }: ReleaseRecord): boolean {
  return !hooksDone.includes(hookId(hook));
}

/** Gives the next step of a phase's hooks, or undefined once all have succeeded. */
export function runHooks(phase: HookPhase, record: ReleaseRecord, release: ObservedRelease): ReleaseStep | undefined {
  const hooks = hooksOf(record, [phase]);
  const next = hooks.find((hook) => isDue(hook, record));
  if (next && record.failedHook?.id !== hookId(next)) return run(next, record, release);

  // As in helm, succeeded hooks are deleted last, since a later hook may need one, such as its ServiceAccount.
  const succeeded = hooks.filter((hook) => !isDue(hook, record) && hasPolicy(hook, "hook-succeeded"));
  const writes = succeeded.flatMap((hook) => deleteUnder(hook, "hook-succeeded", record, release));
  if (!next || !record.failedHook) return writes.length > 0 ? { record, writes } : undefined;

  const failure = { state: "HookFailed" as const, message: record.failedHook.message };
  if (hasPolicy(next, "hook-failed"))
    return { record, failure, writes: [...deleteUnder(next, "hook-failed", record, release), ...writes] };
  const live = liveOf(release, next);
  if (live && isThisRun(live, next, record, release)) return { record, failure, writes };
  // Someone deleted the failed hook to rerun it. The deleted hooks before it run again too, as it may need them.
  const hooksDone = record.hooksDone.filter((id) => !succeeded.some((hook) => hookId(hook) === id));
  return { record: { ...record, failedHook: undefined, hooksDone } };
}

/** Lists the hooks' objects that the operation will delete if every hook succeeds. */
export function hookDeletes(record: ReleaseRecord, release: ObservedRelease): Omit<Delete, "uid">[] {
  return hooksOf(record).flatMap((hook) => {
    const live = liveOf(release, hook);
    const isRun = live && isThisRun(live, hook, record, release);
    const policies = [
      isDue(hook, record) && live && !isRun && !isTerminating(live) && replacedUnder(hook, live),
      (isDue(hook, record) || isRun) && hasPolicy(hook, "hook-succeeded") && ("hook-succeeded" as const),
    ];
    const target = { op: "delete" as const, kind: hook.kind, at: placeOf(hook.body) };
    return policies.flatMap((policy) => (policy ? [{ ...target, reason: reasonFor(policy) }] : []));
  });
}

function run(hook: ChartHook, record: ReleaseRecord, release: ObservedRelease): ReleaseStep {
  const live = liveOf(release, hook);
  const failure = conflictOver(hook, live, release);
  if (failure) return { record, failure };
  if (live && isThisRun(live, hook, record, release)) return checkRun(hook, live, record);
  if (live && isTerminating(live)) return { record, polls: true };
  const policy = live && replacedUnder(hook, live);
  if (live && policy) return { record, writes: [remove(hook.kind, live, reasonFor(policy))] };
  // As in helm, anything else is applied in place, and a Job that has succeeded then counts without running again.
  if (live && outcomeOf(hook, live) !== "hook-succeeded") {
    const message = `${hookText(hook)} is left from an earlier run, and lacks the policy before-hook-creation: delete it`;
    return { record, failure: { state: "HookFailed", message } };
  }
  const body = annotated(withLongTtl(hook), release, record, runOf(hook, record));
  return { record, writes: [apply(hook.kind, body, live)] };
}

/** Finds the policy that deletes an earlier run's object. A new revision may have cut that run short. */
function replacedUnder(hook: ChartHook, live: Obj): HookPolicy | undefined {
  const policies = ["before-hook-creation" as const, isRunnable(hook) ? outcomeOf(hook, live) : undefined];
  return policies.find((policy) => policy && hasPolicy(hook, policy));
}

function checkRun(hook: ChartHook, live: Obj, record: ReleaseRecord): ReleaseStep {
  const outcome = outcomeOf(hook, live);
  if (!outcome) return { record };
  if (outcome === "hook-succeeded") return { record: { ...record, hooksDone: [...record.hooksDone, hookId(hook)] } };

  const stays = !hasPolicy(hook, "hook-failed");
  const why = conditionOf(live, "Failed")?.reason;
  const cure = `${stays ? "delete it" : "change the release"} to run it again`;
  const message = `${hookText(hook)} failed${why ? ` (${why})` : ""}: ${cure}`;
  // A failed Job loses its TTL, which would otherwise delete it and so run it again and again.
  const keep = patch(hook.kind, live, { spec: { ttlSecondsAfterFinished: null } });
  return {
    record: { ...record, failedHook: { id: hookId(hook), message } },
    failure: { state: "HookFailed", message },
    writes: stays && ttlOf(live) !== undefined ? [keep] : [],
  };
}

/** Gives a hook's outcome, or undefined while it runs. */
function outcomeOf(hook: ChartHook, live: Obj): "hook-succeeded" | "hook-failed" | undefined {
  const phase = util.isRecord(live.status) ? live.status.phase : undefined;
  if (!isRunnable(hook) || isTrue(live, "Complete") || phase === "Succeeded") return "hook-succeeded";
  return isTrue(live, "Failed") || phase === "Failed" ? "hook-failed" : undefined;
}

function deleteUnder(hook: ChartHook, policy: HookPolicy, record: ReleaseRecord, release: ObservedRelease): Write[] {
  const live = liveOf(release, hook);
  const isThere = live && isThisRun(live, hook, record, release) && !isTerminating(live);
  return isThere ? [remove(hook.kind, live, reasonFor(policy))] : [];
}

function reasonFor(policy: HookPolicy): string {
  return `the chart's helm.sh/hook-delete-policy is ${policy}`;
}

function hookText(hook: ChartHook): string {
  return `the ${hook.event} hook ${refText(hook)}`;
}

function runOf({ event }: ChartHook, { revision, generation, askedIn = generation, runBy }: ReleaseRecord): string {
  return [event, revision, askedIn, ...(runBy ? [runBy] : [])].join("/");
}

function isThisRun(live: Obj, hook: ChartHook, record: ReleaseRecord, release: ObservedRelease): boolean {
  return isOurs(live, release) && runOfObject(live, record) === runOf(hook, record);
}

function isRunnable(hook: ChartHook): boolean {
  return sameKind(hook.kind, Job) || sameKind(hook.kind, Pod);
}

function hasPolicy(hook: ChartHook, when: HookPolicy): boolean {
  const policies = wordsIn(hook, "helm.sh/hook-delete-policy");
  return !holdsOthers(hook) && (policies.length > 0 ? policies.includes(when) : when === "before-hook-creation");
}

function withLongTtl({ body }: ChartHook): Manifest {
  const ttl = ttlOf(body);
  return ttl === undefined ? body : withTtl(body, Math.max(ttl, MIN_JOB_TTL_SECONDS));
}

function weightOf({ body }: Rendered): number {
  const weight = String(annotationOf(body, "helm.sh/hook-weight"));
  // As in helm, anything but a whole number counts as 0.
  return /^[+-]?\d+$/.test(weight) ? Number(weight) : 0;
}

function wordsIn({ body }: Rendered, annotation: string): string[] {
  return (
    String(annotationOf(body, annotation) ?? "")
      .toLowerCase()
      .match(/[^,\s]+/g) ?? []
  );
}
