import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/*
 * V8 lets garbage grow to its heap's limit, and counts buffers apart from that. Together they can pass the container's
 * limit while little is in use. So whoever takes much memory at once says so, and that paces the collections.
 */

const COLLECT_AFTER_BYTES = 32 * 2 ** 20;

let taken = 0;
let collect: (() => void) | undefined;

/** Call this before taking so many bytes. It collects the garbage whenever 32 MiB have been taken. */
export function makeRoom(bytes: number): void {
  taken += bytes;
  if (taken < COLLECT_AFTER_BYTES) return;
  taken = 0;
  collect ??= collector();
  collect();
}

function collector(): () => void {
  setFlagsFromString("--expose-gc");
  return runInNewContext("gc");
}
