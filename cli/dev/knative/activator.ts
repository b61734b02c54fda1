import http, { type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import type { KnativeService } from "../../../shared/knative/kinds.ts";
import { sendProblem } from "../../../shared/server/problem.ts";
import { messageOf, Unavailable } from "../../../shared/util/errors.ts";
import type { DevContext } from "../cluster.ts";
import { type Answer, answerTo, LOOPBACK, listenOnLoopback } from "../loopback.ts";
import { type Replica, startReplica } from "../replica.ts";
import type { Envelope } from "./broker.ts";
import { publishRevision, revisionNameOf } from "./revision.ts";
import type { Serving } from "./serving.ts";

export interface Request {
  method?: string;
  path?: string;
  headers: OutgoingHttpHeaders;
  body: string | Buffer;
  timeoutMs: number;
}

const TIMEOUT_MS = 60_000;

/** One Knative Service: a port that is always open, and processes only while there are requests. */
export class Activator {
  url = "";
  /** How many processes share the requests. Knative can overlap two even at `max-scale: 1`. */
  replicas = 1;
  /** The lowest number among them. Any other process runs on, and gets no new request. */
  firstReplica = 0;
  /** The processes that are running, by replica number. */
  readonly running = new Map<number, Replica>();
  readonly #context: DevContext;
  #service: KnativeService;
  readonly #events: Serving;
  readonly #name: string;
  readonly #server = http.createServer((request, response) => this.#forward(request, response));
  readonly #agent = new http.Agent({ keepAlive: true });
  readonly #starts = new Map<number, Promise<Replica>>();
  readonly #kubeconfigs = new Map<number, string>();
  readonly #leaving = new Set<Replica>();
  #publishScale = (): void => {};
  #turn = 0;
  #inFlight = 0;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(context: DevContext, service: KnativeService, events: Serving) {
    this.#context = context;
    this.#service = service;
    this.#events = events;
    this.#name = service.metadata.name;
  }

  /** Knative starts each new revision once to see that it works, with or without a request. */
  async start(service: KnativeService): Promise<void> {
    this.#service = service;
    await this.scaleToZero();
    this.#publishScale = await publishRevision(this.#context, this.#service, () => this.running.size);
    this.#server.keepAliveTimeout = 120_000;
    this.url ||= `http://${LOOPBACK}:${await listenOnLoopback(this.#server)}`;
    await this.request({ path: "/health/readiness", headers: {}, body: "", timeoutMs: TIMEOUT_MS });
    await this.scaleToZero();
  }

  async request({ body, timeoutMs, ...options }: Request, cause?: Envelope): Promise<Answer> {
    clearTimeout(this.#idleTimer);
    this.#inFlight++;
    try {
      const { port } = await this.#replica(this.firstReplica + (this.#turn++ % this.replicas), cause);
      const request = http.request({ ...options, host: LOOPBACK, port, agent: this.#agent, timeout: timeoutMs });
      request.on("timeout", () => request.destroy(new Error("timed out")));
      return await answerTo(request, body);
    } finally {
      if (--this.#inFlight === 0)
        this.#idleTimer = setTimeout(() => this.scaleToZero(), this.#context.options.idleMs).unref();
    }
  }

  /** Ends every process. With no grace, that is a crash. */
  async scaleToZero(graceMs = TIMEOUT_MS): Promise<void> {
    const starts = [...this.#starts.values()];
    this.#starts.clear();
    for (const start of await Promise.allSettled(starts))
      if (start.status === "fulfilled") this.#leaving.add(start.value);
    await Promise.all([...this.#leaving].map(({ child }) => child.stop(graceMs)));
  }

  async stop(): Promise<void> {
    clearTimeout(this.#idleTimer);
    this.#server.close().closeAllConnections();
    await this.scaleToZero(2000);
    this.#agent.destroy();
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const { method, url: path } = request;
      const { connection: _connection, expect: _expect, ...headers } = request.headers;
      const answer = await this.request({ method, path, headers, body: await buffer(request), timeoutMs: TIMEOUT_MS });
      response.writeHead(answer.status, answer.headers).end(answer.body);
    } catch (error) {
      sendProblem(response, new Unavailable(messageOf(error), { cause: error }));
    }
  }

  #replica(number: number, cause: Envelope | undefined): Promise<Replica> {
    this.#context.signal.throwIfAborted();
    const known = this.#starts.get(number);
    if (known) return known;
    if (this.#starts.size === 0) this.#events.emit("wake", this.#name, cause);
    const forget = (): unknown => this.#starts.get(number) === start && this.#starts.delete(number);
    const start = this.#spawn(number, forget);
    start.catch(forget);
    this.#starts.set(number, start);
    return start;
  }

  async #spawn(number: number, onEnd: () => void): Promise<Replica> {
    const { plane, options } = this.#context;
    const name = this.#name;
    const { serviceAccountName: account, containers } = this.#service.spec.template.spec;
    const [container] = containers;
    const kubeconfig =
      this.#kubeconfigs.get(number) ??
      (await plane.kubeconfigFor(account, `${name}-${number}.kubeconfig`, options.serverFor?.(name, number)));
    this.#kubeconfigs.set(number, kubeconfig);
    const environment = {
      ...Object.fromEntries((container?.env ?? []).map((each) => [each.name, each.value.replaceAll("$$", "$")])),
      KUBECONFIG: kubeconfig,
      K_REVISION: revisionNameOf(this.#service),
    };
    const replica = await startReplica(this.#context, container?.args[1] ?? name, environment, (line) =>
      this.#events.emit("log", name, line),
    );
    this.running.set(number, replica);
    this.#publishScale();
    void replica.child.ended.then(() => {
      onEnd();
      this.#leaving.delete(replica);
      if (this.running.get(number) === replica) this.running.delete(number);
      this.#publishScale();
      if (!replica.child.stopping) this.#events.emit("crash", name, replica.child.lastLine);
      else if (this.running.size === 0) this.#events.emit("sleep", name);
    });
    await replica.ready;
    return replica;
  }
}
