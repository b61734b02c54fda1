import { createServer } from "node:http";
import { setFlagsFromString } from "node:v8";
import { mountAdmissionRoutes } from "./admission/routes.ts";
import type { FunctionDef } from "./define.ts";
import { Receiver } from "./events/receiver.ts";
import { createApp } from "./http/app.ts";
import { authenticate } from "./http/auth.ts";
import { mountEventRoutes } from "./http/event-routes.ts";
import { listen } from "./http/listen.ts";
import { mountManualRoutes } from "./http/manual-routes.ts";
import { createRuntime } from "./runtime.ts";
import { OTLP_ENDPOINT } from "./settings.ts";

/** Runs one function as this process, until a signal stops it. */
export async function serve(fn: FunctionDef): Promise<void> {
  const runtime = createRuntime(fn, process.env);
  // A pod has no context, and its log stays all JSON.
  if (runtime.rest.config.target.context) runtime.rest.config.announce();
  const flush = runtime.settings.get(OTLP_ENDPOINT)
    ? (await import("./telemetry/otlp.ts")).exportTelemetry(runtime)
    : undefined;
  const receiver = new Receiver(runtime);
  const greet = (): Promise<void> => receiver.catchUp.greet();
  const app = createApp(runtime, (app) => {
    // After any answer, a probe's too. Sooner, its first TLS connection would hold up the probe that lets requests in.
    app.use((_request, response, next) => {
      response.on("close", greet);
      next();
    });
    mountEventRoutes(app, runtime, receiver);
    mountManualRoutes(app, runtime, receiver.dispatcher);
    mountAdmissionRoutes(app, runtime, [fn], { authenticate: (request) => authenticate(runtime, request) });
  });
  await listen(runtime, createServer(app), () => greet().then(flush));
  // A pass parses much and keeps little. Left alone, V8 answers by doubling the process, and saves no time by it.
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=40");
}
