import { once } from "node:events";
import type { Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setFlagsFromString } from "node:v8";
import { VERSION } from "../api/install.ts";
import { HOST, PORT } from "../api/settings.ts";
import type { Client } from "../reconcile/client.ts";

/** Longer than queue-proxy's 90 s, or it would reuse a connection that is being closed. */
const KEEP_ALIVE_MS = 120_000;

/** Serves until SIGTERM or SIGINT. Then it takes no new request, answers those under way, runs `drain` and exits. */
export async function listen({ settings, log }: Client, server: Server, drain: () => Promise<unknown>): Promise<void> {
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  server.on("request", (_, response: ServerResponse) => {
    response.on("close", () => server.listening || server.closeIdleConnections());
  });
  await once(
    server.listen({ port: settings.get(PORT), host: settings.get(HOST) || undefined, backlog: 4096 }),
    "listening",
  );

  async function stop(): Promise<void> {
    if (!server.listening) return;
    log.info("stopping");
    await once(server.close(), "close");
    await drain();
    process.exit(0);
  }
  process.on("SIGTERM", stop).on("SIGINT", stop);

  // A request parses much and keeps little. Left alone, V8 answers by doubling the process, and saves no time by it.
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=40");

  const { address, port } = server.address() as AddressInfo;
  log.info({ address, port, version: VERSION }, "listening");
}
