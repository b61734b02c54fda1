import { CATCH_UP, FILTER_DELAY } from "../api/settings.ts";
import { patch, removeUnchanged, type Write } from "../api/writes.ts";
import type { FunctionClient } from "../reconcile/client.ts";
import { Batcher } from "../util/batcher.ts";
import { messageOf } from "../util/errors.ts";
import { timestamp } from "../util/values.ts";
import { createAlarm, dueAt, moveAlarm, ringTime, scheduleFor, updateAlarm, WAKE_AT_ANNOTATION } from "./alarms.ts";
import { PingSource } from "./kinds.ts";
import { isNewRevision } from "./lease.ts";

export function catchUpNameOf(functionName: string): string {
  return `${functionName}-catch-up`;
}

/**
 * Deletes the alarm if the sweep began late enough, or else sets it to ring again. Its due time stays: were that put
 * off too, a sweep that had queued behind this one would always begin too early, and slow sweeps would never end.
 */
export function afterSweep(alarm: PingSource, sweepBegan: number, now: Date): Write | undefined {
  if (dueAt(alarm) <= sweepBegan) return removeUnchanged(PingSource, alarm, "the sweep that it asked for has run");
  const schedule = scheduleFor(ringTime(new Date(dueAt(alarm)), now), now, "catch-up");
  return alarm.spec.schedule === schedule ? undefined : patch(PingSource, alarm, { spec: { schedule } });
}

/** A sweep that an alarm asks for, when events may have been lost. */
export class CatchUp {
  readonly #client: FunctionClient;
  readonly #name: string;
  readonly #delayMs: number;
  readonly #asking = new Batcher<void, unknown>(() => this.#ask());
  #revisionCheck: Promise<void> | undefined;

  /** One that is `after` a filter waits for that to work. It has its own alarm, so that it puts off no other. */
  constructor(client: FunctionClient, after: "restart" | "filter" = "restart") {
    const { fn, settings } = client;
    this.#client = client;
    this.#name = after === "filter" ? `${fn.name}-alarm-filter` : catchUpNameOf(fn.name);
    this.#delayMs = settings.get(CATCH_UP) + (after === "filter" ? settings.get(FILTER_DELAY) : 0);
  }

  async ask(): Promise<void> {
    await this.#asking.join("", undefined);
  }

  /** Asks if this revision is new. It never fails: the next call tries again, until one has succeeded. */
  sweepIfNewRevision(): Promise<void> {
    this.#revisionCheck ??= isNewRevision(this.#client)
      .then((isNew) => (isNew ? this.ask() : undefined))
      .catch((error) => {
        this.#revisionCheck = undefined;
        this.#client.log.warn({ error: messageOf(error) }, "could not ask for a catch-up");
      });
    return this.#revisionCheck;
  }

  async settle(sweepBegan: number): Promise<void> {
    await updateAlarm(this.#client, this.#name, (alarm) => alarm && afterSweep(alarm, sweepBegan, new Date()));
  }

  /** A further restart moves the due time but not the schedule, so a long series cannot put every sweep off. */
  #ask(): Promise<unknown> {
    const now = new Date();
    const at = ringTime(new Date(now.getTime() + this.#delayMs), now);
    return updateAlarm(this.#client, this.#name, (alarm) => {
      if (!alarm) return createAlarm(this.#client, this.#name, "catch-up", { sweep: true }, at);
      if (dueAt(alarm) === at.getTime()) return undefined;
      // One that is overdue was missed, and one that is further off was set under another setting.
      if (dueAt(alarm) < now.getTime() || dueAt(alarm) > at.getTime() + 1000) return moveAlarm(alarm, at);
      return dueAt(alarm) > at.getTime()
        ? undefined
        : patch(PingSource, alarm, { metadata: { annotations: { [WAKE_AT_ANNOTATION]: timestamp(at) } } });
    });
  }
}
