import { EventEmitter, setMaxListeners } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { setStatus } from "../../../shared/api/writes.ts";
import { Broker, type Delivery, type Destination, Trigger } from "../../../shared/knative/kinds.ts";
import { KAFKA_OFFSET, WINDOW } from "../../../shared/knative/window.ts";
import { sendWrite } from "../../../shared/reconcile/send-write.ts";
import { Slots } from "../../../shared/util/concurrency.ts";
import { ASYNC_HANDLER } from "../../manifests/eventing.ts";
import type { DevContext } from "../cluster.ts";
import { type Answer, LOOPBACK, listenOnLoopback } from "../loopback.ts";
import { watch } from "../watch.ts";
import { type Attributes, compileTrigger, type Test } from "./filter.ts";
import type { Serving } from "./serving.ts";

/** A CloudEvent with JSON data. */
export interface Envelope {
  attributes: Attributes;
  body: string;
}

export interface Attempt {
  trigger: string;
  /** The function that it went to. */
  subscriber: string;
  event: Envelope;
  /** 0 for the first try. */
  retry: number;
  /** 0 for no answer. */
  status: number;
  ms: number;
}

interface Events {
  attempt: [Attempt];
  "dead-letter": [subscriber: string, event: Envelope];
}

/** How long a changed Trigger takes to work. */
const FILTER_LAG_MS = { memory: 100, kafka: 60_000 };
const SAFE_ERROR_BYTES = 768;

/** About 13 ms in transit, uneven enough to reorder events, and now and then a duplicate. */
export function ordinaryTransit(): number[] {
  const delay = (): number => 8 + Math.random() * 10;
  return Math.random() < 0.01 ? [delay(), delay()] : [delay()];
}

function isRetried(status: number): boolean {
  return status === 0 || status >= 500 || [404, 408, 409, 429].includes(status);
}

function millisecondsOf(isoSeconds: string): number {
  return Number(/^PT([\d.]+)S$/.exec(isoSeconds)?.[1]) * 1000;
}

/** Knative's in-memory or Kafka broker, as the install has it, with its Triggers, retries and dead letters. */
export class LocalBroker extends EventEmitter<Events> {
  /** The delay of each copy of an event. None loses it. */
  transit: (event: Envelope) => number[] = ordinaryTransit;
  /** Events in transit, being delivered or waiting for a retry. */
  pending = 0;
  url = "";
  filterLagMs: number;
  readonly #context: DevContext;
  readonly #serving: Serving;
  readonly #triggers = new Map<string, { trigger: Trigger; passes: Test }>();
  #dispatcher = new AbortController();
  #broker: Broker | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #isKafka: boolean;
  /** Kafka's events in flight, by Trigger. */
  readonly #windows = new Map<string, Slots>();
  #offset = 0;
  /** The changes to Triggers that do not work yet, oldest first. */
  readonly #lagging = new Set<() => void>();

