import { readFile } from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import { CloudEvent, HTTP } from "cloudevents";
import { FUNCTION_EXTENSION, inSystem, RECONCILE_EVENT } from "../api/install.ts";
import { BROKER, BROKER_TOKEN_FILE, SINK } from "../api/settings.ts";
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

/** Where events go, and what a request to it needs. */
interface Sink {
  url: string;
  ca?: string;
  token?: string;
}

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

async function sinkOf({ settings, read }: Client): Promise<Sink> {
  if (settings.get(SINK)) return { url: settings.get(SINK) };
  const name = settings.get(BROKER);
  const { url, CACerts: ca, audience } = (await read.get(Broker, inSystem(name)))?.status?.address ?? {};
  if (!url) throw new Unavailable(`Broker ${name} has no address, and K_SINK is not set`);
  if (!audience) return { url, ca };
  // The kubelet renews the token, so it is read each time.
  const token = await readFile(settings.get(BROKER_TOKEN_FILE), "utf8").catch((cause: unknown) => {
    throw new Unavailable(`Broker ${name} wants a token for the audience ${audience}: ${messageOf(cause)}`, { cause });
  });
  return { url, ca, token: token.trim() };
}

function post({ url, ca, token }: Sink, { rest, tracer }: Client, functionName: string, data: object): Promise<void> {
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
  if (token) headers.authorization = `Bearer ${token}`;
  return new Promise((resolve, reject) => {
    const fail = (cause: unknown): void =>
      reject(new Unavailable(`the broker did not take an event: ${messageOf(cause)}`, { cause }));
    const options = { method: "POST", headers, ca, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const request = (url.startsWith("https:") ? https : http).request(url, options, (response) => {
      const { statusCode = 0 } = response.resume();
      if (statusCode < 300) resolve();
      else fail(`it answered ${statusCode}`);
    });
    request.on("error", fail).end(body);
  });
}
