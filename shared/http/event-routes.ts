import type { Express, RequestHandler } from "express";
import { noteDeadLetter } from "../events/dead-letter.ts";
import { decodeEvent } from "../events/decode.ts";
import type { Tally } from "../events/dispatch.ts";
import { hintOf } from "../events/hints.ts";
import { NotMine } from "../events/keys.ts";
import type { Receiver } from "../events/receiver.ts";
import type { Runtime } from "../runtime.ts";
import { rawBody } from "./app.ts";

/** Room for the largest object that etcd stores, should a source send whole objects. */
const MAX_EVENT_MIB = 4;

export function mountEventRoutes(app: Express, runtime: Runtime, receiver: Receiver): void {
  const { fn, log, metrics, tracer } = runtime;

  // Ahead of the body's reader, so that an event that is too large is counted too.
  const count: RequestHandler = (_request, response, next) => {
    response.on("finish", () =>
      metrics.events.inc({ type: response.locals.type ?? "invalid", code: response.statusCode }),
    );
    next();
  };

  app.post("/", count, rawBody(MAX_EVENT_MIB), async (request, response) => {
    // A broker takes any 2xx body for a reply, and one that is no CloudEvent for a failure.
    const fromBroker = /\breply\b/i.test(request.get("prefer") ?? "");
    const event = decodeEvent(request.headers, request.body);
    response.locals.event = event.id;
    try {
      const hint = hintOf(event, fn);
      response.locals.type = hint.type;
      const attributes = { "cloudevents.event_id": event.id, "cloudevents.event_type": event.type };
      const traceparent = request.get("traceparent") ?? event.attributes.traceparent?.toString();
      const receive = (): Promise<Tally> => receiver.receive(hint, event.id);
      const { failed, ...counts } = await tracer.span(`event ${hint.type}`, attributes, receive, traceparent);
      if (fromBroker) response.status(204).end();
      else
        response.json({
          outcome: failed.length + counts.deferred > 0 ? "continued" : "done",
          ...counts,
          failed: failed.length,
        });
    } catch (error) {
      // A filter can outlive the revision that wrote it. To a broker that is nothing to do; to a person, a mistake.
      if (!(error instanceof NotMine && fromBroker)) throw error;
      response.locals.type = "ignored";
      log.warn({ event: event.id, error: error.message }, "event ignored");
      response.status(204).end();
    }
  });

  app.post("/dead-letter", rawBody(MAX_EVENT_MIB), async (request, response) => {
    await noteDeadLetter(runtime, decodeEvent(request.headers, request.body));
    response.status(204).end();
  });
}
