import { randomInt } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export const LOOPBACK = "127.0.0.1";

/** Resolves with the port. */
export async function listenOnLoopback(server: Server, port = 0): Promise<number> {
  await once(server.listen({ port, host: LOOPBACK, backlog: 4096 }), "listening");
  return (server.address() as AddressInfo).port;
}

/** A port for another program. It is below the range of outgoing connections, one of which could take it meanwhile. */
export async function freePort(): Promise<number> {
  for (;;) {
    const server = createServer();
    try {
      const port = await listenOnLoopback(server, randomInt(12_000, 30_000));
      await once(server.close(), "close");
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
  }
}

/** Polls until `probe` gives something truthy. A probe that throws has not given it yet. */
export async function until<T>(
  what: string,
  probe: () => T | Promise<T>,
  signal: AbortSignal,
  timeoutMs = 120_000,
): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  for (let last = ""; ; await sleep(100, undefined, { signal })) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      last = `: ${error instanceof Error ? error.message.split("\n")[0] : error}`;
    }
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${what}${last}`);
  }
}
