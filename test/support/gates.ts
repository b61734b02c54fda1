import { setImmediate as turn } from "node:timers/promises";

/** Work that ends when the test says so. `finish` and `fail` take a place in `started`, and let all that follows run. */
export function gates<T>() {
  const started: T[] = [];
  const ends: { resolve(value: unknown): void; reject(error: unknown): void }[] = [];
  return {
    started,
    work: (input: T) => {
      started.push(input);
      return new Promise((resolve, reject) => ends.push({ resolve, reject }));
    },
    finish: (index: number, value?: unknown) => turn(ends[index].resolve(value)),
    fail: (index: number, error: unknown) => turn(ends[index].reject(error)),
  };
}
