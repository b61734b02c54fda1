import { rootKinds } from "../api/define.ts";
import type { Root } from "../api/root.ts";
import { type Interest, interestsOf } from "../api/watches.ts";
import { conditionOf } from "../kube/conditions.ts";
import { type Key, keyId, keyOf, keyText, type Obj } from "../kube/objects.ts";
import { type Client, contextOf, type FunctionClient } from "../reconcile/client.ts";
import type { Dispatcher, Tally } from "../reconcile/dispatcher.ts";
import type { WorkItem } from "../reconcile/loop.ts";
import { listSelectedRoots } from "../reconcile/selected.ts";
import { isObserved, stageOf } from "../reconcile/stage.ts";
import { Batcher } from "../util/batcher.ts";
import { messageOf } from "../util/errors.ts";
import { uniqueBy } from "../util/values.ts";
import { listAlarms } from "./alarms.ts";
import { CatchUp } from "./catch-up.ts";
import { type Coverage, coverageOf, union } from "./filter.ts";
import type { InterestTrigger } from "./interest.ts";
import { parseKey } from "./keys.ts";
import { renewLease } from "./lease.ts";

/** Reconciles every root, like an informer's resync. Because of the sweep, a lost event is only a delay. */
export class Sweeper {
  readonly catchUp: CatchUp;
  readonly #client: FunctionClient;
  readonly #dispatcher: Dispatcher;
  readonly #trigger: InterestTrigger;
  readonly #sweeps = new Batcher<string, Tally>((events) => this.#sweep(events));

  constructor(client: FunctionClient, dispatcher: Dispatcher, trigger: InterestTrigger) {
    this.catchUp = new CatchUp(client);
    this.#client = client;
    this.#dispatcher = dispatcher;
    this.#trigger = trigger;
  }

  sweep(eventId: string): Promise<Tally> {
    return this.#sweeps.join("", eventId);
  }

  async #sweep(events: string[]): Promise<Tally> {
    const client = this.#client;
    const began = Date.now();
    try {
      await this.#trigger.reset(() => surveyInterest(client));
    } catch (error) {
      client.log.warn({ error: messageOf(error) }, "the sweep left the interest filter as it was");
    }

    // The roots are listed again. One that appeared meanwhile may have relied on a part of the filter that has just gone.
    const roots = await listSelectedRoots(client, (_, root) => ({
      key: keyOf(root),
      failing: conditionOf(root, "Reconciled")?.status === "False",
    }));
    const plain = roots.map(({ key }): WorkItem => ({ key, causes: ["all"] }));
    const withAlarm = (await alarmKeys(client)).map((key): WorkItem => ({ key, causes: ["all"], alarm: true }));
    const items = uniqueBy([...plain, ...withAlarm], ({ key }) => keyId(key));
    const tally = await this.#dispatcher.runAll(items, events, { began, requeuesFailure: true });

    // For a root that there was no time for, only its condition tells whether it fails.
    const deferred = new Set(items.slice(items.length - tally.deferred).map(({ key }) => keyId(key)));
    const stillFailing = roots.filter(({ key, failing }) => failing && deferred.has(keyId(key))).map(({ key }) => key);
    await renewLease(client, roots.length, [...tally.failed, ...stillFailing].map(keyText));
    await Promise.all([this.catchUp, this.#trigger.catchUp].map((each) => each.settle(began)));
    return tally;
  }
}

/** Lists the events that a root needs now. A paused root needs none, since its next pass widens the filter again. */
export async function interestsNow(def: Root, root: Obj, client: Client): Promise<Interest[]> {
  return isObserved(def, await stageOf(def, root, client.settings)) ? interestsOf(def, root, contextOf(client)) : [];
}

/** Finds the events that all roots need. */
async function surveyInterest(client: FunctionClient): Promise<Coverage> {
  const failures: unknown[] = [];
  // Each root is asked on arrival, so that none is kept in memory.
  const asked = await listSelectedRoots(client, (def, root) =>
    interestsNow(def, root, client)
      .then(coverageOf)
      .catch((error): Coverage => {
        failures.push(error);
        return new Set();
      }),
  );
  const wanted = union(await Promise.all(asked));
  if (failures.length > 0) throw failures[0];
  return wanted;
}

async function alarmKeys({ fn, read, log }: FunctionClient): Promise<Key[]> {
  return (await listAlarms(read, fn.name)).flatMap(({ metadata, spec }) => {
    try {
      return [parseKey(JSON.parse(spec.data ?? ""), rootKinds(fn))];
    } catch {
      log.warn(`PingSource ${metadata.name} names no root of ${fn.name}; delete it`);
      return [];
    }
  });
}
