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
  remove,
} from "../../../shared/index.ts";
import { conflictOver, holdsOthers, isOurs, marked, markOn, RUN_MARK } from "./marks.ts";
import type { ReleaseRecord } from "./record.ts";
import { HOOK, type Item, isKind, refId, refText } from "./render.ts";
import { type Ground, liveOf, type Step } from "./step.ts";

export interface Hook extends Item {
  /** Such as `pre-install`. */
  event: string;
}

type Phase = "pre" | "post";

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
  if (next) return run(next, record, ground);

  // Only now, as in helm: a later hook may need an earlier one, such as its ServiceAccount.
  const writes = hooks.flatMap((hook) => {
    const live = liveOf(ground, hook);
    const isSpent = live && isThisRun(live, hook, record, ground) && !isTerminating(live);
    return isSpent && asksToGo(hook, "hook-succeeded")
      ? [remove(hook.kind, live, "its hook-delete-policy is hook-succeeded")]
      : [];
  });
  return writes.length > 0 ? { record, writes } : undefined;
}

function run(hook: Hook, record: ReleaseRecord, ground: Ground): Step {
  const live = liveOf(ground, hook);
  const failure = conflictOver(hook, live, ground);
  if (failure) return { record, failure };
  if (live && isThisRun(live, hook, record, ground)) return judge(hook, live, record);
  if (live && isTerminating(live)) return { record, polls: true };
  // A Job or a Pod cannot run twice, so an old one goes whatever its policy.
  if (live && (isRunnable(hook) || asksToGo(hook, "before-hook-creation")))
    return { record, writes: [remove(hook.kind, live, "its hook is about to run again")] };
  const body = marked(lasting(hook), ground, record.revision, runOf(hook, record));
  return { record, writes: [apply(hook.kind, body, live)] };
}

function judge(hook: Hook, live: Obj, record: ReleaseRecord): Step {
  const phase = isRecord(live.status) ? live.status.phase : undefined;
  if (!isRunnable(hook) || isTrue(live, "Complete") || phase === "Succeeded")
    return { record: { ...record, hooksDone: [...record.hooksDone, hookId(hook)] } };
  if (!isTrue(live, "Failed") && phase !== "Failed") return { record };
  const why = conditionOf(live, "Failed")?.reason;
  const message = `the ${hook.event} hook ${refText(hook)} failed${why ? ` (${why})` : ""}: delete it to run it again`;
  return { record, failure: { state: "HookFailed", message } };
}

function runOf({ event }: Hook, { revision, generation }: ReleaseRecord): string {
  return `${event}/${revision}/${generation}`;
}

function isThisRun(live: Obj, hook: Hook, record: ReleaseRecord, ground: Ground): boolean {
  return isOurs(live, ground) && markOn(live, RUN_MARK) === runOf(hook, record);
}

function isRunnable(hook: Hook): boolean {
  return isKind(hook, Job) || isKind(hook, Pod);
}

function asksToGo(hook: Hook, when: "before-hook-creation" | "hook-succeeded"): boolean {
  const policies = wordsIn(hook, "helm.sh/hook-delete-policy");
  return !holdsOthers(hook) && (policies.length > 0 ? policies.includes(when) : when === "before-hook-creation");
}

function lasting(hook: Hook): Manifest {
  const { body } = hook;
  if (!isKind(hook, Job) || !isRecord(body.spec) || typeof body.spec.ttlSecondsAfterFinished !== "number") return body;
  const ttlSecondsAfterFinished = Math.max(body.spec.ttlSecondsAfterFinished, MIN_JOB_TTL_SECONDS);
  return { ...body, spec: { ...body.spec, ttlSecondsAfterFinished } };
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
