import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { messageOf } from "../../shared/util/errors.ts";
import { sameJson } from "../../shared/util/values.ts";
import { type ClusterFlags, clusterCommand, connect } from "./cluster/connect.ts";
import { plain, show } from "./cluster/print.ts";
import { statusText } from "./status/report.ts";
import { type Survey, survey } from "./status/survey.ts";

interface StatusFlags extends ClusterFlags {
  watch?: boolean;
  allNamespaces?: boolean;
}

const WATCH_MS = 2000;

export function statusCommand(): Command {
  return clusterCommand("status")
    .description("show whether each function is awake, and each root Ready; wakes nothing")
    .option("-A, --all-namespaces", "roots of every namespace, which is the default without -n")
    .option("-w, --watch", "show it again whenever it changes")
    .action(status);
}

async function status(flags: StatusFlags): Promise<void> {
  const { read } = connect(flags);
  const look = (): Promise<Survey> => survey(read, flags.allNamespaces ? undefined : flags.namespace);
  const inPlace = flags.watch && process.stdout.isTTY && !flags.output;
  const print = (seen: Survey): void => {
    if (inPlace) console.clear();
    show(flags, seen, (each) => statusText(each) + (flags.watch ? "\n" : ""));
  };

  let last = await look();
  print(last);
  // A reader such as `head` may have gone.
  while (flags.watch && !process.stdout.errored) {
    await sleep(WATCH_MS);
    try {
      const next = await look();
      if (inPlace || !sameJson(next, last)) print(next);
      last = next;
    } catch (error) {
      console.error(`lull: ${plain(messageOf(error))}`);
    }
  }
}
