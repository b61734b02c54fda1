import { type ServerResponse, STATUS_CODES } from "node:http";
import { ApiError } from "../kube/errors.ts";
import { Conflict, messageOf, Unavailable } from "../util/errors.ts";
import { clip } from "../util/text.ts";
import { isRecord } from "../util/values.ts";

/** A larger error body can crash the dispatcher that all brokers share. */
const MAX_BODY_BYTES = 768;

export function statusFor(error: unknown): number {
  if (error instanceof Conflict) return 409;
  if (error instanceof ApiError || error instanceof Unavailable) return 503;
  // BadRequest, and what express throws for a body or a path that it cannot read.
  return isRecord(error) && typeof error.status === "number" ? error.status : 500;
}

export function problemBody(status: number, detail: string): string {
  for (let bytes = MAX_BODY_BYTES; ; bytes = Math.floor(bytes * 0.8)) {
    const body = JSON.stringify({ title: STATUS_CODES[status], status, detail: clip(detail, bytes) });
    if (Buffer.byteLength(body) <= MAX_BODY_BYTES) return body;
  }
}

export function sendProblem(response: ServerResponse, error: unknown): void {
  const status = statusFor(error);
  const limit = status === 413 && isRecord(error) ? error.limit : undefined;
  const detail = limit ? `the body is too large: the limit is ${limit} bytes` : messageOf(error);
  if (status === 401) response.setHeader("www-authenticate", "Bearer");
  response.writeHead(status, { "content-type": "application/problem+json" }).end(problemBody(status, detail));
}
