import { createHash } from "node:crypto";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import type { IncomingMessage } from "node:http";
import { pipeline } from "node:stream/promises";
import { get } from "../../../functions/tenancy/repository/request.ts";
import { messageOf } from "../../../shared/util/errors.ts";
import type { InstallProgress } from "./cache.ts";

const MAX_REDIRECTS = 10;
const TICK_SECONDS = 3;
const STALL_SECONDS = 60;

const mebibytes = (bytes: number): string => (bytes / 2 ** 20).toFixed(1);

/** Saves what a URL holds as a file, and gives its SHA-256. It reports how far it is every few seconds. */
export async function transfer(url: URL, file: string, { progress, signal }: InstallProgress): Promise<string> {
  const stall = new AbortController();
  const ended = AbortSignal.any([stall.signal, ...(signal ? [signal] : [])]);
  const hash = createHash("sha256");
  let [received, total, silentSeconds] = [0, 0, 0];
  const amount = (): string => `${mebibytes(received)}${total ? ` of ${mebibytes(total)}` : ""} MiB`;
  const ticker = setInterval(() => {
    progress?.(`  ${amount()}`);
    silentSeconds += TICK_SECONDS;
    if (silentSeconds >= STALL_SECONDS) stall.abort(new Error(`nothing came for ${STALL_SECONDS} s`));
  }, TICK_SECONDS * 1000);

  async function* counted(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      received += chunk.length;
      silentSeconds = 0;
      yield chunk;
    }
  }

  try {
    // A request that waits for a proxy's tunnel does not heed its signal.
    const aborted = once(ended, "abort").then(() => Promise.reject(ended.reason));
    const response = await Promise.race([follow(url, ended), aborted]);
    total = Number(response.headers["content-length"] ?? 0);
    await pipeline(response, counted, createWriteStream(file), { signal: ended });
    return hash.digest("hex");
  } catch (error) {
    const isCut = (error as NodeJS.ErrnoException).code === "ECONNRESET";
    const why = ended.aborted
      ? messageOf(ended.reason)
      : isCut
        ? `the connection was cut at ${amount()}`
        : causeOf(error);
    throw new Error(`${url}: ${why}`, { cause: error });
  } finally {
    clearInterval(ticker);
  }
}

/** The error for a host with several addresses has no message of its own. */
function causeOf(error: unknown): string {
  return messageOf(error instanceof AggregateError ? error.errors[0] : error);
}

async function follow(url: URL, signal: AbortSignal, redirects = 0): Promise<IncomingMessage> {
  const response = await get(url, { headers: { "user-agent": "lull" }, signal });
  const { statusCode = 0, headers } = response;
  if (statusCode === 200) return response;
  response.destroy();
  if (statusCode < 300 || statusCode > 399 || !headers.location) throw new Error(`the answer is ${statusCode}`);
  if (redirects === MAX_REDIRECTS) throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
  const next = new URL(headers.location, url);
  if (next.protocol !== "https:" && next.protocol !== url.protocol)
    throw new Error(`it redirects to ${next.protocol}//${next.host}, which is not https`);
  return follow(next, signal, redirects + 1);
}
