import { setTimeout as sleep } from "node:timers/promises";
import { rootFor, rootKinds } from "../api/define.ts";
import type { ReconcileHooks } from "../api/hooks.ts";
import { PASS_MIB } from "../api/settings.ts";
import { type WatchGroup, watchGroupsOf } from "../api/watches.ts";
import { includesKind, type Key, type Kind, keyId, keyText, uniqueKeys } from "../kube/objects.ts";
import { forFindingRoots, type Reader } from "../kube/reader.ts";
import { Batcher, burstGapMs } from "../util/batcher.ts";
import { mapLimit, Slots } from "../util/concurrency.ts";
import { sumOf, uniqueBy } from "../util/values.ts";
import { PassMemory, type ReadBudget } from "./budget.ts";
import { contextOf, type FunctionClient, roundContextOf } from "./client.ts";
import { recordEvent } from "./events.ts";
import { Failures } from "./failures.ts";
import { Pass, type PassIo, type PassReport, type WorkItem } from "./loop.ts";
import { RightOfWay } from "./right-of-way.ts";
import { sendWrite } from "./send-write.ts";
import { PASS_MS, START_ROOTS_MS } from "./timing.ts";

/** What became of a request's roots. */
export interface Tally {
  roots: number;
  /** The writes that changed something. */
  changes: number;
  /** The roots that there was no time for. They went back to the broker together. */
  deferred: number;
  /** The roots that failed among several. Each went back to the broker alone. */
  failed: Key[];
}

/** How work comes back to a function that keeps no queue and no timer. */
export interface Scheduler {
  /** Sends each group of roots to the broker as one event. */
  requeue(groups: WorkItem[][]): Promise<void>;
  setAlarm(key: Key, ...alarm: Parameters<PassIo["setAlarm"]>): Promise<boolean>;
  widenFilter: PassIo["widenFilter"];
}

interface RunOptions {
  /** When the request's work began. */
  began?: number;
  /** Sends a failed root back to the broker even if it is the only one. */
  requeuesFailure?: boolean;
}

/** An item, with the ids of the events that asked for it. */
interface Asked<T> {
  item: T;
  events: string[];
}

/** The roots of a batch of changes. Their passes are wrapped, so that the next batch need not wait for them. */
interface Mapped {
  roots: Key[];
  passes: Promise<Tally>;
}

const ROOTS_AT_ONCE = 4;
const MAX_PASSES = 16;
/** One namespace has at most this part of the passes, so that a pass of another starts at once. */
const NAMESPACE_SHARE = 0.75;
const MAX_LOGGED_EVENTS = 5;

export function sumTallies(tallies: Tally[]): Tally {
  return {
    roots: sumOf(tallies, ({ roots }) => roots),
    changes: sumOf(tallies, ({ changes }) => changes),
    deferred: sumOf(tallies, ({ deferred }) => deferred),
    failed: tallies.flatMap((each) => each.failed),
  };
}

/** Maps changed objects to roots, and runs their passes. Requests share a pass only if it starts after they came. */
export class Dispatcher {
  readonly #client: FunctionClient;
  readonly #scheduler: Scheduler;
  readonly #hooks: ReconcileHooks[];
  readonly #failures: Failures;
  /** Bounds the passes under way, so that a storm of events queues up and does not time out together. */
  readonly #slots: Slots;
  readonly #memory: PassMemory;
  readonly #way = new RightOfWay((namespace) => this.#memory.isHeavy(namespace));
  readonly #passes: Batcher<Asked<WorkItem>, PassReport>;
  readonly #mappings: { kinds: Kind<unknown>[]; batcher: Batcher<Asked<Key>, Mapped> }[];

