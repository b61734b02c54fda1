import { isSingleton } from "../../../shared/api/crd.ts";
import { rootFor } from "../../../shared/api/define.ts";
import { withFeatures } from "../../../shared/api/features.ts";
import { identityOf, inSystem, interestTriggerOf } from "../../../shared/api/install.ts";
import type { Interest } from "../../../shared/api/watches.ts";
import { alarmNameOf, WAKE_AT_ANNOTATION } from "../../../shared/knative/alarms.ts";
import { coverageOf, covers } from "../../../shared/knative/filter.ts";
import { coverageIn } from "../../../shared/knative/interest.ts";
import { PingSource, Trigger } from "../../../shared/knative/kinds.ts";
import { interestsNow } from "../../../shared/knative/sweep.ts";
import { type Condition, conditionsOf } from "../../../shared/kube/conditions.ts";
import { Event, Lease } from "../../../shared/kube/kinds.ts";
import { keyText, type Obj, sameKind, uidOf } from "../../../shared/kube/objects.ts";
import { onCode, type Reader } from "../../../shared/kube/reader.ts";
import { fieldSelector } from "../../../shared/kube/selectors.ts";
import type { Client } from "../../../shared/reconcile/client.ts";
import { getRoot } from "../../../shared/reconcile/stage.ts";
import { compareText } from "../../../shared/util/text.ts";
import { sortedUnique } from "../../../shared/util/values.ts";
import type { Connection } from "../cluster/connect.ts";
import type { Target } from "../cluster/target.ts";
import { Overlay } from "../plan/overlay.ts";
import { Planner } from "../plan/planner.ts";
import type { RootPlan } from "../plan/root-run.ts";
import { Simulation } from "../plan/simulation.ts";
import { viewOf } from "../plan/view.ts";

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

  const forbidden = onCode(403, "forbidden" as const);
  const [events, alarm, filter, sweep, plan] = await Promise.all([
    eventsOf(target, root, read).catch(forbidden),
    alarmOf(acting, read).catch(forbidden),
    planner
      .clientOf(fn)
      .then((own) => filterOf(acting, { ...own, read: viewOf(own.read, new Overlay()) }))
      .catch(forbidden),
    sweepOf(target, read).catch(forbidden),
    new Simulation(planner).run([acting]).then(({ roots }) => roots[0] as RootPlan),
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
  const { read } = client;
  const root = await getRoot(def, key, read);
  const configured = withFeatures(fn, client.settings).roots.find(({ kind }) => sameKind(kind, def.kind));
  const interests = root && configured ? await interestsNow(configured, root, client) : [];
  const trigger = await read.get(Trigger, inSystem(interestTriggerOf(fn.name)));
  const passed = trigger ? coverageIn(trigger) : new Set<string>();
  const isCovered = (interest: Interest): boolean => {
    // No filter passes the members of lull's and Knative's own namespaces.
    const needed = coverageOf([interest]);
    return needed.size > 0 && covers(passed, needed);
  };
  const named = (some: Interest[]): string[] =>
    sortedUnique(
      some.map(({ kind, namespace }) => (kind.namespaced && namespace ? `${kind.kind} in ${namespace}` : kind.kind)),
    );
  return { covered: named(interests.filter(isCovered)), missing: named(interests.filter((each) => !isCovered(each))) };
}
