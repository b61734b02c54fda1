import { addAbortListener } from "node:events";
import { Batcher } from "../util/batcher.ts";
import { Unavailable } from "../util/errors.ts";

/** Lets callers who ask for the same read at about the same time share it. The read starts after each has asked. */
export class SharedReads {
  readonly #reads = new Batcher<() => Promise<unknown>, unknown>(([first]) => first(), { coolsDown: true });

  /** Reads with the same `id` are the same. A caller whose signal aborts leaves, and the others go on. */
  join<R>(id: string, read: () => Promise<R>, signal?: AbortSignal): Promise<R> {
    return new Promise((resolve, reject) => {
      const listener = signal && addAbortListener(signal, () => reject(new Unavailable(`gave up waiting for ${id}`)));
      (this.#reads.join(id, read) as Promise<R>).then(resolve, reject).finally(() => listener?.[Symbol.dispose]());
    });
  }
}
