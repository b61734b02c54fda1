import { type Static, Type } from "@sinclair/typebox";
import type { Obj } from "../kube/objects.ts";
import { clip } from "../util/text.ts";
import { earliest, getOwn, sameJson, timestamp } from "../util/values.ts";
import { enumOf, int32, intOrString, mapOf, optionalFields } from "./schema.ts";
import type { Guard } from "./writes.ts";

/*
 * A staged rollout upgrades a root's members, such as tenancies, a few at a time. A member is upgraded only while it has
 * a turn in the root's stored `status.rollout`. That is written by compare-and-swap, so no two passes give out one turn.
 */

const DEFAULT_TIMEOUT_SECONDS = 600;
const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;
const MAX_FAILURE_BYTES = 256;

/** The schema of `spec.rollout`. */
export const rolloutSchema = optionalFields(
  {
    maxUnavailable: intOrString({
      description: "How many may be upgraded and not yet ready: a number, or a percent rounded down. At least 1.",
    }),
    timeoutSeconds: int32({ description: "How long each may take to become ready. 600, unless given." }),
    onFailure: enumOf(["Halt", "Rollback"], {
      description: "Halt, the default, stops the rest. Rollback also undoes the upgrade that failed.",
    }),
  },
  { description: "Upgrades in stages, and stops at a failure. Without it, all are upgraded at once." },
);

const turnSchema = Type.Object({
  phase: enumOf(["Waiting", "Upgrading", "Failed", "RolledBack"], {
    description: "Failed and RolledBack halt the rest.",
  }),
  ticket: Type.String({ description: "It changes with the phase, which cancels the writes of older passes." }),
  generation: Type.Integer({ description: "The generation that the turn is for." }),
  target: Type.String({ description: "A hash of what the member is upgraded to." }),
  since: Type.String({ format: "date-time", description: "When the phase began." }),
  failure: Type.Optional(Type.String({ description: "Why the upgrade failed." })),
});

/** The schema of `status.rollout`. */
export const turnsSchema = mapOf(turnSchema, { description: "The members whose turn it is in the rollout, by name." });

export type RolloutPolicy = Static<typeof rolloutSchema>;
/** A member's stored permission to be upgraded. */
export type Turn = Static<typeof turnSchema>;
/** The turns in `status.rollout`, by member. */
export type Turns = Record<string, Turn>;

export interface StagedRoot extends Obj {
  spec?: { rollout?: RolloutPolicy };
  status?: { rollout?: Turns };
}

/** What is known of a member, from this pass or from the status. */
export interface RolloutMember {
  name: string;
  /** Identifies what the member should run. A change gives a failed member another try, as a new generation does. */
  target: string;
  isOutdated: boolean;
  /** Whether it has been upgraded, in whole or in part, and has not been ready since. */
  isStarted: boolean;
  /** An excused member, such as one that is suspended or offline, gets no turn, and neither counts nor halts. */
  isExcused?: boolean;
  /** How its turn stands. Give it only if this pass has looked at the member. */
  progress?: TurnProgress;
}

/** How far a member has come in its turn. */
export type TurnProgress =
  /** It is upgraded and ready, and no write that was sent in this turn can still land. */
  { is: "done" } | { is: "failed"; why: string } | { is: "unready"; why?: string };

/** What `stageRollout` has decided. */
export interface Staging {
  /** The next `status.rollout`. */
  turns?: Turns;
  /** Names the first failure, if the rollout is halted. It is final if only a new spec or target can end it. */
  halt?: { message: string; isFinal: boolean };
  /** When the first timeout ends. */
  wakeAt?: Date;
}

/** Lists what is wrong with a `spec.rollout`. */
export function validateRollout({ maxUnavailable = 1, timeoutSeconds = 1 }: RolloutPolicy = {}): string[] {
  const isAmount = typeof maxUnavailable === "number" ? maxUnavailable >= 1 : /^(100|[1-9]\d?)%$/.test(maxUnavailable);
  const isTimeout = timeoutSeconds >= 1 && timeoutSeconds <= MAX_TIMEOUT_SECONDS;
  return [
    ...(isAmount ? [] : ['spec.rollout.maxUnavailable: must be a number from 1 up, or a percent from "1%" to "100%"']),
    ...(isTimeout ? [] : [`spec.rollout.timeoutSeconds: must be from 1 to ${MAX_TIMEOUT_SECONDS}`]),
  ];
}

/** Gives a member's stored turn, if that is for the root's present spec. */
export function turnOf(root: StagedRoot, name: string): Turn | undefined {
  const turn = root.spec?.rollout && getOwn(root.status?.rollout, name);
  return turn?.generation === root.metadata.generation ? turn : undefined;
}

