import { randomUUID } from "node:crypto";
import http from "node:http";
import https from "node:https";
import { FUNCTION_EXTENSION, inSystem, RECONCILE_EVENT } from "../install.ts";
import { ApiError, messageOf } from "../kube/errors.ts";
import { Broker } from "../kube/knative.ts";
import { sumOf } from "../model/values.ts";
import type { Job } from "../pass/pass.ts";
import type { Client } from "../runtime.ts";
import { BROKER, SINK } from "../settings.ts";
import { MAX_KEYS } from "./hints.ts";

/** Past this many, causes are sent as `all`, which keeps an event under the Kafka broker's 1 MiB. */
const MAX_CAUSES = 1000;
const TIMEOUT_MS = 5000;

/** Hands roots to the broker: one `dev.lull.reconcile` event a group, or more if it has over 1,000. */
export async function sendJobs(client: Client, functionName: string, groups: Job[][]): Promise<void> {
  if (groups.every((jobs) => jobs.length === 0)) return;
  const sink = await sinkOf(client);
  for (const jobs of groups) {
    for (let from = 0; from < jobs.length; from += MAX_KEYS) {
      const chunk = jobs.slice(from, from + MAX_KEYS);
      const fits = sumOf(chunk, ({ causes }) => causes.length) <= MAX_CAUSES;
      const keys = chunk.map(({ key, causes, alarm }) => ({
        ...key,
        causes: fits ? causes : ["all"],
        alarm: alarm || undefined,
      }));
      await post(sink, client, functionName, JSON.stringify({ keys }));
    }
  }
}

async function sinkOf({ settings, read }: Client): Promise<string> {
  const name = settings.get(BROKER);
  const sink = settings.get(SINK) || (await read.find(Broker, inSystem(name)))?.status?.address?.url;
  if (!sink) throw new ApiError(0, `Broker ${name} has no address, and K_SINK is not set`);
  return sink;
}

function post(sink: string, { rest, tracer }: Client, functionName: string, body: string): Promise<void> {
  const traceparent = tracer.traceparent();
  const headers = {
    ...(traceparent && { traceparent, "ce-traceparent": traceparent }),
    "content-type": "application/json",
    "ce-specversion": "1.0",
    "ce-id": randomUUID(),
    "ce-source": rest.manager,
    "ce-type": RECONCILE_EVENT,
    [`ce-${FUNCTION_EXTENSION}`]: functionName,
  };
  return new Promise((resolve, reject) => {
    const fail = (cause: unknown): void =>
      reject(new ApiError(0, `the broker did not take an event: ${messageOf(cause)}`));
    const options = { method: "POST", headers, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const request = (sink.startsWith("https:") ? https : http).request(sink, options, (response) => {
      const { statusCode = 0 } = response.resume();
      if (statusCode < 300) resolve();
      else fail(`it answered ${statusCode}`);
    });
    request.on("error", fail).end(body);
  });
}
