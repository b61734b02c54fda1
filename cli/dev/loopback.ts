import { randomInt } from "node:crypto";
import { once } from "node:events";
import type { ClientRequest, IncomingHttpHeaders, IncomingMessage } from "node:http";
import { type AddressInfo, createServer, type Server } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export const LOOPBACK = "127.0.0.1";

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** Ends a request with this body, and reads the whole answer. */
export async function answerTo(request: ClientRequest, body: string | Buffer | undefined): Promise<Answer> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request.on("response", resolve).on("error", reject).end(body);
  });
  return { status: response.statusCode ?? 0, headers: response.headers, body: await buffer(response) };
}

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
