import type { IncomingMessage } from "node:http";
import { util } from "lull";
import type { Settings } from "lull/schema";
import { ChartMissing, ReleaseError } from "../failure.ts";
import { OutOfTime } from "../helm/run.ts";
import { DOWNLOAD_HOSTS, mayFollow } from "./allow-list.ts";
import type { Credentials } from "./credentials.ts";
import { get } from "./request.ts";

/** What all requests for one chart share. */
export interface Download {
  /** The repository's origin. No other gets the credentials. */
  origin: string;
  credentials: Credentials;
  settings: Settings;
  signal: AbortSignal;
}

export interface Request {
  url: URL;
  accept?: string;
  /** The Authorization header, and the one origin that may get it. */
  login?: { origin: string; header?: string };
  /** A registry's origin, where every path is allowed. */
  registry?: string;
}

export interface Answer {
  /** The URL after redirects. */
  url: URL;
  response: IncomingMessage;
  signal: AbortSignal;
}

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

/** Sends a request and follows its redirects. It checks each URL before it connects. */
export async function open(request: Request, download: Download): Promise<Answer> {
  const { accept = "*/*", login = { origin: download.origin, header: download.credentials.basic } } = request;
  let { url } = request;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (url.origin !== request.registry) checkAllowed(url, download);
    const authorization = url.origin === login.origin ? login.header : undefined;
    // Some repositories tell helm from a browser by its name.
    const headers = { accept, "user-agent": "Helm/4 (lull)", ...(authorization && { authorization }) };
    const response = await get(url, { headers, ca: download.credentials.ca, signal: download.signal }).catch(
      (error) => {
        throw failureAt(url, error, download.signal);
      },
    );
    const { location } = response.headers;
    if (!location || !REDIRECTS.includes(response.statusCode ?? 0)) return { url, response, signal: download.signal };
    response.destroy();
    url = resolved(location, url);
  }
  throw cannotFetch(request.url, `it redirects more than ${MAX_REDIRECTS} times`);
}

export function checkAllowed(url: URL, { origin, settings }: Download): void {
  if (url.protocol === "http:" && origin.startsWith("https:"))
    throw cannotFetch(url, "a repository with TLS may not lead to plain HTTP");
  if (mayFollow(url, settings)) return;
  const cure = url.host ? `: to allow it, add ${url.host} to ${DOWNLOAD_HOSTS.name}` : "";
  throw new ReleaseError("SourceError", `the repository leads to ${shown(url)}, which is not allowed${cure}`);
}

export function resolved(link: string, base: URL): URL {
  const url = URL.parse(link, base.href);
  if (!url) throw cannotFetch(base, "it leads to a malformed URL");
  return url;
}

/** Gives the body of a successful answer in chunks. */
export async function* chunksOf({ url, response, signal }: Answer, maxMiB: number): AsyncGenerator<Buffer> {
  try {
    const { statusCode = 0 } = response;
    if (statusCode === 404) throw new ChartMissing(cannotFetch(url, "it is not found").message);
    const cure = [401, 403].includes(statusCode)
      ? ": check source.repository.secretRef, which only the repository's own host gets"
      : "";
    if (statusCode !== 200) throw new Error(`it answered ${statusCode}${cure}`);
    let bytes = 0;
    for await (const chunk of response) {
      bytes += chunk.length;
      if (bytes > maxMiB * 2 ** 20) throw new Error(`it is over ${maxMiB} MiB`);
      yield chunk;
    }
  } catch (error) {
    throw failureAt(url, error, signal);
  } finally {
    response.destroy();
  }
}

export async function bodyOf(answer: Answer, maxMiB: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of chunksOf(answer, maxMiB)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

function failureAt(url: URL, error: unknown, signal: AbortSignal): Error {
  if (signal.reason instanceof OutOfTime) return signal.reason;
  if (error instanceof ReleaseError) return error;
  return cannotFetch(url, signal.aborted ? `it ${util.messageOf(signal.reason)}` : util.messageOf(error));
}

export function cannotFetch(url: URL, why: string): ReleaseError {
  return new ReleaseError("SourceError", `cannot fetch ${shown(url)}: ${why}`);
}

/** Leaves out a URL's password and query, since either may grant access. */
function shown({ protocol, host, pathname }: URL): string {
  return util.clip(`${protocol}//${host}${pathname}`, 200);
}
