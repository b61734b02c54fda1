import { setTimeout as sleep } from "node:timers/promises";
import type { Slots } from "./concurrency.ts";

interface Queue<I, R> {
  running?: Promise<unknown>;
  next?: { items: I[]; result: Promise<R> };
  notBefore: number;
}

export interface BatcherOptions<I> {
  /** How long after the start of a run of this many items the next may start. */
  gapMs?(items: number): number;
  /** After a run that many shared, the next waits as long as that one took, so that a burst of reads leaves room for writes. */
  coolsDown?: boolean;
  /** Ends a gap or a cool-down early. */
  hurries?(): boolean;
  slots?: Slots;
  /** Names the share of the slots in which an item's batch runs. */
  shareOf?(item: I): string | undefined;
}

const MANY = 5;
const HURRY_CHECK_MS = 5;
const MAX_COOL_DOWN_MS = 2000;

/**
 * Each item that shared a run holds the next one back by 50 ms, up to a second. A lone request thus never waits,
 * and a burst settles at one run a second.
 */
export function burstGapMs(items: number): number {
  return Math.min(1000, 50 * (items - 1));
}

/**
 * Runs one batch at a time for each key. Callers who arrive during a run share the next one, so each caller's work starts
 * after it asked.
 */
export class Batcher<I, R> {
  readonly #queues = new Map<string, Queue<I, R>>();
  readonly #work: (items: [I, ...I[]]) => Promise<R>;
  readonly #options: BatcherOptions<I>;

  constructor(work: (items: [I, ...I[]]) => Promise<R>, options: BatcherOptions<I> = {}) {
    this.#work = work;
    this.#options = options;
  }

  join(key: string, item: I): Promise<R> {
    const queue = this.#queues.get(key) ?? { notBefore: 0 };
    this.#queues.set(key, queue);
    if (queue.next) {
      queue.next.items.push(item);
    } else {
      const items: [I, ...I[]] = [item];
      queue.next = { items, result: this.#runInTurn(queue, items) };
    }
    return queue.next.result;
  }

  async #runInTurn(queue: Queue<I, R>, items: [I, ...I[]]): Promise<R> {
    await queue.running;
    const { hurries } = this.#options;
    for (let early = queue.notBefore - performance.now(); early > 0; early = queue.notBefore - performance.now()) {
      await sleep(hurries ? Math.min(early, HURRY_CHECK_MS) : early);
      if (hurries?.()) break;
    }
    const start = (): Promise<R> => {
      queue.next = undefined;
      const began = performance.now();
      queue.notBefore = began + (this.#options.gapMs?.(items.length) ?? 0);
      const run = this.#work(items);
      const end = (): void => {
        const now = performance.now();
        if (this.#options.coolsDown && items.length >= MANY)
          queue.notBefore = Math.max(queue.notBefore, now + Math.min(now - began, MAX_COOL_DOWN_MS));
        this.#end(queue);
      };
      queue.running = run.then(end, end);
      return run;
    };
    return this.#options.slots ? this.#options.slots.hold(start, this.#options.shareOf?.(items[0])) : start();
  }

  #end(ended: Queue<I, R>): void {
    ended.running = undefined;
    const now = performance.now();
    for (const [key, queue] of this.#queues) {
      if (!queue.running && !queue.next && queue.notBefore <= now) this.#queues.delete(key);
    }
  }
}