/** Gives the guard for a write that a turn permits. */
export function turnGuard(name: string, { ticket }: Turn): Guard {
  return { path: `/status/rollout/${name}/ticket`, equals: ticket };
}

/**
 * Decides whose turn it is. `members` are in the rollout's order. No further member gets a turn unless `isSurveyed`,
 * which says that each has been compared with the present spec.
 */
export function stageRollout(
  root: StagedRoot,
  members: RolloutMember[],
  { now, isSurveyed }: { now: Date; isSurveyed: boolean },
): Staging {
  const policy = root.spec?.rollout;
  if (!policy) return {};
  const { generation = 0, resourceVersion: ticket = "" } = root.metadata;
  const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, onFailure } = policy;
  const deadlineOf = ({ since }: Turn): Date => new Date(Date.parse(since) + timeoutSeconds * 1000);
  // A stored time has whole seconds. It is rounded up, so that no timeout ends early.
  const since = timestamp(new Date(now.getTime() + 999));
  const enter = (phase: Turn["phase"], { target }: RolloutMember): Turn => ({
    phase,
    ticket,
    generation,
    target,
    since,
  });

  function advance(member: RolloutMember): Turn | undefined {
    const { isStarted, progress } = member;
    const old = getOwn(root.status?.rollout, member.name);
    // A member can be under way without a turn: a restore loses the status, and an excused member comes back.
    if (!old) return isStarted ? enter("Upgrading", member) : undefined;
    if (old.generation === generation && progress?.is === "done") return undefined;
    if (old.generation !== generation || old.target !== member.target)
      return enter(isStarted ? "Upgrading" : "Waiting", member);
    switch (old.phase) {
      case "Waiting":
        return isStarted ? enter("Upgrading", member) : old;
      case "Upgrading": {
        const why = failureIn(progress, now >= deadlineOf(old), timeoutSeconds);
        const phase = onFailure === "Rollback" && isStarted ? "RolledBack" : "Failed";
        return why === undefined ? old : { ...enter(phase, member), failure: clip(why, MAX_FAILURE_BYTES) };
      }
      case "Failed":
        // Under Rollback, this member had failed before it could start. Its upgrade gets the whole timeout.
        return onFailure === "Rollback" && isStarted ? enter("Upgrading", member) : old;
      case "RolledBack":
        return old;
    }
  }

  const counted = members.filter(({ isExcused }) => !isExcused);
  const turns = new Map<string, Turn>();
  for (const member of counted) {
    const turn = advance(member);
    if (turn) turns.set(member.name, turn);
  }
  const failed = [...turns].find(([, { failure }]) => failure !== undefined);

  // A member that has not started keeps its turn while it waits, since a write of an older pass may be in flight.
  const limit = limitOf(policy, members.length);
  let room = failed ? 0 : limit - counted.filter(({ isStarted }) => isStarted).length;
  for (const member of counted) {
    const turn = turns.get(member.name);
    if (!turn || member.isStarted || turn.failure !== undefined) continue;
    const phase = room-- > 0 ? "Upgrading" : "Waiting";
    if (phase !== turn.phase) turns.set(member.name, enter(phase, member));
  }
  for (const member of isSurveyed && !failed ? counted : []) {
    const isNext = member.isOutdated && !turns.has(member.name) && turns.size < limit;
    if (isNext) turns.set(member.name, enter("Upgrading", member));
  }

  return {
    turns: turns.size > 0 ? Object.fromEntries(turns) : undefined,
    halt: failed && haltAt(...failed),
    wakeAt: earliest([...turns.values()].filter(({ phase }) => phase === "Upgrading").map(deadlineOf)),
  };
}

function failureIn(progress: TurnProgress | undefined, isLate: boolean, timeoutSeconds: number): string | undefined {
  if (progress?.is === "failed") return progress.why;
  if (progress?.is !== "unready" || !isLate) return undefined;
  return `not ready after ${timeoutSeconds} s${progress.why ? `: ${progress.why}` : ""}`;
}

function haltAt(name: string, { phase, failure }: Turn): Staging["halt"] {
  const isFinal = phase === "RolledBack";
  return { message: `The rollout is halted at ${name}${isFinal ? ", which is rolled back" : ""}: ${failure}`, isFinal };
}

function limitOf({ maxUnavailable = 1 }: RolloutPolicy, total: number): number {
  if (typeof maxUnavailable === "number") return maxUnavailable;
  return Math.max(1, Math.floor((Number.parseInt(maxUnavailable, 10) * total) / 100));
}

/** Whether a turn differs from the stored one. It permits no write until it is stored. */
export function hasNewTurn(stored: Turns | undefined, turns: Turns | undefined): boolean {
  return Object.entries(turns ?? {}).some(([name, turn]) => !sameJson(turn, stored?.[name]));
}
