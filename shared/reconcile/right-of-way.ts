import { setTimeout as sleep } from "node:timers/promises";
import type { Query, Reader } from "../kube/reader.ts";
import { Slots } from "../util/concurrency.ts";

/** A namespace with this many passes under way gives way. */
const BUSY_PASSES = 4;
/** A busy namespace that also reads much has this many reads under way. More would only queue for the thread. */
const HEAVY_READS = 4;
/** Any other namespace's pass has the right of way for this long. */
const LEAD_MS = 1500;
/** One pass gives way for about this long in all, so that a stream of other passes cannot stop it. */
const MAX_WAIT_MS = 3000;

/**
 * All passes share one thread and one pool of connections. So a busy namespace's passes hold back their reads while a
 * quieter namespace has a new pass. To them that is the same as a slow API server.
 */
export class RightOfWay {
  readonly #isHeavy: (namespace: string | undefined) => boolean;
  readonly #turns = new Slots(Number.POSITIVE_INFINITY, HEAVY_READS);
  readonly #running = new Map<string | undefined, number>();
  readonly #leading = new Map<string | undefined, Promise<unknown>>();

  /** `isHeavy` says whether a namespace has a pass under way that has read much. */
  constructor(isHeavy: (namespace: string | undefined) => boolean) {
    this.#isHeavy = isHeavy;
  }

  /** Runs a pass, with a reader that gives way. */
  async run<R>(namespace: string | undefined, read: Reader, pass: (read: Reader) => Promise<R>): Promise<R> {
    const leads = this.#count(namespace, 1) < BUSY_PASSES;
    let [waitedMs, waiting]: [number, Promise<void> | undefined] = [0, undefined];
    const giveWay = (): Promise<void> | undefined => {
      if (waiting || waitedMs >= MAX_WAIT_MS || !this.#isBusy(namespace)) return waiting;
      const began = performance.now();
      const others = [...this.#leading].flatMap(([each, lead]) => (each === namespace ? [] : [lead]));
      waiting = Promise.all(others).then(() => {
        waitedMs += performance.now() - began;
        waiting = undefined;
      });
      return waiting;
    };
    const inTurn: InTurn = async (query, call) => {
      // Callers of a shared read must come together, or each would send its own.
      const needsTurn = !query?.shared && this.#isBusy(namespace) && this.#isHeavy(namespace);
      const endTurn = needsTurn && (await this.#takeTurn(namespace));
      try {
        await giveWay();
        return await call();
      } finally {
        if (endTurn) endTurn();
      }
    };
    const result = pass(readingBy(inTurn, read));
    if (leads) this.#lead(namespace, result);
    try {
      return await result;
    } finally {
      this.#count(namespace, -1);
    }
  }

  #isBusy(namespace: string | undefined): boolean {
    return (this.#running.get(namespace) ?? 0) >= BUSY_PASSES;
  }

  /** Waits for one of the namespace's turns to read, but not for ever. It gives the function that ends the turn. */
  async #takeTurn(namespace: string | undefined): Promise<() => void> {
    let endTurn = (): void => {};
    const ended = new Promise<void>((resolve) => {
      endTurn = resolve;
    });
    await new Promise<void>((begin) => {
      const timer = setTimeout(begin, MAX_WAIT_MS);
      void this.#turns.hold(() => {
        clearTimeout(timer);
        begin();
        return ended;
      }, namespace);
    });
    return endTurn;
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

type InTurn = <R>(query: Query | undefined, call: () => Promise<R>) => Promise<R>;

/** Gives a reader whose calls each go through `inTurn`. */
function readingBy(inTurn: InTurn, read: Reader): Reader {
  return {
    ...read,
    get: (kind, at, query) => inTurn(query, () => read.get(kind, at, query)),
    list: (kind, query, pick) => inTurn(query, () => read.list(kind, query, pick)),
    as: (user) => readingBy(inTurn, read.as(user)),
    until: (signal) => readingBy(inTurn, read.until(signal)),
  };
}
