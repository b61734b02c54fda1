import { isSingleton } from "../../../shared/api/crd.ts";
import { rootFor } from "../../../shared/api/define.ts";
import { identityOf, inSystem, interestTriggerOf } from "../../../shared/api/install.ts";
import { interestsOf } from "../../../shared/api/watches.ts";
import { alarmNameOf, WAKE_AT_ANNOTATION } from "../../../shared/knative/alarms.ts";
import { coverageOf, covers } from "../../../shared/knative/filter.ts";
import { coverageIn } from "../../../shared/knative/interest.ts";
import { PingSource, Trigger } from "../../../shared/knative/kinds.ts";
import { type Condition, conditionsOf } from "../../../shared/kube/conditions.ts";
import { hasCode } from "../../../shared/kube/errors.ts";
import { Event, Lease } from "../../../shared/kube/kinds.ts";
import { keyText, type Obj, uidOf } from "../../../shared/kube/objects.ts";
import type { Reader } from "../../../shared/kube/reader.ts";
import { fieldSelector } from "../../../shared/kube/selectors.ts";
import { type Client, contextOf } from "../../../shared/reconcile/client.ts";
import { getRoot, isObserved, stageOf } from "../../../shared/reconcile/stage.ts";
import { compareText } from "../../../shared/util/text.ts";
import { sortedUnique } from "../../../shared/util/values.ts";
import type { Connection } from "../cluster/connect.ts";
import type { Target } from "../cluster/target.ts";
import { Planner, type RootPlan } from "../plan/planner.ts";

export interface ShownEvent {
  time: string;
  type: string;
  reason: string;
  message: string;
}

/** Kinds of members, each as `Kind` or `Kind in namespace`, by whether the filter passes their events. */
export interface Filtered {
  covered: string[];
  missing: string[];
}

/** A part that the user may not read is `forbidden`. */
export interface Explanation {
  root: string;
  function: string;
  /** The root through which this one is reconciled. The alarm, the filter and the plan are that root's. */
  reconciledWith?: string;
  generation?: number;
  finalizers: string[];
  deletingSince?: string;
  conditions: Condition[];
  events: ShownEvent[] | "forbidden";
  alarm: { at?: string } | "forbidden";
  filter: Filtered | "forbidden";
  sweep: { last?: string; everySeconds?: number } | "forbidden";
  plan: RootPlan;
}

const MAX_EVENTS = 20;

export async function explanationOf(target: Target, connection: Connection): Promise<Explanation> {
  const { read } = connection;
  const { fn } = target;
  const planner = new Planner(connection);
  const root = await planner.mustFind(target);
  const delegate = target.def.delegate?.(root);
  const acting = delegate ? { fn, def: rootFor(fn, delegate), key: delegate } : target;

  const [events, alarm, filter, sweep, plan] = await Promise.all([
    ifAllowed(eventsOf(target, root, read)),
    ifAllowed(alarmOf(acting, read)),
    ifAllowed(planner.clientOf(fn).then((own) => filterOf(acting, own))),
    ifAllowed(sweepOf(target, read)),
    planner.plan(acting),
  ]);
  const { generation, finalizers = [], deletionTimestamp } = root.metadata;
  return {
    root: keyText(target.key),
    function: fn.name,
    reconciledWith: delegate && keyText(delegate),
    generation,
    finalizers,
    deletingSince: deletionTimestamp,
    conditions: conditionsOf(root),
    events,
    alarm,
    filter,
    sweep,
    plan: { ...plan, warnings: [...planner.warnings, ...plan.warnings] },
  };
}

function ifAllowed<T>(part: Promise<T>): Promise<T | "forbidden"> {
  return part.catch((error) => (hasCode(error, 403) ? "forbidden" : Promise.reject(error)));
}

async function eventsOf({ def, key }: Target, root: Obj, read: Reader): Promise<ShownEvent[]> {
  const fields = isSingleton(def.kind)
    ? fieldSelector("involvedObject.kind", key.kind)
    : fieldSelector("involvedObject.uid", uidOf(root));
  const events = await read.list(Event, { namespace: key.namespace ?? "default", fields }, (event) => {
    const { lastTimestamp, metadata, type = "", reason = "", message = "" } = event;
    return { time: lastTimestamp ?? metadata.creationTimestamp ?? "", type, reason, message };
  });
  return events.sort((a, b) => compareText(a.time, b.time)).slice(-MAX_EVENTS);
}

async function alarmOf({ fn, key }: Target, read: Reader): Promise<{ at?: string }> {
  const alarm = await read.get(PingSource, inSystem(alarmNameOf(fn.name, key)));
  return { at: alarm?.metadata.annotations?.[WAKE_AT_ANNOTATION] };
}

async function sweepOf({ fn }: Target, read: Reader): Promise<{ last?: string; everySeconds?: number }> {
  const lease = await read.get(Lease, inSystem(identityOf(fn.name)));
  return { last: lease?.spec?.renewTime, everySeconds: lease?.spec?.leaseDurationSeconds };
}

async function filterOf({ fn, def, key }: Target, client: Client): Promise<Filtered> {
  const { read, settings } = client;
  const root = await getRoot(def, key, read);
  const active = root && isObserved(def, await stageOf(def, root, settings));
  const interests = active ? await interestsOf(def, root, contextOf(client)) : [];
  const trigger = await read.get(Trigger, inSystem(interestTriggerOf(fn.name)));
  const passed = trigger ? coverageIn(trigger) : new Set<string>();
  const named = (wanted: boolean): string[] =>
    sortedUnique(
      interests
        .filter((interest) => {
          // No filter passes the members of lull's and Knative's own namespaces.
          const needed = coverageOf([interest]);
          return (needed.size > 0 && covers(passed, needed)) === wanted;
        })
        .map(({ kind, namespace }) => (kind.namespaced && namespace ? `${kind.kind} in ${namespace}` : kind.kind)),
    );
  return { covered: named(true), missing: named(false) };
}
