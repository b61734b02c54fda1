import { create, type Delete, type EventSpec } from "../api/writes.ts";
import { ApiError } from "../kube/errors.ts";
import { Event } from "../kube/kinds.ts";
import { keyText, type Obj } from "../kube/objects.ts";
import { WRITE_TIMEOUT_MS } from "../kube/rest.ts";
import { messageOf } from "../util/errors.ts";
import { clip, summarize } from "../util/text.ts";
import { groupBy, sha256, timestamp } from "../util/values.ts";
import type { Client } from "./client.ts";
import { sendWrite } from "./send-write.ts";

/**
 * Records a Kubernetes Event. Its name comes from its content, so a repeat adds nothing. An Event is only advice:
 * failing to record one fails no pass.
 */
export async function recordEvent(
  { rest, log }: Client,
  root: Obj,
  { type, reason, message, on = root, id }: EventSpec,
): Promise<void> {
  const { name, namespace, uid, generation } = on.metadata;
  const now = timestamp(new Date());
  const digest = sha256([uid, generation, reason, message, ...(id ? [id] : [])].join("\n")).slice(0, 16);
  const event: Event = {
    apiVersion: Event.apiVersion,
    kind: Event.kind,
    metadata: { name: `${name.slice(0, 200).replace(/[^a-z0-9]+$/, "")}.${digest}`, namespace: namespace ?? "default" },
    involvedObject: { apiVersion: on.apiVersion, kind: on.kind, name, namespace, uid },
    type,
    reason,
    message: clip(message, 1024),
    source: { component: rest.manager },
    reportingComponent: rest.manager,
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  try {
    const result = await sendWrite(rest, create(Event, event), { signal: AbortSignal.timeout(WRITE_TIMEOUT_MS) });
    if (result.outcome === "refused") throw new ApiError(result.code, result.message);
  } catch (error) {
    log.warn({ reason, error: messageOf(error) }, "could not record an Event");
  }
}

/** The Events for these deletes: one for each reason, which counts the objects and names the first few. */
export function deletionEvents(deletes: Delete[]): EventSpec[] {
  return [...groupBy(deletes, ({ reason }) => reason)].map(([reason, same]) => {
    const names = same.map(({ kind, at }) => keyText({ kind: kind.kind, ...at })).sort();
    const message =
      names.length === 1
        ? `Deleted ${names}: ${reason}`
        : `Deleted ${names.length} objects: ${reason} (${summarize(names, ", ")})`;
    return { type: "Normal", reason: "Deleted", message, id: same.map(({ uid }) => uid).join() };
  });
}
