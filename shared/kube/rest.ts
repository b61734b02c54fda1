import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import { urlToHttpOptions } from "node:url";
import type { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { accessOf, type ClusterAccess, type ClusterChoice } from "./config.ts";
import { ApiError, messageOf } from "./errors.ts";

export interface Call {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  query?: Record<string, string | undefined>;
  body?: unknown;
  contentType?: string;
  accept?: string;
  /** The user to impersonate. */
  as?: string;
  signal?: AbortSignal;
}

/** Told of each call as it starts. What it returns is told the status code, or 0 for no answer. */
export type CallObserver = (call: Call) => (code: number) => void;

const WRITE_TIMEOUT_MS = 10_000;
const READ_TIMEOUT_MS = 20_000;
const CREDENTIALS_FRESH_MS = 30_000;
// The API server closes a connection that has been idle for 90 s.
const AGENT = { keepAlive: true, maxSockets: 32, timeout: 60_000 };

/** Keep-alive JSON requests to the API server. KubeConfig supplies the address, TLS and credentials. */
export class Rest {
  readonly observers: CallObserver[] = [];
  readonly #load: () => KubeConfig;
  readonly #agents = { http: new http.Agent(AGENT), https: new https.Agent(AGENT) };
  #config: KubeConfig | undefined;
  #target: { options: Promise<RequestOptions>; until: number } | undefined;

  constructor(
    load: () => KubeConfig,
    /** The user agent, and the field manager of every write. */
    readonly manager: string,
    /** What `load` was told to load, if not the default. */
    readonly choice: ClusterChoice = {},
  ) {
    this.#load = load;
    this.#config = load();
  }

  /** Resolves with the body of a 2xx answer. Anything else throws an ApiError. */
  async call<T>(call: Call): Promise<T> {
    const finishers = this.observers.map((observer) => observer(call));
    let code = 0;
    try {
      const response = await this.#send(call, call.method === "GET" ? READ_TIMEOUT_MS : WRITE_TIMEOUT_MS);
      const text = await textOf(response);
      code = response.statusCode ?? 0;
      if (code >= 300) throw this.#failure(code, text);
      return JSON.parse(text);
    } catch (error) {
      if (error instanceof ApiError) throw error;
      const cause = error instanceof SyntaxError ? "its answer is not JSON" : messageOf(error);
      throw new ApiError(0, `no answer from the API server to ${call.method} ${call.path}: ${cause}`);
    } finally {
      for (const finish of finishers) finish(code);
    }
  }

  /** Opens an answer that has no end, such as a watch. */
  async stream(call: Call): Promise<IncomingMessage> {
    const response = await this.#send(call);
    if (response.statusCode === 200) return response;
    throw this.#failure(response.statusCode ?? 0, await textOf(response));
  }

  access(): ClusterAccess {
    return accessOf(this.#config ?? this.#load(), this.choice);
  }

  close(): void {
    this.#agents.http.destroy();
    this.#agents.https.destroy();
  }

  #failure(code: number, text: string): ApiError {
    if (code === 401) {
      // The token may have been rotated: the next call reads it again.
      this.#config = undefined;
      this.#target = undefined;
    }
    const message: unknown = text.startsWith("{") ? JSON.parse(text).message : text.trim().slice(0, 200);
    return new ApiError(code, message ? String(message) : `the API server answered ${code}`);
  }

  async #send(call: Call, timeoutMs?: number): Promise<IncomingMessage> {
    const target = await this.#options();
    const body = call.body === undefined ? undefined : Buffer.from(JSON.stringify(call.body));
    const headers = {
      ...target.headers,
      "user-agent": this.manager,
      accept: call.accept ?? "application/json",
      ...(body && { "content-type": call.contentType ?? "application/json", "content-length": body.length }),
      ...(call.as && { "Impersonate-User": call.as }),
    };
    const path = `${target.path}${call.path}${searchOf(call.query)}`;
    const options = { ...target, method: call.method, path, headers, signal: call.signal };
    // A stream would hold one of the pool's sockets for good.
    if (timeoutMs === undefined && !this.#config?.getCurrentCluster()?.proxyUrl) options.agent = false;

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
      const options = this.#freshOptions();
      this.#target = { options, until: Date.now() + CREDENTIALS_FRESH_MS };
      options.catch(() => {
        this.#target = undefined;
      });
    }
    return this.#target.options;
  }

  async #freshOptions(): Promise<RequestOptions> {
    this.#config ??= this.#load();
    const config = this.#config;
    const cluster = config.getCurrentCluster();
    const url = new URL(cluster?.server ?? "");
    const options: RequestOptions = { ...urlToHttpOptions(url), path: url.pathname.replace(/\/$/, "") };
    await config.applyToHTTPSOptions(options);
    if (!cluster?.proxyUrl) options.agent = url.protocol === "http:" ? this.#agents.http : this.#agents.https;
    return options;
  }
}

function searchOf(query: Call["query"] = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, value);
  return search.size > 0 ? `?${search}` : "";
}

async function textOf(response: IncomingMessage): Promise<string> {
  return Buffer.concat(await response.toArray()).toString();
}
