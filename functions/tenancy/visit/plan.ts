import {
  compareText,
  type EventSpec,
  isTerminating,
  refusalsIn,
  sortedUnique,
  type Write,
} from "../../../shared/index.ts";
import type { ChartMessage, TenancyStatus, WorkloadStatus } from "../api.ts";
import { type Failure, isFailure, refused } from "../failure.ts";
import { claimOn, isOurs } from "../release/marks.ts";
import type { SeenRelease } from "../release/observe.ts";
import { planRelease, type ReleasePlan } from "../release/plan.ts";
import { isOrphaned } from "../release/removal.ts";
import { safeError } from "../release/render.ts";
import { liveOf } from "../release/step.ts";
import { changedIn } from "../replacements.ts";
import { PAST_ALL, type Position, positionOf } from "../walk.ts";
import { isAvailable, readyText, workloadsIn } from "../workloads.ts";
import {
  holdsOrphans,
  isToBeDeleted,
  keptNotes,
  namespaceWrites,
  ownsNamespace,
  siteOf,
  whyMissing,
} from "./namespace.ts";
import type { Visit } from "./observe.ts";

/** A visit is over once its plan has no writes. */
export interface VisitPlan {
  namespace: string;
  writes: Write[];
  /** Undefined once the tenancy is gone. */
  entry?: TenancyStatus;
  events: EventSpec[];
  /** Seconds until it should be looked at again, though nothing happens. */
  wakeIn?: number;
  /** Where a later pass has to go on, if this round is the last. */
  rest?: Position;
}

type Planned = ReleasePlan & { seen: SeenRelease };

const POLL_SECONDS = 10;
const RETRY_SECONDS = 30;

export function planVisit(visit: Visit): VisitPlan {
  const { namespace } = visit.stop;
  const failure = namespaceFailure(visit);
  const releases = visit.releases.map((seen) => planOne(seen, visit, failure)).filter(({ state }) => state !== "Gone");
  const own = failure ? [] : namespaceWrites(visit, releases.length === 0);
  const writes = [...own, ...releaseWrites(releases)];

  const news = releases.filter(({ state, seen }) => state !== seen.said?.state).flatMap(warningOf);
  // A tenancy with no release has no place in the status for its namespace's failure.
  const unsaid =
    failure && releases.length === 0
      ? [{ type: "Warning" as const, reason: failure.state, message: failure.message }]
      : [];
  const polls =
    releases.some((each) => each.polls) || (visit.listed && visit.namespace && isTerminating(visit.namespace));

  return {
    namespace,
    writes,
    entry: visit.listed || isToBeDeleted(visit) || releases.length > 0 ? entryOf(visit, releases) : undefined,
    events: [...news, ...unsaid, ...(releases.length === 0 ? keptNotes(visit) : [])],
    wakeIn: polls ? POLL_SECONDS : news.length > 0 ? RETRY_SECONDS : undefined,
    rest: restOf(visit, writes.length > 0),
  };
}

export function namespaceFailure(visit: Visit): Failure | undefined {
  const message = whyMissing(visit);
  if (message) return { state: "NamespaceMissing", message };
  const [refusal] = refusalsIn(visit.results);
  return refusal && refused(refusal);
}

/** A chart that has had its turn is not looked at again, or slow failures could use up one pass after another. */
function restOf(visit: Visit, isBusy: boolean): Position | undefined {
  const { stop, releases } = visit;
  const owed = releases.find(({ chart }) => chart?.is === "deferred" || chart?.is === "rendered");
  if (owed) return { namespace: stop.namespace, release: owed.id.label };
  if (!isBusy) return undefined;
  return siteOf(visit) === "open" ? { namespace: stop.namespace, release: PAST_ALL } : positionOf(stop);
}

function planOne(seen: SeenRelease, visit: Visit, ofNamespace: Failure | undefined): Planned {
  const plan = planRelease(seen, siteOf(visit));
  const { state, message } = ofNamespace && seen.wanted && plan.state !== "Invalid" ? ofNamespace : plan;
  const renders = [seen.stored?.record.render];
  return { ...plan, seen, state, message: message === undefined ? undefined : safeError(message, renders) };
}

/** Removed releases go first, since a renamed one wants the same objects. A render is stored at once, or it would be lost. */
function releaseWrites(releases: Planned[]): Write[] {
  const removing = releases.some(({ seen, writes }) => !seen.wanted && writes.length > 0);
  return releases
    .filter(({ seen }) => !removing || !seen.wanted || seen.chart?.is === "rendered")
    .flatMap(({ writes }) => writes);
}

function warningOf({ state, message, seen: { id } }: Planned): EventSpec[] {
  if (state === "Gone" || !isFailure(state)) return [];
  return [{ type: "Warning", reason: state, message: `${id.label} in ${id.namespace}: ${message}` }];
}

function entryOf(visit: Visit, releases: Planned[]): TenancyStatus {
  const workloads = releases.flatMap(({ seen }) =>
    (seen.wanted && seen.stored ? workloadsIn(seen.stored.record.render) : []).map((ref) => {
      const live = liveOf(seen, ref);
      return { ref, live: live && isOurs(live, seen) ? live : undefined };
    }),
  );
  const replicationControllerStatus = workloads.map(
    ({ ref: { kind, name }, live }): WorkloadStatus => ({
      replicationControllerName: name,
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      ready: readyText(live),
    }),
  );
  const applied = visit.listed && siteOf(visit) === "open" && releases.every(({ state }) => state === "Applied");
  return {
    namespace: visit.stop.namespace,
    ready: applied && workloads.every(({ live }) => isAvailable(live)),
    state: siteOf(visit) === "missing" ? "NamespaceMissing" : undefined,
    ownsNamespace: ownsNamespace(visit),
    holdsOrphans: holdsOrphans(visit) || undefined,
    truncated: false,
    chartMessages: releases.map(messageOf),
    replicationControllerStatus: replicationControllerStatus.sort(
      (a, b) => compareText(a.replicationControllerName, b.replicationControllerName) || compareText(a.kind, b.kind),
    ),
    podStatus: releases.flatMap(({ seen }) => seen.pods).sort((a, b) => compareText(a.podName, b.podName)),
  };
}

function messageOf({ state, message, seen }: Planned): ChartMessage {
  const { root, id, wanted, said, stored, unreadable } = seen;
  const known = stored?.record ?? (unreadable && said);
  return {
    chartName: id.label,
    settingMap: wanted?.settings ?? said?.settingMap ?? {},
    errorMessage: message,
    revision: known?.revision,
    state: state === "Gone" ? undefined : state,
    deletionPolicy: !wanted && isOrphaned(seen) ? "Orphan" : known?.deletionPolicy,
    waitsFor: state === "Conflict" && root.spec?.adoptExisting ? claimsInTheWay(seen) : undefined,
    changedIn: wanted && known?.revision !== undefined ? undefined : changedIn(root, said),
  };
}

function claimsInTheWay(seen: SeenRelease): string[] {
  const others = [...seen.live.values()].filter((live) => !isOurs(live, seen));
  return sortedUnique(others.flatMap((live) => claimOn(live) ?? []));
}