  constructor(context: DevContext, serving: Serving) {
    super();
    this.#context = context;
    this.#serving = serving;
    this.#isKafka = context.options.install.broker === "kafka";
    this.filterLagMs = FILTER_LAG_MS[this.#isKafka ? "kafka" : "memory"];
    this.restart();
    context.signal.addEventListener("abort", () => this.#dispatcher.abort());
  }

  async start(): Promise<void> {
    const { plane, applier, signal } = this.#context;
    const ingress = createServer(async (request, response) => {
      const event = await envelopeOf(request);
      if (event) this.accept(event);
      response.writeHead(event ? 202 : 400).end();
    });
    ingress.keepAliveTimeout = 120_000;
    const port = await listenOnLoopback(ingress.unref());
    signal.addEventListener("abort", () => ingress.close().closeAllConnections());

    let lagging = false;
    await watch({ rest: plane.admin, kind: Trigger, namespace: SYSTEM_NAMESPACE, signal }, (change, trigger) => {
      const update = (): void => {
        if (this.#lagging.delete(update)) this.#setTrigger(trigger, change === "delete");
      };
      this.#lagging.add(update);
      if (lagging) setTimeout(update, this.filterLagMs).unref();
      else update();
    });
    lagging = true;

    // The annotation is read once, since Knative too heeds it only when the Broker is created.
    const [broker] = await applier.read.list(Broker, { namespace: SYSTEM_NAMESPACE });
    if (!broker) throw new Error("the install has no Broker");
    this.url = `http://${LOOPBACK}:${port}/${SYSTEM_NAMESPACE}/${broker.metadata.name}`;
    await sendWrite(plane.admin, setStatus(Broker, broker, { address: { url: this.url } }));
    this.#broker = broker;
  }

  /** Makes every changed Trigger work now, as if its time had passed. */
  skipFilterLag(): void {
    for (const update of this.#lagging) update();
  }

  /** Loses every queued event, as a restart of the dispatcher does. */
  restart(): void {
    this.#dispatcher.abort();
    this.#dispatcher = new AbortController();
    setMaxListeners(0, this.#dispatcher.signal);
  }

  accept(event: Envelope): void {
    if (!this.#broker || this.#context.signal.aborted) return;
    const { signal } = this.#dispatcher;
    const concurrent = this.#isKafka || this.#broker.metadata.annotations?.[ASYNC_HANDLER] === "true";
    const fanOut = (): Promise<unknown> =>
      Promise.all([...this.#triggers.keys()].map((name) => this.#offer(name, event, signal)));
    for (const delay of this.transit(event)) {
      this.pending++;
      const arrival = Promise.all([sleep(delay, undefined, { signal }), concurrent || this.#queue]);
      // Only an abort gets here, and that is how events are lost.
      this.#queue = arrival
        .then(fanOut)
        .catch(() => {})
        .finally(() => this.pending--);
    }
  }

  /** On Kafka an event meets the filter only when its turn comes, and counts until its last try. */
  async #offer(name: string, event: Envelope, signal: AbortSignal): Promise<void> {
    const deliver = async (sent: Envelope): Promise<void> => {
      const { trigger, passes } = this.#triggers.get(name) ?? {};
      if (trigger && passes?.(event.attributes)) await this.#deliver(trigger, sent, signal);
    };
    if (!this.#isKafka) return deliver(event);
    const window = this.#windows.get(name) ?? new Slots(WINDOW);
    this.#windows.set(name, window);
    const attributes = { ...event.attributes, knativekafkapartition: "0", [KAFKA_OFFSET]: String(this.#offset++) };
    await window.hold(() => deliver({ ...event, attributes }));
  }

  #setTrigger(trigger: Trigger, gone: boolean): void {
    this.#triggers.delete(trigger.metadata.name);
    try {
      if (!gone) this.#triggers.set(trigger.metadata.name, { trigger, passes: compileTrigger(trigger) });
    } catch (error) {
      this.#context.options.progress?.(`Trigger ${trigger.metadata.name} passes nothing: ${error}`);
    }
  }

  async #deliver({ metadata, spec }: Trigger, event: Envelope, signal: AbortSignal): Promise<void> {
    const delivery: Delivery = spec.delivery ?? this.#broker?.spec?.delivery ?? {};
    const subscriber = spec.subscriber.ref.name;
    for (let retry = 0; ; retry++) {
      const began = performance.now();
      const { status, body } = await this.#post(spec.subscriber, event, delivery, { prefer: "reply" });
      this.emit("attempt", { trigger: metadata.name, subscriber, event, retry, status, ms: performance.now() - began });
      if (status >= 300 && body.length > SAFE_ERROR_BYTES && !this.#isKafka) this.restart();
      signal.throwIfAborted();
      const accepted = status >= 200 && status < 300;
      // Any body is taken for a reply, and one that is no CloudEvent for a failure.
      if (accepted && body.length === 0) return;
      if (retry >= (delivery.retry ?? 0) || !(accepted || isRetried(status))) {
        const sink = delivery.deadLetterSink;
        if (sink) await this.#post(sink, event, delivery, status ? { "ce-knativeerrorcode": String(status) } : {});
        return void this.emit("dead-letter", subscriber, event);
      }
      const factor = delivery.backoffPolicy === "linear" ? retry + 1 : 2 ** (this.#isKafka ? retry + 1 : retry);
      await sleep(millisecondsOf(delivery.backoffDelay ?? "PT0.2S") * factor, undefined, { signal });
    }
  }

  async #post(
    { ref, uri = "/" }: Destination,
    event: Envelope,
    { timeout = "PT600S" }: Delivery,
    extra: Attributes,
  ): Promise<Answer> {
    const attributes = Object.entries(event.attributes).map(([name, value]) => [`ce-${name}`, value ?? ""]);
    const headers = { ...Object.fromEntries(attributes), "content-type": "application/json", ...extra };
    try {
      return await this.#serving
        .get(ref.name)
        .request({ method: "POST", path: uri, headers, body: event.body, timeoutMs: millisecondsOf(timeout) }, event);
    } catch {
      return { status: 0, headers: {}, body: Buffer.alloc(0) };
    }
  }
}

/** An event in binary mode, which is how functions send them. */
async function envelopeOf(request: IncomingMessage): Promise<Envelope | undefined> {
  const headers = Object.entries(request.headers).filter(([name]) => name.startsWith("ce-"));
  const attributes = Object.fromEntries(headers.map(([name, value]) => [name.slice(3), String(value)]));
  const body = await text(request).catch(() => undefined);
  return body !== undefined && attributes.id && attributes.type && attributes.source ? { attributes, body } : undefined;
}

export function envelope(attributes: Attributes, body: string): Envelope {
  return {
    attributes: { specversion: "1.0", id: crypto.randomUUID(), time: new Date().toISOString(), ...attributes },
    body,
  };
}
