import type { EventSpec, Result, staged, Write } from "lull";
import { isTerminating } from "lull/kinds";
import type { TenancyStatus } from "../api.ts";
import { isFailure } from "../failure.ts";
import { planTurn } from "../fleet/turn.ts";
import { PAST_ALL, type Position, positionOf, type TenancyTask } from "../full-sync.ts";
import { planRelease } from "../release/plan.ts";
import { safeError } from "../release/secrets.ts";
import { entryOf, type PlannedRelease } from "./entry.ts";
import { isToBeDeleted, namespaceEvents, namespaceFailure, namespaceStateOf, namespaceWrites } from "./namespace.ts";
import type { ObservedTenancy } from "./observe.ts";

export interface TenancyPlan {
  task: TenancyTask;
  writes: Write[];
  /** The tenancy's entry in the status. A tenancy that is gone has none. */
  entry?: TenancyStatus;
  events: EventSpec[];
  /** The seconds after which to look again, even if no event comes. */
  wakeIn?: number;
  /** Where a later pass has to go on, if this round is the last. */
  resumeAt?: Position;
  /** Whether a release has a revision that the status does not show as applied. */
  isUpdating?: boolean;
  /** How its turn in a staged rollout stands. */
  progress?: staged.TurnProgress;
  checkpoint?(results: Result[]): Write[];
}

const POLL_SECONDS = 10;
const RETRY_SECONDS = 30;

export function planTenancy(tenancy: ObservedTenancy): TenancyPlan {
  const failure = namespaceFailure(tenancy);
  const releases = tenancy.releases.flatMap((release): PlannedRelease[] => {
    const plan = planRelease(release);
    if (!plan) return [];
    const { state, message } = failure && release.wanted && plan.state !== "Invalid" ? failure : plan;
    return [{ ...plan, release, state, message: message && safeError(message, [release.stored?.record.render]) }];
  });
  const own = failure ? [] : namespaceWrites(tenancy, releases.length === 0);
  const due = [...own, ...releaseWrites(releases)];
  const entry =
    tenancy.wanted || isToBeDeleted(tenancy) || releases.length > 0 ? entryOf(tenancy, releases) : undefined;
  const turn = entry && planTurn(tenancy, releases, entry, resumeAt(tenancy, due.length > 0) !== undefined);
  const writes = [...due, ...(turn?.writes ?? [])];

  const newFailures = releases.flatMap(warningOf);
  const polls =
    releases.some((each) => each.polls) || (tenancy.wanted && tenancy.namespace && isTerminating(tenancy.namespace));

  return {
    task: tenancy.task,
    writes,
    entry: entry && { ...entry, staging: turn?.staging },
    progress: turn?.progress,
    events: [...newFailures, ...(releases.length === 0 ? namespaceEvents(tenancy) : [])],
    wakeIn: polls ? POLL_SECONDS : newFailures.length > 0 ? RETRY_SECONDS : undefined,
    resumeAt: resumeAt(tenancy, writes.length > 0),
    isUpdating: releases.some(isUpdating),
    // A finished tenancy's plan lasts for the whole pass, and must not keep its objects in memory.
    checkpoint: writes.length > 0 ? checkpointOf(releases) : undefined,
  };
}

function checkpointOf(releases: PlannedRelease[]): TenancyPlan["checkpoint"] {
  return (results) => releases.flatMap(({ checkpoint }) => checkpoint?.(results) ?? []);
}

function isUpdating({ release: { wanted, stored, storedStatus } }: PlannedRelease): boolean {
  if (!wanted || !stored) return false;
  return stored.record.operation !== undefined || stored.record.revision !== storedStatus?.revision;
}

/** Gives the position after the charts that were checked. Otherwise slow failures could use up pass after pass. */
function resumeAt(tenancy: ObservedTenancy, isBusy: boolean): Position | undefined {
  const { task, releases } = tenancy;
  const unchecked = ["deferred", "needsCrds", "rendered", ...(isBusy ? ["adopting"] : [])];
  const due = releases.find(({ chart }) => chart && unchecked.includes(chart.is));
  if (due) return { namespace: task.namespace, release: due.id.label };
  if (!isBusy) return undefined;
  return namespaceStateOf(tenancy) === "active" ? { namespace: task.namespace, release: PAST_ALL } : positionOf(task);
}

/** Holds back other writes while a release is removed, since a renamed one wants its objects. A render cannot wait. */
function releaseWrites(releases: PlannedRelease[]): Write[] {
  const removing = releases.some(({ release, writes }) => !release.wanted && writes.length > 0);
  return releases
    .filter(({ release }) => !removing || !release.wanted || release.chart?.is === "rendered")
    .flatMap(({ writes }) => writes);
}

function warningOf({ state, message, release: { id, storedStatus } }: PlannedRelease): EventSpec[] {
  if (!isFailure(state) || state === storedStatus?.state) return [];
  return [{ type: "Warning", reason: state, message: `${id.label} in ${id.namespace}: ${message}` }];
}
