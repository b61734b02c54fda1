import { createServer } from "node:http";
import type { FunctionDef } from "../api/define.ts";
import { VERSION } from "../api/install.ts";
import { mountAdmissionRoutes } from "./admission/routes.ts";
import { createApp } from "./app.ts";
import { authenticate } from "./auth.ts";
import { mountEventRoutes } from "./event-routes.ts";
import { listen } from "./listen.ts";
import { mountManualRoutes } from "./manual-routes.ts";
import { createRuntime } from "./runtime.ts";
import { signalsIn } from "./telemetry/signals.ts";

/** Runs one function as this process, until a signal stops it. */
export async function serve(fn: FunctionDef): Promise<void> {
  const runtime = createRuntime(fn, process.env);
  // A pod has no context, and its log stays all JSON.
  if (runtime.rest.config.target.context) runtime.rest.config.announce();
  const signals = signalsIn(process.env);
  const flush =
    signals.length > 0 ? (await import("./telemetry/otlp.ts")).exportTelemetry(runtime, signals, VERSION) : undefined;
  const sweepIfNewRevision = (): Promise<void> => runtime.sweeper.catchUp.sweepIfNewRevision();
  const app = createApp(runtime, (app) => {
    // After any answer, a probe's too. Sooner, its first TLS connection would hold up the probe that lets requests in.
    app.use((_request, response, next) => {
      response.on("close", sweepIfNewRevision);
      next();
    });
    mountEventRoutes(app, runtime);
    mountManualRoutes(app, runtime);
    mountAdmissionRoutes(app, runtime, [runtime.fn], { authenticate: (request) => authenticate(runtime, request) });
  });
  await listen(runtime, createServer(app), () => sweepIfNewRevision().then(flush));
}
