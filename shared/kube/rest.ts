import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { urlToHttpOptions } from "node:url";
import { messageOf } from "../util/errors.ts";
import { ListParser } from "../util/json-stream.ts";
import { ApiError, Throttled } from "./errors.ts";
import { accessOf, type ClusterAccess } from "./kubeconfig/access.ts";
import type { ClusterConfig } from "./kubeconfig/config.ts";

export interface Call {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  query?: Record<string, string | undefined>;
  body?: unknown;
  contentType?: string;
  accept?: string;
  /** The user to impersonate, in place of whomever the kubeconfig impersonates. */
  as?: string;
  signal?: AbortSignal;
  /** Throws a 429 at once, for a request that must not be sent later. */
  sendsOnce?: boolean;
  /** Is given each item of a list as it arrives. The answer then has none. */
  onItem?(item: unknown): void;
}

/** Told of each call as it starts. What it returns is told the status code, or 0 for no answer. */
export type CallObserver = (call: Call) => (code: number) => void;

export const WRITE_TIMEOUT_MS = 10_000;
const READ_TIMEOUT_MS = 20_000;
/** One call waits this long in all for a server that answers 429. */
const MAX_THROTTLED_MS = 20_000;
const CREDENTIALS_FRESH_MS = 30_000;
// The API server closes a connection that has been idle for 90 s.
const AGENT = { keepAlive: true, maxSockets: 32, timeout: 60_000 };

/** Keep-alive JSON requests to the API server. ClusterConfig supplies the address, TLS and credentials. */
export class Rest {
  readonly observers: CallObserver[] = [];
  readonly #agent: http.Agent;
  #config: ClusterConfig;
  #wasRefused = false;
  #target: { options: Promise<RequestOptions>; until: number } | undefined;

  constructor(
    load: () => ClusterConfig,
    /** The user agent, and the field manager of every write. */
    readonly manager: string,
    /** The groups of each user that a call impersonates. */
    private readonly groups: string[] = [],
  ) {
    this.#config = load();
    this.#agent = new (this.#config.target.server.protocol === "http:" ? http : https).Agent(AGENT);
  }

  /** Its context and server never change. */
  get config(): ClusterConfig {
    return this.#config;
  }

  /** Resolves with the body of a 2xx answer. It waits out a 429 with `Retry-After`. Anything else throws an ApiError. */
  async call<T>(call: Call): Promise<T> {
    for (const giveUpAt = Date.now() + MAX_THROTTLED_MS; ; ) {
      try {
        return await this.#callOnce<T>(call);
      } catch (error) {
        if (!(error instanceof Throttled) || call.sendsOnce || Date.now() + error.retryAfterMs > giveUpAt) throw error;
        await sleep(error.retryAfterMs, undefined, { signal: call.signal }).catch(() => Promise.reject(error));
      }
    }
  }

