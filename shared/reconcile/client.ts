import { setMaxListeners } from "node:events";
import type { Logger } from "pino";
import type { Cause, Context } from "../api/context.ts";
import type { FunctionDef } from "../api/define.ts";
import { PASS_MIB, type Settings } from "../api/settings.ts";
import type { Reader } from "../kube/reader.ts";
import type { Rest } from "../kube/rest.ts";
import { ReadBudget } from "./budget.ts";
import type { Streaks } from "./fights.ts";
import type { RoundContext } from "./round.ts";
import { sendWrite } from "./send-write.ts";
import { END_SLOW_WORK_MS, PASS_MS, START_SLOW_WORK_MS } from "./timing.ts";
import type { Tracer } from "./tracer.ts";

/** A process's connection to the cluster, with its settings and telemetry. It holds no cluster state. */
export interface Client {
  rest: Rest;
  read: Reader;
  settings: Settings;
  log: Logger;
  tracer: Tracer;
}

/** The client of a process that runs one function. */
export interface FunctionClient extends Client {
  fn: FunctionDef;
  streaks: Streaks;
}

export function contextOf({ read, settings, log }: Pick<Client, "read" | "settings" | "log">): Context {
  const made = new Map<string, unknown>();
  return {
    read,
    settings,
    log,
    once<V>(name: string, make: () => V): V {
      if (!made.has(name)) made.set(name, make());
      return made.get(name) as V;
    },
  };
}

/** Makes the context of a pass or a dry run that starts now. Its calls end when the signal aborts. */
export function roundContextOf(
  client: Client,
  causes: Cause[] = ["all"],
  signal = AbortSignal.timeout(PASS_MS),
  budget = new ReadBudget(client.settings.get(PASS_MIB)),
): RoundContext {
  const began = Date.now();
  // Each call that is under way listens to it.
  setMaxListeners(0, signal);
  return {
    ...contextOf({ ...client, read: budget.meter(client.read.until(signal)) }),
    budget,
    causes,
    deadline: { startBy: began + START_SLOW_WORK_MS, endBy: began + END_SLOW_WORK_MS },
    results: [],
    keep: (bytes) => budget.keep(bytes),
    dryRun: (write) => sendWrite(client.rest, write, { signal, dryRun: true }),
    cluster: () => client.rest.access(),
    now: () => new Date(),
  };
}
