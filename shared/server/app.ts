import express, { type Express, type NextFunction, type Request, type Response } from "express";
import { BadRequest, messageOf } from "../util/errors.ts";
import { quote } from "../util/text.ts";
import { sendProblem, statusFor } from "./problem.ts";
import type { ServerClient } from "./runtime.ts";

/** An app with probes, metrics and problem answers around the routes that `mount` adds. */
export function createApp({ metrics, log }: ServerClient, mount: (app: Express) => void): Express {
  const app = express().disable("x-powered-by").disable("etag");
  mount(app);
  app.get(["/health/liveness", "/health/readiness"], (_, response) => {
    response.type("text/plain").send("ok\n");
  });
  app.get("/metrics", async (_, response) => {
    response.type(metrics.registry.contentType).send(await metrics.registry.metrics());
  });
  app.use((request) => {
    throw new BadRequest(`there is no route ${request.method} ${quote(request.path)}`, 404);
  });
  app.use((error: unknown, request: Request, response: Response, _next: NextFunction) => {
    const code = statusFor(error);
    const fields = { event: response.locals.event, route: request.route?.path, code, error: messageOf(error) };
    if (code === 500)
      log.error({ ...fields, stack: error instanceof Error ? error.stack : undefined }, "request failed");
    else log.warn(fields, "request failed");
    sendProblem(response, error);
  });
  return app;
}
