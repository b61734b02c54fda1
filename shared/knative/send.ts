import http from "node:http";
import https from "node:https";
import { CloudEvent, HTTP } from "cloudevents";
import { FUNCTION_EXTENSION, inSystem, RECONCILE_EVENT } from "../api/install.ts";
import { BROKER, SINK } from "../api/settings.ts";
import type { Client } from "../reconcile/client.ts";
import type { WorkItem } from "../reconcile/loop.ts";
import { messageOf, Unavailable } from "../util/errors.ts";
import { sumOf } from "../util/values.ts";
import { withoutGroup } from "./keys.ts";
import { Broker } from "./kinds.ts";
import { MAX_KEYS } from "./requests.ts";

/** Past this many, causes are sent as `all`, which keeps an event under the Kafka broker's 1 MiB. */
const MAX_CAUSES = 1000;
const TIMEOUT_MS = 5000;

/** Hands roots to the broker: one `dev.lull.reconcile` event a group, or more if it has over 1,000. */
export async function sendWorkItems(client: Client, functionName: string, groups: WorkItem[][]): Promise<void> {
  if (groups.every((items) => items.length === 0)) return;
  const sink = await sinkOf(client);
  for (const items of groups) {
    for (let from = 0; from < items.length; from += MAX_KEYS) {
      const chunk = items.slice(from, from + MAX_KEYS);
      const fits = sumOf(chunk, ({ causes }) => causes.length) <= MAX_CAUSES;
      const keys = chunk.map(({ key, causes, alarm }) => ({
        ...withoutGroup(key),
        causes: fits ? causes : ["all"],
        alarm: alarm || undefined,
      }));
      await post(sink, client, functionName, { keys });
    }
  }
}

async function sinkOf({ settings, read }: Client): Promise<string> {
  const name = settings.get(BROKER);
  const sink = settings.get(SINK) || (await read.get(Broker, inSystem(name)))?.status?.address?.url;
  if (!sink) throw new Unavailable(`Broker ${name} has no address, and K_SINK is not set`);
  return sink;
}

function post(sink: string, { rest, tracer }: Client, functionName: string, data: object): Promise<void> {
  const traceparent = tracer.traceparent();
  const attributes = { type: RECONCILE_EVENT, source: rest.manager, [FUNCTION_EXTENSION]: functionName };
  const event = new CloudEvent({
    ...attributes,
    ...(traceparent && { traceparent }),
    datacontenttype: "application/json",
    data,
  });
  const { headers, body } = HTTP.binary(event);
  if (traceparent) headers.traceparent = traceparent;
  return new Promise((resolve, reject) => {
    const fail = (cause: unknown): void =>
      reject(new Unavailable(`the broker did not take an event: ${messageOf(cause)}`, { cause }));
    const options = { method: "POST", headers, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const request = (sink.startsWith("https:") ? https : http).request(sink, options, (response) => {
      const { statusCode = 0 } = response.resume();
      if (statusCode < 300) resolve();
      else fail(`it answered ${statusCode}`);
    });
    request.on("error", fail).end(body);
  });
}
