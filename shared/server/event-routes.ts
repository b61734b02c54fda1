import type { Express, RequestHandler } from "express";
import { noteDeadLetter } from "../knative/dead-letter.ts";
import { decodeEvent, type ReceivedEvent } from "../knative/decode.ts";
import { NotMine } from "../knative/keys.ts";
import { type EventRequest, requestOf } from "../knative/requests.ts";
import { sumTallies, type Tally } from "../reconcile/dispatcher.ts";
import { readBody } from "./body.ts";
import type { Runtime } from "./runtime.ts";

/** Room for the largest object that etcd stores, should a source send whole objects. */
const MAX_EVENT_MIB = 4;

export function mountEventRoutes(app: Express, runtime: Runtime): void {
  const { fn, log, metrics, tracer } = runtime;

  // Ahead of the body's reader, so that an event that is too large is counted too.
  const count: RequestHandler = (_request, response, next) => {
    response.on("finish", () =>
      metrics.events.inc({ type: response.locals.type ?? "invalid", code: response.statusCode }),
    );
    next();
  };

  app.post("/", count, async (request, response) => {
    // A broker takes any 2xx body for a reply, and one that is no CloudEvent for a failure.
    const fromBroker = /\breply\b/i.test(request.get("prefer") ?? "");
    const event = decodeEvent(request.headers, await readBody(request, response, MAX_EVENT_MIB));
    response.locals.event = event.id;
    try {
      const asked = requestOf(event, fn);
      response.locals.type = asked.type;
      const attributes = { "cloudevents.event_id": event.id, "cloudevents.event_type": event.type };
      const traceparent = request.get("traceparent") ?? event.attributes.traceparent?.toString();
      const receive = (): Promise<Tally> => handle(runtime, asked, event);
      const { failed, ...counts } = await tracer.span(`event ${asked.type}`, attributes, receive, traceparent);
      const outcome = failed.length + counts.deferred > 0 ? "continued" : "done";
      if (fromBroker) response.status(204).end();
      else response.json({ outcome, ...counts, failed: failed.length });
    } catch (error) {
      // A filter can outlive the revision that wrote it. To a broker that is nothing to do; to a person, a mistake.
      if (!(error instanceof NotMine && fromBroker)) throw error;
      response.locals.type = "ignored";
      log.warn({ event: event.id, error: error.message }, "event ignored");
      response.status(204).end();
    }
  });

  app.post("/dead-letter", async (request, response) => {
    const event = decodeEvent(request.headers, await readBody(request, response, MAX_EVENT_MIB));
    metrics.deadLetters.inc();
    await noteDeadLetter(runtime, event);
    response.status(204).end();
  });
}

async function handle(runtime: Runtime, asked: EventRequest, event: ReceivedEvent): Promise<Tally> {
  const { dispatcher, sweeper, window } = runtime;
  switch (asked.type) {
    case "changed":
      return window.answer(event, (onRoots) => dispatcher.changed(asked.key, [event.id], onRoots));
    case "reconcile":
    case "alarm":
      return window.answer(event, (onRoots) => {
        onRoots(asked.items.map(({ key }) => key));
        return dispatcher.runAll(asked.items, [event.id]);
      });
    case "sweep":
      return sweeper.sweep(event.id);
    case "source-restart":
      await sweeper.catchUp.ask();
      return sumTallies([]);
  }
}
