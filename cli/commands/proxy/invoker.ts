import http, { type IncomingHttpHeaders, type RequestOptions } from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import { Option } from "commander";
import { inSystem, LULL, PROXY_ACCOUNT, SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { KnativeService } from "../../../shared/knative/kinds.ts";
import { ServiceAccount } from "../../../shared/kube/kinds.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import { messageOf } from "../../../shared/util/errors.ts";
import { clip } from "../../../shared/util/text.ts";
import { type Answer, answerTo, LOOPBACK } from "../../dev/loopback.ts";
import type { ClusterFlags, Connection } from "../cluster/connect.ts";
import { plain } from "../cluster/print.ts";
import { tunnelToActivator } from "./tunnel.ts";

export interface InvokerFlags extends ClusterFlags {
  direct?: boolean;
}

export interface Invocation {
  method?: string;
  path?: string;
  headers?: IncomingHttpHeaders;
  body?: string | Buffer;
}

/** The shortest token lifetime that the API server accepts. */
const TOKEN_SECONDS = 600;
/** This allows for a cold start and the Service's own timeout. */
const TIMEOUT_MS = 120_000;

export function directOption(): Option {
  return new Option("--direct", "call the function's own URL, as from inside the cluster, with no port-forward");
}

/** Calls one cluster-local function from outside. Each call looks up its route again, so a rollout breaks none. */
export class Invoker {
  readonly #connection: Connection;
  readonly #name: string;
  readonly #direct: boolean;
  #token: { text: string; renewAt: number } | undefined;

  constructor(connection: Connection, functionName: string, { direct = false }: InvokerFlags) {
    this.#connection = connection;
    this.#name = functionName;
    this.#direct = direct;
  }

  /** Gives the function's answer, whatever its status. It throws only if there is none. */
  async send({ method, path, headers, body }: Invocation): Promise<Answer> {
    const authorization = headers?.authorization ?? `Bearer ${await this.#freshToken()}`;
    const route = await this.#route();
    const options = {
      ...route,
      method,
      path,
      headers: { ...headers, ...route.headers, authorization },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    };
    try {
      return await answerTo((route.protocol === "https:" ? https : http).request(options), body);
    } catch (error) {
      throw new Error(`no answer from ${this.#name}: ${messageOf(error)}`);
    }
  }

  /** Gives the JSON of a 200, and throws for any other answer. */
  async post<T>(invocation: Invocation): Promise<T> {
    const { status, headers, body } = await this.send({ method: "POST", ...invocation });
    const text = body.toString();
    if (status === 200) return JSON.parse(text);
    const detail = headers["content-type"] === "application/problem+json" ? JSON.parse(text).detail : clip(text, 200);
    throw new Error(`${this.#name} answered ${status}: ${plain(detail)}`);
  }

  async #route(): Promise<RequestOptions> {
    const service = await this.#connection.read.get(KnativeService, inSystem(this.#name));
    if (!service) throw new Error(`${this.#name} is not installed: ${SYSTEM_NAMESPACE} has no such Knative Service`);
    const { url: address, latestReadyRevisionName: revision } = service.status ?? {};
    if (!address || !revision) throw new Error(`${this.#name} has no revision that is ready: run ${LULL} doctor`);
    const url = new URL(address);
    // Only `lull dev` publishes a loopback address.
    if (this.#direct || url.hostname === LOOPBACK)
      return { ...urlToHttpOptions(url), agent: false, headers: { host: url.host } };
    const tunnel = await tunnelToActivator(this.#connection);
    return {
      createConnection: () => tunnel,
      headers: { host: url.host, "knative-serving-namespace": SYSTEM_NAMESPACE, "knative-serving-revision": revision },
    };
  }

  /** Gets a token of the proxy's account. The user's own credential is too powerful to hand to a function. */
  async #freshToken(): Promise<string> {
    if (!this.#token || Date.now() > this.#token.renewAt) {
      const { status } = await this.#connection.rest.call<{ status: { token: string } }>({
        method: "POST",
        path: `${objectPath(ServiceAccount, inSystem(PROXY_ACCOUNT))}/token`,
        body: { spec: { expirationSeconds: TOKEN_SECONDS } },
      });
      this.#token = { text: status.token, renewAt: Date.now() + (TOKEN_SECONDS * 1000) / 2 };
    }
    return this.#token.text;
  }
}
