import type { FunctionClient } from "../reconcile/client.ts";
import type { Scheduler } from "../reconcile/dispatcher.ts";
import { setAlarm } from "./alarms.ts";
import { coverageOf } from "./filter.ts";
import type { InterestTrigger } from "./interest.ts";
import { sendWorkItems } from "./send.ts";

/** Schedules work with Knative: the broker is the queue, PingSources are the timers, and a Trigger is the watch filter. */
export function knativeScheduler(client: FunctionClient, trigger: InterestTrigger): Scheduler {
  return {
    requeue: (groups) => sendWorkItems(client, client.fn.name, groups),
    setAlarm: (...alarm) => setAlarm(client, ...alarm),
    widenFilter: (interests) => trigger.widen(coverageOf(interests)),
  };
}