  /** `hurries` says whether the broker sends no more events until some are answered. */
  constructor(client: FunctionClient, scheduler: Scheduler, hooks: ReconcileHooks[], hurries?: () => boolean) {
    this.#client = client;
    this.#scheduler = scheduler;
    this.#hooks = hooks;
    this.#failures = new Failures(client);
    this.#memory = new PassMemory(client.settings.get(PASS_MIB));
    const maxPasses = client.fn.maxPasses ?? MAX_PASSES;
    this.#slots = new Slots(maxPasses, Math.ceil(maxPasses * NAMESPACE_SHARE));
    this.#passes = new Batcher((asked) => this.#pass(asked), {
      gapMs: burstGapMs,
      coolsDown: true,
      hurries,
      slots: this.#slots,
      shareOf: ({ item }) => item.key.namespace,
    });
    this.#mappings = watchGroupsOf(client.fn.roots).map((group) => {
      const gapMs = (items: number): number => Math.max(group.minGapMs, burstGapMs(items));
      return {
        kinds: group.kinds,
        batcher: new Batcher((asked) => this.#map(group, asked), { gapMs, coolsDown: true, hurries }),
      };
    });
  }

  /** Reconciles a changed object if it is a root, and the roots that watch it. `onRoots` is told which those are. */
  async changed(key: Key, events: string[], onRoots?: (roots: Key[]) => void): Promise<Tally> {
    const mapped = this.#mappings
      .filter(({ kinds }) => includesKind(kinds, key))
      .map(({ batcher }) => batcher.join(key.namespace ?? "", { item: key, events }));
    if (includesKind(rootKinds(this.#client.fn), key))
      mapped.push(Promise.resolve({ roots: [key], passes: this.runAll([{ key, causes: [key] }], events) }));
    const work = mapped.map(async (each) => (await each).passes);
    Promise.all(mapped).then(
      (all) => onRoots?.(uniqueKeys(all.flatMap(({ roots }) => roots))),
      // The work has the same failure.
      () => {},
    );
    await Promise.allSettled(work);
    return sumTallies(await Promise.all(work));
  }

  /** Reconciles roots. A lone root's failure fails the request. One among several is requeued, and holds up no other. */
  async runAll(
    items: WorkItem[],
    events: string[],
    { began = Date.now(), requeuesFailure = items.length > 1 }: RunOptions = {},
  ): Promise<Tally> {
    const deferred: WorkItem[] = [];
    const failed: WorkItem[] = [];
    let changes = 0;
    await mapLimit(items, ROOTS_AT_ONCE, async (item) => {
      if (Date.now() - began > START_ROOTS_MS) return void deferred.push(item);
      try {
        const report = await this.run(item, events);
        changes += report.changes;
      } catch (error) {
        if (!requeuesFailure) throw error;
        failed.push(item);
      }
    });
    await this.#scheduler.requeue([deferred, ...failed.map((item) => [item])]);
    return { roots: items.length, changes, deferred: deferred.length, failed: failed.map(({ key }) => key) };
  }

  /** Reconciles one root, or the one that it delegates to. */
  async run(item: WorkItem, events: string[]): Promise<PassReport> {
    const report = await this.#passes.join(keyId(item.key), { item, events });
    const { delegate } = report;
    if (!delegate) return report;
    return {
      ...(await this.#passes.join(keyId(delegate), { item: { key: delegate, causes: item.causes }, events })),
      delegate,
    };
  }

  async #map(group: WatchGroup, asked: Asked<Key>[]): Promise<Mapped> {
    const began = Date.now();
    const causes = uniqueKeys(asked.map(({ item }) => item));
    const roots = await group.toRoots(causes, contextOf({ ...this.#client, read: forFindingRoots(this.#client.read) }));
    const items = roots.map((key) => ({ key, causes }));
    return { roots, passes: this.runAll(items, eventsOf(asked), { began }) };
  }

  async #pass(asked: [Asked<WorkItem>, ...Asked<WorkItem>[]]): Promise<PassReport> {
    const { key } = asked[0].item;
    const causes = uniqueBy(
      asked.flatMap(({ item }) => item.causes),
      (cause) => (typeof cause === "string" ? cause : keyId(cause)),
    );
    const item = { key, causes, alarm: asked.some(({ item }) => item.alarm) };
    const events = eventsOf(asked);
    const began = performance.now();
    const after = (error: unknown, { outcome, changes = 0, reason }: Partial<PassReport>): void => {
      const seconds = (performance.now() - began) / 1000;
      for (const each of this.#hooks) each.afterReconcile?.(key, error, { events, seconds, outcome, changes, reason });
    };

    for (const each of this.#hooks) each.beforeReconcile?.(key, { events });
    try {
      const wait = (ms: number): Promise<void> => this.#slots.lend(sleep(ms), key.namespace);
      const run = (read: Reader): Promise<PassReport> =>
        this.#memory.run(key.namespace, (budget) =>
          runPass({ ...this.#client, read }, this.#scheduler, item, wait, budget),
        );
      const report = await this.#client.tracer.span(`pass ${key.kind}`, { "lull.root": keyText(key) }, () =>
        this.#way.run(key.namespace, this.#client.read, run),
      );
      if (report.outcome === "continued") await this.#scheduler.requeue([[{ ...item, causes: ["resume"] }]]);
      this.#failures.forget(key);
      after(undefined, report);
      return report;
    } catch (error) {
      after(error, {});
      await this.#failures.note(key, error);
      throw error;
    }
  }
}

/** Runs one pass against the cluster. `wait` is how the pass sleeps. */
export async function runPass(
  client: FunctionClient,
  scheduler: Scheduler,
  item: WorkItem,
  wait: PassIo["sleep"] = sleep,
  budget?: ReadBudget,
): Promise<PassReport> {
  const abort = new AbortController();
  const { signal } = abort;
  const timer = setTimeout(() => abort.abort(), PASS_MS);
  try {
    return await new Pass(rootFor(client.fn, item.key), item, {
      ctx: roundContextOf(client, item.causes, signal, budget),
      send: (write) => sendWrite(client.rest, write, { signal }),
      manager: client.rest.manager,
      streaks: client.streaks,
      record: (root, event) => recordEvent(client, root, event),
      setAlarm: (...alarm) => scheduler.setAlarm(item.key, ...alarm),
      widenFilter: scheduler.widenFilter,
      sleep: wait,
    }).run();
  } finally {
    clearTimeout(timer);
    // When one of several parallel reads fails, the others must not outlive the answer.
    abort.abort();
  }
}

function eventsOf(asked: Asked<unknown>[]): string[] {
  return asked.flatMap(({ events }) => events).slice(0, MAX_LOGGED_EVENTS);
}
