import { readFileSync } from "node:fs";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import type { ControlPlane } from "../cli/dev/control-plane.ts";
import { LOOPBACK, listenOnLoopback } from "../cli/dev/loopback.ts";

export interface ApiCall {
  /** The function that sent it, and which of its replicas. */
  from: string;
  replica: number;
  method: string;
  /** The path without its query. */
  path: string;
  query: URLSearchParams;
  /** The parts of the path, if it names a resource. */
  resource?: string;
  namespace?: string;
  name?: string;
  subresource?: string;
  /** Whether it can change what is stored. */
  isWrite: boolean;
  headers: IncomingHttpHeaders;
  body: string;
  /** Set once the API server has answered. */
  status?: number;
}

export interface ApiAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer | string;
}

/** May wait, call `forward` or not, and answer in the server's place. Undefined cuts the connection. */
export type Interceptor = (
  call: ApiCall,
  forward: () => Promise<ApiAnswer | undefined>,
) => Promise<ApiAnswer | undefined>;

const RESOURCE =
  /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+)(?=\/(?!status$|finalize$)))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;

/** Whether a call is a write that the API server has accepted. */
export const hasLanded = ({ isWrite, status = 500 }: ApiCall): boolean => isWrite && status < 300;

export function failure(status: number, message: string): ApiAnswer {
  return {
    status,
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ kind: "Status", code: status, message }),
  };
}

/** Stands between the functions and the real API server, to count their calls and to inject faults from outside. */
export class ApiProxy {
  /** Every call so far. Empty it to count from now. */
  calls: ApiCall[] = [];
  #interceptors: Interceptor[] = [];
  #port = 0;
  #stop = () => {};

  async start({ server: upstream, credentials }: ControlPlane): Promise<void> {
    const cert = readFileSync(credentials.certFile);
    const agent = new https.Agent({ keepAlive: true, ca: cert, timeout: 60_000 });
    const server = https.createServer(
      { cert, key: readFileSync(credentials.keyFile), keepAliveTimeout: 120_000 },
      async (request, response) => {
        try {
          const [, from = "", replica, ...rest] = (request.url ?? "").split("/");
          const url = new URL(`${upstream}/${rest.join("/")}`);
          const body = await buffer(request);
          const call = describe(request, url, body, from, Number(replica));
          this.calls.push(call);
          const send = async (): Promise<ApiAnswer> => {
            const answer = await new Promise<IncomingMessage>((resolve, reject) => {
              https
                .request(url, { method: call.method, headers: call.headers, agent }, resolve)
                .on("error", reject)
                .end(body);
            });
            call.status = answer.statusCode;
            return { status: answer.statusCode ?? 0, headers: answer.headers, body: await buffer(answer) };
          };
          const chain = this.#interceptors.reduceRight<() => Promise<ApiAnswer | undefined>>(
            (next, each) => () => each(call, next),
            send,
          );
          const answer = await chain();
          if (answer) response.writeHead(answer.status, answer.headers).end(answer.body);
          else response.destroy();
        } catch {
          response.destroy();
        }
      },
    );
    this.#port = await listenOnLoopback(server);
    this.#stop = () => {
      server.close().closeAllConnections();
      agent.destroy();
    };
  }

  urlFor(functionName: string, replica: number): string {
    return `https://${LOOPBACK}:${this.#port}/${functionName}/${replica}`;
  }

  /** Returns how to remove it. */
  intercept(interceptor: Interceptor): () => void {
    this.#interceptors = [...this.#interceptors, interceptor];
    return () => {
      this.#interceptors = this.#interceptors.filter((each) => each !== interceptor);
    };
  }

  /** Stalls the next call that matches, before or after the API server sees it, until `release` is called. */
  stall(
    matches: (call: ApiCall) => boolean,
    when: "before" | "after" = "before",
  ): { reached: Promise<ApiCall>; release(): void } {
    let release = () => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    let taken = false;
    const reached = new Promise<ApiCall>((resolve) => {
      const remove = this.intercept(async (call, forward) => {
        if (taken || !matches(call)) return forward();
        taken = true;
        remove();
        const answer = when === "after" ? await forward() : undefined;
        resolve(call);
        await released;
        return when === "after" ? answer : forward();
      });
    });
    return { reached, release };
  }

  reset(): void {
    this.#interceptors = [];
    this.calls = [];
  }

  stop(): void {
    this.#stop();
  }
}

function describe(
  { method = "", headers }: IncomingMessage,
  url: URL,
  body: Buffer,
  from: string,
  replica: number,
): ApiCall {
  const [, namespace, resource, name, subresource] = RESOURCE.exec(url.pathname) ?? [];
  const isWrite = method !== "GET" && !url.searchParams.has("dryRun") && !resource?.endsWith("reviews");
  const { pathname: path, searchParams: query } = url;
  return {
    from,
    replica,
    method,
    path,
    query,
    resource,
    namespace,
    name,
    subresource,
    isWrite,
    headers,
    body: body.toString(),
  };
}
