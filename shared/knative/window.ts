import { setTimeout as sleep } from "node:timers/promises";
import { type Key, keyId } from "../kube/objects.ts";
import type { Scheduler, Tally } from "../reconcile/dispatcher.ts";
import { RETRY_MS } from "../reconcile/timing.ts";
import { Batcher } from "../util/batcher.ts";
import type { ReceivedEvent } from "./decode.ts";

/** Kafka's dispatcher sends no more events to a Trigger while this many are unanswered or under retry. */
export const WINDOW = 50;
/** Kafka's dispatcher adds this extension to each event. */
export const KAFKA_OFFSET = "knativekafkaoffset";

/** So many slow or failing events may stay with the broker, in all and for one namespace's roots. */
const MAX_HELD = { all: WINDOW / 2, namespace: 4 };
const PATIENCE_MS = 1000;
/** An event with more roots is kept. The dispatcher gives those back in its own time. */
const MAX_ROOTS = 10;
const MEMORY_MS = 300_000;

/** Handles one event, and tells `onRoots` which roots it concerns, once that is known. */
export type EventWork = (onRoots: (roots: Key[]) => void) => Promise<Tally>;

/**
 * Keeps one namespace from filling a Kafka Trigger's window. Past its share, an event whose pass fails or is slow is
 * answered, and its roots' alarms take its place. To forget the held events only lets a few more be held.
 */
export class Window {
  /** The events that are slow or under retry, by id. */
  readonly #held = new Map<string, { namespace?: string; at: number }>();
  readonly #alarms: Batcher<Key, unknown>;
  #open = 0;

  constructor({ setAlarm }: Pick<Scheduler, "setAlarm">) {
    this.#alarms = new Batcher(([key]) => setAlarm(key, new Date(Date.now() + RETRY_MS.least), false));
  }

  /** Whether so many events are unanswered that a batch would wait in vain for more. */
  get isFull(): boolean {
    return this.#open >= WINDOW - MAX_HELD.all;
  }

  /** Runs an event's work. Any broker but Kafka gets the work's own result. */
  async answer({ id, attributes }: Pick<ReceivedEvent, "id" | "attributes">, work: EventWork): Promise<Tally> {
    if (attributes[KAFKA_OFFSET] === undefined) return work(() => {});
    this.#open++;
    try {
      const tally = await this.#answer(id, work);
      this.#held.delete(id);
      return tally;
    } finally {
      this.#open--;
    }
  }

  async #answer(id: string, work: EventWork): Promise<Tally> {
    let onRoots: (roots: Key[]) => void = () => {};
    const known = new Promise<Key[]>((resolve) => {
      onRoots = resolve;
    });
    const running = work(onRoots);
    const hasWorked = running.then(
      () => true,
      () => false,
    );
    const roots = await Promise.race([known, hasWorked.then(() => [])]);
    const namespace = roots[0]?.namespace;
    if (roots.length === 0 || roots.length > MAX_ROOTS) return running;

    // If the namespace's share is held already, only a quick pass is worth the wait.
    const patienceMs = this.#mayHold(id, namespace) ? PATIENCE_MS : PATIENCE_MS / 10;
    if (await Promise.race([hasWorked, sleep(patienceMs, false, { ref: false })])) return running;
    if (this.#mayHold(id, namespace)) {
      this.#held.set(id, { namespace, at: Date.now() });
      return running;
    }
    await Promise.all(roots.map((key) => this.#alarms.join(keyId(key), key)));
    return { roots: roots.length, changes: 0, deferred: roots.length, failed: [] };
  }

  #mayHold(id: string, namespace: string | undefined): boolean {
    for (const [each, { at }] of this.#held) if (at < Date.now() - MEMORY_MS) this.#held.delete(each);
    const alike = [...this.#held.values()].filter((held) => held.namespace === namespace);
    return this.#held.has(id) || (this.#held.size < MAX_HELD.all && alike.length < MAX_HELD.namespace);
  }
}