  async #callOnce<T>(call: Call): Promise<T> {
    const finishers = this.observers.map((observer) => observer(call));
    let code = 0;
    try {
      const response = await this.#send(call, call.method === "GET" ? READ_TIMEOUT_MS : WRITE_TIMEOUT_MS);
      const { statusCode = 0 } = response;
      const list = call.onItem && statusCode < 300 ? await listOf(response, call.onItem) : undefined;
      const text = list ? "" : await textOf(response);
      code = statusCode;
      if (code >= 300) throw this.#failure(call, response, text);
      return list ? (list as T) : JSON.parse(text);
    } catch (error) {
      if (error instanceof ItemFailure) throw error.cause;
      if (error instanceof ApiError) throw error;
      const why = error instanceof SyntaxError ? "its answer is not JSON" : messageOf(error);
      const way = this.#config.proxy ? `, through the proxy ${this.#config.proxy.host},` : "";
      const request = `${call.method} ${call.path}`;
      // A JSON parser's error quotes the answer, which may hold a Secret.
      const cause = error instanceof SyntaxError ? undefined : error;
      throw new ApiError(0, `no answer from the API server${way} to ${request}: ${why}`, request, cause);
    } finally {
      for (const finish of finishers) finish(code);
    }
  }

  /** Opens an answer that has no end, such as a watch. */
  async stream(call: Call): Promise<IncomingMessage> {
    const response = await this.#send(call);
    if (response.statusCode === 200) return response;
    throw this.#failure(call, response, await textOf(response));
  }

  access(): ClusterAccess {
    return accessOf(this.#config.target);
  }

  close(): void {
    this.#agent.destroy();
  }

  #failure({ method, path }: Call, { statusCode: code = 0, headers }: IncomingMessage, text: string): ApiError {
    if (code === 401) {
      // The token may have been rotated: the next call reads it again.
      this.#wasRefused = true;
      this.#target = undefined;
    }
    const request = `${method} ${path}`;
    // A Status names its object. Any other answer, such as `404 page not found`, needs the request beside it.
    const status: unknown = text.startsWith("{") && JSON.parse(text).message;
    const other = `${request}: ${text.trim().slice(0, 200) || `the API server answered ${code}`}`;
    const message = status ? String(status) : other;
    const seconds = Number(headers["retry-after"]);
    if (code === 429 && seconds >= 0) return new Throttled(message, request, Math.max(seconds * 1000, 100));
    return new ApiError(code, message, request);
  }

  async #send(call: Call, timeoutMs?: number): Promise<IncomingMessage> {
    const target = await this.#options();
    const body = call.body === undefined ? undefined : Buffer.from(JSON.stringify(call.body));
    const own = Object.entries(target.headers ?? {}).filter(([name]) => !(call.as && name.startsWith("Impersonate-")));
    const headers = {
      ...Object.fromEntries(own),
      "user-agent": this.manager,
      accept: call.accept ?? "application/json",
      ...(body && { "content-type": call.contentType ?? "application/json", "content-length": body.length }),
      ...(call.as && { "Impersonate-User": call.as }),
      ...(call.as && this.groups.length > 0 && { "Impersonate-Group": this.groups }),
    };
    const path = `${target.path}${call.path}${searchOf(call.query)}`;
    // A stream would hold one of the pool's sockets for good.
    const direct = timeoutMs !== undefined && this.#agent;
    const agent = this.#config.proxy ? target.agent : direct;
    const options = { ...target, agent, method: call.method, path, headers, signal: call.signal };

    return new Promise((resolve, reject) => {
      const request = (target.protocol === "http:" ? http : https).request(options, resolve).on("error", reject);
      if (timeoutMs !== undefined) {
        const timer = setTimeout(() => request.destroy(new Error(`timed out after ${timeoutMs / 1000} s`)), timeoutMs);
        request.on("close", () => clearTimeout(timer));
      }
      request.end(body);
    });
  }

  #options(): Promise<RequestOptions> {
    if (!this.#target || Date.now() > this.#target.until) {
      const target = { options: this.#freshOptions(), until: Number.POSITIVE_INFINITY };
      this.#target = target;
      target.options.then(
        () => {
          target.until = Math.min(Date.now() + CREDENTIALS_FRESH_MS, this.#config.expiresAt);
        },
        () => {
          target.until = 0;
        },
      );
    }
    return this.#target.options;
  }

  async #freshOptions(): Promise<RequestOptions> {
    if (this.#wasRefused) this.#config = this.#config.renewed();
    this.#wasRefused = false;
    const { server } = this.#config.target;
    const options: RequestOptions = { ...urlToHttpOptions(server), path: server.pathname.replace(/\/$/, "") };
    await this.#config.applyToHTTPSOptions(options);
    return options;
  }
}

function searchOf(query: Call["query"] = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, value);
  return search.size > 0 ? `?${search}` : "";
}

/** Carries what `onItem` threw, which is no fault of the API server's. */
class ItemFailure extends Error {}

async function listOf(response: IncomingMessage, onItem: (item: unknown) => void): Promise<unknown> {
  const parser = new ListParser((item) => {
    try {
      onItem(item);
    } catch (cause) {
      throw new ItemFailure("", { cause });
    }
  });
  for await (const chunk of response) parser.write(chunk);
  return parser.end();
}

async function textOf(response: IncomingMessage): Promise<string> {
  return Buffer.concat(await response.toArray()).toString();
}
