import { setTimeout as sleep } from "node:timers/promises";
import type { ClusterFlags } from "../cluster/connect.ts";
import { paint, plain, show, span } from "../cluster/print.ts";
import { type Progress, progressOf } from "./progress.ts";
import type { Subject } from "./subject.ts";

const POLL_MS = 500;
/** Goes to the start of the line, and erases it. */
const ERASE = "\r\u001b[K";

interface Flags extends ClusterFlags {
  timeout?: number;
  watch?: string;
}

/** Prints a rollout's progress until it ends. It throws if the rollout fails, or if time runs out. */
export async function follow(subject: Subject, flags: Flags): Promise<void> {
  const began = Date.now();
  const isLive = process.stdout.isTTY && !flags.output;
  const isOver = (): boolean => flags.watch === "false" || Date.now() - began >= (flags.timeout || Infinity);
  let progress: Progress;
  let printed: string | undefined;
  try {
    for (; ; await sleep(POLL_MS)) {
      progress = progressOf(await subject.get());
      if (progress.state !== "waiting" || isOver()) break;
      const line = plain(progress.message);
      if (isLive) drawLine(span(Date.now() - began), line);
      else if (!flags.output && line !== printed) console.log(waitingFor(subject, line));
      printed = line;
    }
  } finally {
    if (isLive) process.stdout.write(ERASE);
  }

  const { state, message } = progress;
  const hasTimedOut = state === "waiting" && flags.watch !== "false";
  const text =
    state === "complete" ? `${subject.name} successfully rolled out: ${message}` : waitingFor(subject, message);
  if (flags.output || (state !== "failed" && !hasTimedOut))
    show(flags, { root: subject.name, ...progress }, () => plain(text));
  if (state === "failed") throw new Error(`the rollout of ${subject.name} has failed: ${message}`);
  if (hasTimedOut) throw new Error(`timed out waiting for ${subject.name}: ${message}`);
}

function waitingFor({ name }: Subject, message: string): string {
  return `Waiting for ${name}: ${message.replace(/^Waiting for /, "")}`;
}

/** Replaces the terminal's last line. The text is cut, since a line that wraps could not be erased. */
function drawLine(elapsed: string, text: string): void {
  const room = (process.stdout.columns || 80) - elapsed.length - 2;
  process.stdout.write(`${ERASE}${paint("dim", elapsed)} ${text.slice(0, Math.max(0, room))}`);
}
