import { FUNCTION_EXTENSION, FUNCTION_LABEL, inSystem, SYSTEM_NAMESPACE } from "../api/install.ts";
import { BROKER } from "../api/settings.ts";
import { create, patch, removeUnchanged, type Write } from "../api/writes.ts";
import { type Key, keyText } from "../kube/objects.ts";
import type { Reader } from "../kube/reader.ts";
import type { FunctionClient } from "../reconcile/client.ts";
import { writeOwn } from "../reconcile/send-write.ts";
import { Conflict } from "../util/errors.ts";
import { sha256, timestamp } from "../util/values.ts";
import { withoutGroup } from "./keys.ts";
import { Broker, destination, PingSource } from "./kinds.ts";

export const ALARM_LABEL = "lull.dev/alarm";
export const WAKE_AT_ANNOTATION = "lull.dev/wake-at";
const TRIES = 5;

export function alarmNameOf(functionName: string, key: Key): string {
  return `${functionName}-alarm-${sha256(keyText(key)).slice(0, 16)}`;
}

/** The whole second at which to ring: never early, and with time for Knative to register it. */
export function ringTime(wakeAt: Date, now: Date): Date {
  return new Date(Math.ceil(Math.max(wakeAt.getTime(), now.getTime() + 1000) / 1000) * 1000);
}

/** Knative skips a time that passed before it registered, so a near alarm repeats every minute until it is deleted. */
export function scheduleFor(at: Date, now: Date, role?: string): string {
  const lead = at.getTime() - now.getTime();
  // At an install, a catch-up's first ring can come before its Trigger is ready, and every root waits for the next.
  if (role === "catch-up" && lead < 20_000)
    return `${[0, 20, 40].map((second) => second + (at.getUTCSeconds() % 20))} * * * * *`;
  if (lead < 60_000) return `${at.getUTCSeconds()} * * * * *`;
  return `${at.getUTCSeconds()} ${at.getUTCMinutes()} ${at.getUTCHours()} ${at.getUTCDate()} ${at.getUTCMonth() + 1} *`;
}

/** When an alarm is due. One that does not say is overdue. */
export function dueAt(alarm: PingSource): number {
  return Date.parse(alarm.metadata.annotations?.[WAKE_AT_ANNOTATION] ?? "") || 0;
}

/** A PingSource that sends `data` to one function. */
export function pingSpec(functionName: string, broker: string, schedule: string, data: object): PingSource["spec"] {
  return {
    schedule,
    timezone: "UTC",
    contentType: "application/json",
    data: JSON.stringify(data),
    ceOverrides: { extensions: { [FUNCTION_EXTENSION]: functionName } },
    sink: destination(Broker, broker),
  };
}

export function createAlarm(
  { fn, settings }: FunctionClient,
  name: string,
  role: "root" | "catch-up",
  data: object,
  at: Date,
): Write {
  const labels = { [FUNCTION_LABEL]: fn.name, [ALARM_LABEL]: role };
  return create(PingSource, {
    apiVersion: PingSource.apiVersion,
    kind: PingSource.kind,
    metadata: { ...inSystem(name), labels, annotations: { [WAKE_AT_ANNOTATION]: timestamp(at) } },
    spec: pingSpec(fn.name, settings.get(BROKER), scheduleFor(at, new Date(), role), data),
  });
}

export function moveAlarm(alarm: PingSource, at: Date): Write {
  const metadata = { annotations: { [WAKE_AT_ANNOTATION]: timestamp(at) } };
  return patch(PingSource, alarm, {
    metadata,
    spec: { schedule: scheduleFor(at, new Date(), alarm.metadata.labels?.[ALARM_LABEL]) },
  });
}

/** Reads an alarm and sends what `decide` makes of it, until no other writer gets in between. Resolves with what it replaced. */
export async function updateAlarm(
  { read, rest }: FunctionClient,
  name: string,
  decide: (alarm: PingSource | undefined) => Write | undefined,
): Promise<PingSource | undefined> {
  for (let tries = 0; tries < TRIES; tries++) {
    const alarm = await read.get(PingSource, inSystem(name));
    const write = decide(alarm);
    if (!write) return undefined;
    if (await writeOwn(rest, write)) return alarm;
  }
  throw new Conflict(`PingSource ${name} keeps changing, or Knative Eventing is not installed`);
}

/**
 * Brings a root's alarm in line with its plan. Any pass may create it or move it earlier. Only one that `mayPostpone`
 * deletes it or moves it later; another replica may just have relied on it, so true means: observe once more.
 */
export async function setAlarm(
  client: FunctionClient,
  key: Key,
  wakeAt: Date | undefined,
  mayPostpone: boolean,
): Promise<boolean> {
  if (!wakeAt && !mayPostpone) return false;
  const name = alarmNameOf(client.fn.name, key);
  const at = wakeAt && ringTime(wakeAt, new Date());
  const replaced = await updateAlarm(client, name, (alarm) => {
    if (!alarm) return at && createAlarm(client, name, "root", withoutGroup(key), at);
    if (!at) return removeUnchanged(PingSource, alarm, "its root needs no alarm");
    const later = at.getTime() - dueAt(alarm);
    return later < 0 || (later > 0 && mayPostpone) ? moveAlarm(alarm, at) : undefined;
  });
  return replaced !== undefined && (!at || at.getTime() > dueAt(replaced));
}

export function listAlarms(read: Reader, functionName: string): Promise<PingSource[]> {
  return read.list(PingSource, {
    namespace: SYSTEM_NAMESPACE,
    labels: { matchLabels: { [FUNCTION_LABEL]: functionName, [ALARM_LABEL]: "root" } },
  });
}
