import { type Logger, pino } from "pino";
import type { ReconcileHooks } from "../../api/hooks.ts";
import { keyText } from "../../kube/objects.ts";
import { messageOf } from "../../util/errors.ts";
import { escapeUnsafe } from "../../util/terminal.ts";

/** JSON lines on standard output. */
export function createLog(functionName: string, level: string): Logger {
  return pino({
    level,
    base: { function: functionName },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    // `kubectl logs` passes a line to the terminal as it is.
    hooks: { streamWrite: escapeUnsafe },
  });
}

export function logHooks(log: Logger): ReconcileHooks {
  return {
    beforeReconcile: (key, { events }) => log.debug({ root: keyText(key), events }, "pass started"),
    afterReconcile(key, error, { seconds, ...summary }) {
      const fields = { root: keyText(key), ...summary, ms: Math.round(seconds * 1000) };
      if (error === undefined) log.info(fields, "pass ended");
      else log.warn({ ...fields, error: messageOf(error) }, "pass failed");
    },
  };
}
