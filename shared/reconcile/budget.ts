import type { Kind, NamespacedName } from "../kube/objects.ts";
import type { Query, Reader } from "../kube/reader.ts";
import { Slots } from "../util/concurrency.ts";
import { Unavailable } from "../util/errors.ts";
import { estimateBytes } from "../util/memory.ts";

const MIB = 2 ** 20;
/** A pass that keeps less than this never waits for larger ones. */
const SMALL_BYTES = MIB / 4;

/** One round's lists take more memory than a pass may have. A retry cannot mend that. */
export class TooLarge extends Error {}

/** The passes under way take all the memory that they share. */
class Crowded extends Unavailable {}

/** Counts the memory of what one pass keeps. */
export class ReadBudget {
  readonly #mebibytes: number;
  readonly #pool: { bytes: number } | undefined;
  /** The bytes of this round, of its lists alone, and of the round before it, which the pass still holds. */
  #bytes = { now: 0, listed: 0, before: 0 };
  #failure: Error | undefined;

  /** `pool` counts for all passes that share this many mebibytes. */
  constructor(mebibytes: number, pool?: { bytes: number }) {
    this.#mebibytes = mebibytes;
    this.#pool = pool;
  }

  /** Whether this round or the one before it has kept much. */
  get isLarge(): boolean {
    return Math.max(this.#bytes.now, this.#bytes.before) > SMALL_BYTES;
  }

  /** Gives a reader whose answers are counted. */
  meter(read: Reader): Reader {
    return {
      ...read,
      get: async <T>(kind: Kind<T>, at: NamespacedName, query?: Query): Promise<T | undefined> => {
        const found = await read.get(kind, at, query);
        if (found && this.#pool && !query?.shared) this.keep(estimateBytes(found));
        return found;
      },
      list: <T, R = T>(kind: Kind<T>, query: Query = {}, pick?: (item: T) => R | undefined): Promise<R[]> => {
        // Many passes hold one copy of a shared list, so it is counted by itself.
        const budget = query.shared ? new ReadBudget(this.#mebibytes) : this;
        const keep = (item: T): R | undefined =>
          budget.#keepItem(pick ? pick(item) : (item as T & R), kind.plural, query);
        return read.list(kind, query, keep).catch((error) => {
          if (error instanceof TooLarge) this.#failure = error;
          throw error;
        });
      },
      as: (user) => this.meter(read.as(user)),
      until: (signal) => this.meter(read.until(signal)),
    };
  }

  /** Counts `observe` as a new round. It throws if a list was cut short, even if `observe` caught that. */
  async round<R>(observe: () => Promise<R>): Promise<R> {
    if (this.#pool) this.#pool.bytes -= this.#bytes.before;
    this.#bytes = { now: 0, listed: 0, before: this.#bytes.now };
    this.#failure = undefined;
    const observed = await observe();
    if (this.#failure) throw this.#failure;
    return observed;
  }

  /** Gives the pass's memory back. Lists that are still under way keep nothing more. */
  release(): void {
    if (this.#pool) this.#pool.bytes -= this.#bytes.now + this.#bytes.before;
    this.#bytes = { now: 0, listed: 0, before: 0 };
    this.#failure = new Unavailable("the pass has ended");
  }

  /** Counts bytes against what all passes share. It throws if this pass is a large one, and others leave it no room. */
  keep(bytes: number): void {
    if (this.#failure) throw this.#failure;
    this.#bytes.now += bytes;
    if (!this.#pool) return;
    this.#pool.bytes += bytes;
    const { now, before } = this.#bytes;
    const isShared = this.#pool.bytes - now - before > SMALL_BYTES;
    if (this.#pool.bytes <= this.#mebibytes * MIB || now <= SMALL_BYTES || !isShared) return;
    this.#failure = new Crowded("the passes under way take too much memory");
    throw this.#failure;
  }

  #keepItem<R>(picked: R, plural: string, { namespace }: Query): R {
    if (picked === undefined) return picked;
    const bytes = estimateBytes(picked);
    this.#bytes.listed += bytes;
    if (this.#bytes.listed > this.#mebibytes * MIB) {
      const list = namespace ? `${plural} in ${namespace}` : plural;
      this.#failure ??= new TooLarge(`What a pass reads takes over ${this.#mebibytes} MiB of memory, with the ${list}`);
    }
    this.keep(bytes);
    return picked;
  }
}

/** Bounds the memory of all passes. They share one budget, and a large pass that finds it spent starts again by itself. */
export class PassMemory {
  readonly #mebibytes: number;
  readonly #pool = { bytes: 0 };
  /** Namespaces take turns at this one place, which has a budget of its own. */
  readonly #alone = new Slots(1);
  readonly #running = new Set<{ namespace: string | undefined; budget: ReadBudget; isCrowded: boolean }>();

  constructor(mebibytes: number) {
    this.#mebibytes = mebibytes;
  }

  /** Whether one of a namespace's passes under way has proved large. */
  isHeavy(namespace: string | undefined): boolean {
    return [...this.#running].some((each) => each.namespace === namespace && (each.isCrowded || each.budget.isLarge));
  }

  async run<R>(namespace: string | undefined, pass: (budget: ReadBudget) => Promise<R>): Promise<R> {
    const running = { namespace, budget: new ReadBudget(this.#mebibytes, this.#pool), isCrowded: false };
    this.#running.add(running);
    try {
      const ended = await unlessCrowded(pass, running.budget);
      if (ended) return ended.result;
      running.isCrowded = true;
      return await this.#alone.hold(() => pass(new ReadBudget(this.#mebibytes)), namespace);
    } finally {
      this.#running.delete(running);
    }
  }
}

/** The error is dropped here, since its stack would keep all that the pass has read in memory. */
async function unlessCrowded<R>(
  pass: (budget: ReadBudget) => Promise<R>,
  budget: ReadBudget,
): Promise<{ result: R } | undefined> {
  try {
    return { result: await pass(budget) };
  } catch (error) {
    if (error instanceof Crowded) return undefined;
    throw error;
  } finally {
    budget.release();
  }
}
