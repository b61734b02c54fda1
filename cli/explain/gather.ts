import { isFixed } from "../../shared/api.ts";
import { identityOf, inSystem, interestTriggerOf } from "../../shared/install.ts";
import { hasCode } from "../../shared/kube/errors.ts";
import { Event, Lease } from "../../shared/kube/kinds.ts";
import { PingSource, Trigger } from "../../shared/kube/knative.ts";
import { keyText, type Obj } from "../../shared/kube/objects.ts";
import type { Reader } from "../../shared/kube/reader.ts";
import { type Condition, conditionsOf } from "../../shared/model/conditions.ts";
import { fieldSelector } from "../../shared/model/selectors.ts";
import { compareText, sortedUnique } from "../../shared/model/values.ts";
import { alarmNameOf, WAKE_AT } from "../../shared/pass/alarms.ts";
import { findRoot, isActive, stageOf } from "../../shared/pass/decide.ts";
import { coverageOf, covers } from "../../shared/pass/filter.ts";
import { coverageIn } from "../../shared/pass/interest.ts";
import { rootNamed } from "../../shared/runtime.ts";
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
  /** The root whose passes see to this one. The alarm, the filter and the plan are that root's. */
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
  const acting = delegate ? { fn, def: rootNamed(fn, delegate.kind), key: delegate } : target;

  const [events, alarm, filter, sweep, plan] = await Promise.all([
    ifAllowed(eventsOf(target, root, read)),
    ifAllowed(alarmOf(acting, read)),
    ifAllowed(planner.readerOf(fn).then((own) => filterOf(acting, own))),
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
  const fields = isFixed(def.kind)
    ? fieldSelector("involvedObject.kind", key.kind)
    : fieldSelector("involvedObject.uid", root.metadata.uid ?? "");
  const events = await read.list(Event, { namespace: key.namespace ?? "default", fields }, (event) => {
    const { lastTimestamp, metadata, type = "", reason = "", message = "" } = event;
    return { time: lastTimestamp ?? metadata.creationTimestamp ?? "", type, reason, message };
  });
  return events.sort((a, b) => compareText(a.time, b.time)).slice(-MAX_EVENTS);
}

async function alarmOf({ fn, key }: Target, read: Reader): Promise<{ at?: string }> {
  const alarm = await read.find(PingSource, inSystem(alarmNameOf(fn.name, key)));
  return { at: alarm?.metadata.annotations?.[WAKE_AT] };
}

async function sweepOf({ fn }: Target, read: Reader): Promise<{ last?: string; everySeconds?: number }> {
  const lease = await read.find(Lease, inSystem(identityOf(fn.name)));
  return { last: lease?.spec?.renewTime, everySeconds: lease?.spec?.leaseDurationSeconds };
}

async function filterOf({ fn, def, key }: Target, read: Reader): Promise<Filtered> {
  const root = await findRoot(def, key, read);
  const active = root && isActive(await stageOf(def, root));
  const interests = (active && (await def.interest?.(root, read))) || [];
  const trigger = await read.find(Trigger, inSystem(interestTriggerOf(fn.name)));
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
