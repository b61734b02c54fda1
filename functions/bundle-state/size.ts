import type { Entry } from "./api.ts";
import type { ArrayName } from "./kinds.ts";

export type Arrays = Record<ArrayName, Entry[]> & { otherStatuses?: Entry[] };

export const MAX_STATUS_BYTES = 1_048_576;

/** The size at which the API server stores a value: it escapes five characters to six bytes each. */
export function storedBytes(value: unknown): number {
  const json = JSON.stringify(value);
  const count = (pattern: RegExp): number => json.length - json.replace(pattern, "").length;
  return Buffer.byteLength(json) + 5 * count(/[<>&]/g) + 3 * count(/[\u2028\u2029]/g);
}

/** Makes every entry a stub, then drops stubs from the end of the longest array until the status fits. */
export function stubsThatFit(arrays: Arrays, statusBytes: (arrays: Arrays) => number): Arrays {
  const stub = ({ apiVersion, kind, metadata: { name } }: Entry): Entry => ({ apiVersion, kind, metadata: { name } });
  const stubs = Object.fromEntries(
    Object.entries(arrays).map(([name, entries]) => [name, entries.map(stub)]),
  ) as Arrays;
  const lists = Object.values(stubs);
  for (let excess = statusBytes(stubs) - MAX_STATUS_BYTES; excess > 0; ) {
    const longest = lists.reduce((a, b) => (b.length > a.length ? b : a));
    const dropped = longest.pop();
    if (!dropped) break;
    excess -= storedBytes(dropped) + (longest.length > 0 ? ",".length : 0);
  }
  return stubs;
}
