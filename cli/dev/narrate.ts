import { PING_EVENT, RECONCILE_EVENT, SOURCE_POD_PREFIX } from "../../shared/api/install.ts";
import { plain } from "../../shared/util/terminal.ts";
import type { DevCluster } from "./cluster.ts";
import type { Envelope } from "./knative/broker.ts";

/** Prints a line for each function that wakes, changes something, fails or falls asleep. */
export function narrate({ serving, broker, signal }: DevCluster): void {
  const say = (name: string, text: string): void => {
    if (!signal.aborted) console.log(`${new Date().toTimeString().slice(0, 8)}  ${name}: ${plain(text)}`);
  };
  serving.on("wake", (name, cause) => say(name, `wakes for ${cause ? describe(cause) : "a request"}`));
  serving.on("sleep", (name) => say(name, "sleeps"));
  serving.on("crash", (name, lastLine) => say(name, `ended unasked: ${lastLine}`));
  serving.on("log", (name, { msg, root, changes, reason, error }) => {
    if (msg === "pass ended" && changes) say(name, `updates ${root}${reason ? `: ${reason}` : ""}`);
    if (msg === "pass failed") say(name, `fails on ${root}: ${error}`);
  });
  broker.on("dead-letter", (name, event) => say(name, `the broker gives up on ${describe(event)}`));
}

function describe({ attributes: { type = "", source = "", kind, namespace, name = "" } }: Envelope): string {
  if (type === RECONCILE_EVENT) return "work that it handed on";
  if (type === PING_EVENT)
    return source.endsWith("-sweep") ? "the sweep" : source.endsWith("-catch-up") ? "a catch-up sweep" : "an alarm";
  if (name.startsWith(SOURCE_POD_PREFIX)) return "a restart of the source, which a new or deleted namespace causes";
  return `${type.split(".").at(-1)} of ${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}
