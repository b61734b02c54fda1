import { setTimeout as sleep } from "node:timers/promises";
import type { Slots } from "./concurrency.ts";

interface Flight<I, R> {
  running?: Promise<unknown>;
  next?: { items: I[]; result: Promise<R> };
  notBefore: number;
}

export interface FlightOptions {
  /** How long after the start of a run of this many items the next may start. */
  gapMs?(items: number): number;
  /** After a run that many shared, the next waits as long as that one took, so that a burst of reads leaves room for writes. */
  rests?: boolean;
  slots?: Slots;
}

const MANY = 5;
const MAX_REST_MS = 2000;

/**
 * Each item that shared a run holds the next one back by 50 ms, up to a second. A lone request thus never waits,
 * and a burst settles at one run a second.
 */
export function burstGapMs(items: number): number {
  return Math.min(1000, 50 * (items - 1));
}

/** One run at a time for each key. All who arrive during a run share the next, so each sees work that began after it came. */
export class SingleFlight<I, R> {
  readonly #flights = new Map<string, Flight<I, R>>();
  readonly #work: (items: [I, ...I[]]) => Promise<R>;
  readonly #options: FlightOptions;

  constructor(work: (items: [I, ...I[]]) => Promise<R>, options: FlightOptions = {}) {
    this.#work = work;
    this.#options = options;
  }

  join(key: string, item: I): Promise<R> {
    const flight = this.#flights.get(key) ?? { notBefore: 0 };
    this.#flights.set(key, flight);
    if (flight.next) {
      flight.next.items.push(item);
    } else {
      const items: [I, ...I[]] = [item];
      flight.next = { items, result: this.#runInTurn(flight, items) };
    }
    return flight.next.result;
  }

  async #runInTurn(flight: Flight<I, R>, items: [I, ...I[]]): Promise<R> {
    await flight.running;
    const early = flight.notBefore - performance.now();
    if (early > 0) await sleep(early);
    const start = (): Promise<R> => {
      flight.next = undefined;
      const began = performance.now();
      flight.notBefore = began + (this.#options.gapMs?.(items.length) ?? 0);
      const run = this.#work(items);
      const end = (): void => {
        const now = performance.now();
        if (this.#options.rests && items.length >= MANY)
          flight.notBefore = Math.max(flight.notBefore, now + Math.min(now - began, MAX_REST_MS));
        this.#end(flight);
      };
      flight.running = run.then(end, end);
      return run;
    };
    return this.#options.slots ? this.#options.slots.hold(start) : start();
  }

  #end(ended: Flight<I, R>): void {
    ended.running = undefined;
    const now = performance.now();
    for (const [key, flight] of this.#flights) {
      if (!flight.running && !flight.next && flight.notBefore <= now) this.#flights.delete(key);
    }
  }
}
