import { addAbortListener } from "node:events";
import { SingleFlight } from "../single-flight.ts";
import { ApiError } from "./errors.ts";

type Read = () => Promise<unknown>;

/** Lets callers who ask for the same read at about the same time share it. It starts only after each has asked. */
export class SharedReads {
  readonly #flights = new WeakMap<object, SingleFlight<Read, unknown>>();

  /** Reads are the same if `shape` and `id` are. A caller whose signal aborts leaves, and the others go on. */
  join<R>(shape: object, id: string, read: () => Promise<R>, signal?: AbortSignal): Promise<R> {
    const flight = this.#flights.get(shape) ?? new SingleFlight<Read, unknown>(([first]) => first(), { rests: true });
    this.#flights.set(shape, flight);
    return new Promise((resolve, reject) => {
      const listener = signal && addAbortListener(signal, () => reject(new ApiError(0, `gave up waiting for ${id}`)));
      (flight.join(id, read) as Promise<R>).then(resolve, reject).finally(() => listener?.[Symbol.dispose]());
    });
  }
}
