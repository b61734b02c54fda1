import { sumOf } from "./values.ts";

/**
 * Maps items, at most `width` at a time. After a failure it starts no more, and throws only once those in flight
 * have ended, so that no work outlives the answer.
 */
export async function mapLimit<T, R>(items: readonly T[], width: number, work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const queue = items.entries();
  async function worker(): Promise<void> {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      try {
        results[index] = await work(item);
      } catch (error) {
        failures.push(error);
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(width, items.length) }, worker));
  if (failures.length > 0) throw failures[0];
  return results;
}

/**
 * Bounds how much runs at once. A free slot goes to the share that holds the fewest, and within a share to the one who
 * came first. No share holds more than `perShare`.
 */
export class Slots {
  #free: number;
  readonly #perShare: number;
  /** A share moves to the end when it is served, so that equal ones take turns. */
  readonly #shares = new Map<string, { held: number; waiting: (() => void)[] }>();

  constructor(count: number, perShare = count) {
    this.#free = count;
    this.#perShare = perShare;
  }

  get hasFree(): boolean {
    return this.#free > 0;
  }

  /** How many wait for a slot. */
  get waiting(): number {
    return sumOf([...this.#shares.values()], ({ waiting }) => waiting.length);
  }

  async hold<R>(work: () => Promise<R>, share = ""): Promise<R> {
    const { held, waiting } = this.#count(share, 0);
    if (this.#free > 0 && held < this.#perShare) this.#count(share, 1);
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await work();
    } finally {
      this.#release(share);
    }
  }

  /** Lends a held slot out during a wait. It is taken back at once afterwards, over the bounds if need be. */
  async lend(wait: Promise<unknown>, share = ""): Promise<void> {
    this.#release(share);
    try {
      await wait;
    } finally {
      this.#count(share, 1);
    }
  }

  #count(name: string, slots: number): { held: number; waiting: (() => void)[] } {
    const share = this.#shares.get(name) ?? { held: 0, waiting: [] };
    share.held += slots;
    this.#free -= slots;
    if (slots > 0) this.#shares.delete(name);
    this.#shares.set(name, share);
    return share;
  }

  #release(name: string): void {
    const { held, waiting } = this.#count(name, -1);
    if (held + waiting.length === 0) this.#shares.delete(name);
    if (this.#free <= 0) return;
    let [next, fewest]: [string | undefined, number] = [undefined, this.#perShare];
    for (const [each, share] of this.#shares)
      if (share.waiting.length > 0 && share.held < fewest) [next, fewest] = [each, share.held];
    if (next !== undefined) this.#count(next, 1).waiting.shift()?.();
  }
}
