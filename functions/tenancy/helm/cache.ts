import type { Context } from "lull";

const MAX_CACHE_MIB = 16;

/** Keeps what a pass has fetched or parsed, failures too. Past its size it keeps only the newest value. */
export class PassCache<V> {
  readonly #values = new Map<string, Promise<V>>();
  #bytes = 0;

  private constructor(private readonly bytesOf: (value: V) => number) {}

  static of<V>({ once }: Context, name: string, bytesOf: (value: V) => number): PassCache<V> {
    return once(name, () => new PassCache(bytesOf));
  }

  get(key: string, make: () => Promise<V>): Promise<V> {
    const known = this.#values.get(key);
    if (known) return known;
    const made = make().then((value) => {
      const bytes = this.bytesOf(value);
      this.#bytes += bytes;
      if (this.#bytes > MAX_CACHE_MIB * 2 ** 20) {
        this.#values.clear();
        this.#values.set(key, made);
        this.#bytes = bytes;
      }
      return value;
    });
    this.#values.set(key, made);
    return made;
  }
}
