import { setTimeout as sleep } from "node:timers/promises";
import type { Reader } from "../kube/reader.ts";

/** A namespace with this many passes under way gives way. */
const BUSY_PASSES = 4;
/** Any other namespace's pass has the right of way for this long. */
const LEAD_MS = 1500;
/** One pass gives way for about this long in all, so that a stream of other passes cannot stop it. */
const MAX_WAIT_MS = 3000;

/**
 * All passes share one thread and one pool of connections. So a busy namespace's passes hold back their reads while a
 * quieter namespace has a new pass. To them that is the same as a slow API server.
 */
export class RightOfWay {
  readonly #running = new Map<string | undefined, number>();
  readonly #leading = new Map<string | undefined, Promise<unknown>>();

  /** Runs a pass, with a reader that gives way. */
  async run<R>(namespace: string | undefined, read: Reader, pass: (read: Reader) => Promise<R>): Promise<R> {
    const leads = this.#count(namespace, 1) < BUSY_PASSES;
    let [waitedMs, waiting]: [number, Promise<void> | undefined] = [0, undefined];
    const giveWay = (): Promise<void> | undefined => {
      if (waiting || waitedMs >= MAX_WAIT_MS || (this.#running.get(namespace) ?? 0) < BUSY_PASSES) return waiting;
      const began = performance.now();
      const others = [...this.#leading].flatMap(([each, lead]) => (each === namespace ? [] : [lead]));
      waiting = Promise.all(others).then(() => {
        waitedMs += performance.now() - began;
        waiting = undefined;
      });
      return waiting;
    };
    const result = pass(delayed(giveWay, read));
    if (leads) this.#lead(namespace, result);
    try {
      return await result;
    } finally {
      this.#count(namespace, -1);
    }
  }

  #lead(namespace: string | undefined, pass: Promise<unknown>): void {
    const lead = Promise.race([Promise.allSettled([pass]), sleep(LEAD_MS, undefined, { ref: false })]).then(() => {
      if (this.#leading.get(namespace) === lead) this.#leading.delete(namespace);
    });
    this.#leading.set(namespace, lead);
  }

  #count(namespace: string | undefined, change: number): number {
    const count = (this.#running.get(namespace) ?? 0) + change;
    if (count > 0) this.#running.set(namespace, count);
    else this.#running.delete(namespace);
    return count;
  }
}

/** Gives a reader whose calls each start once `wait` has ended. */
function delayed(wait: () => Promise<void> | undefined, read: Reader): Reader {
  return {
    ...read,
    get: (...args) => Promise.resolve(wait()).then(() => read.get(...args)),
    list: (...args) => Promise.resolve(wait()).then(() => read.list(...args)),
    as: (user) => delayed(wait, read.as(user)),
    until: (signal) => delayed(wait, read.until(signal)),
  };
}
