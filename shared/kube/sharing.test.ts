import { setImmediate as tick } from "node:timers/promises";
import { expect, it } from "vitest";
import { SharedReads } from "./sharing.ts";

/** Each read answers with its own number, once `finish` is called. */
function slowReads() {
  const open: (() => void)[] = [];
  let started = 0;
  const read = () => {
    const number = ++started;
    return new Promise<number>((resolve) => open.push(() => resolve(number)));
  };
  const finish = async () => {
    await tick();
    for (const end of open.splice(0)) end();
  };
  return { read, finish };
}

it("never answers with a read that began before the caller asked", async () => {
  const shared = new SharedReads();
  const { read, finish } = slowReads();
  const first = shared.join("a", read);
  await tick();
  const later = [shared.join("a", read), shared.join("a", read)];
  await finish();
  await finish();
  expect(await Promise.all([first, ...later])).toEqual([1, 2, 2]);
});

it("shares nothing between different reads", async () => {
  const shared = new SharedReads();
  const { read, finish } = slowReads();
  const all = [shared.join("a", read), shared.join("b", read), shared.join("c", read)];
  await finish();
  expect(await Promise.all(all)).toEqual([1, 2, 3]);
});

it("lets one caller give up without failing the others", async () => {
  const shared = new SharedReads();
  const { read, finish } = slowReads();
  const abort = new AbortController();
  const [leaves, stays] = [shared.join("a", read, abort.signal), shared.join("a", read)];
  abort.abort();
  await expect(leaves).rejects.toThrow("gave up waiting for a");
  await finish();
  expect(await stays).toBe(1);
});
