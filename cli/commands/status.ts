import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { messageOf } from "../../shared/util/errors.ts";
import { sameJson } from "../../shared/util/values.ts";
import { type ClusterFlags, clusterCommand, connect } from "./cluster/connect.ts";
import { plain, show } from "./cluster/print.ts";
import { parseTarget } from "./cluster/target.ts";
import { statusText } from "./status/report.ts";
import { needsAttention, type Survey, survey } from "./status/survey.ts";

interface StatusFlags extends ClusterFlags {
  watch?: boolean;
  unready?: boolean;
  allNamespaces?: boolean;
}

const WATCH_MS = 2000;

export function statusCommand(): Command {
  return clusterCommand("status")
    .description("show whether each function is awake, and each root Ready; wakes nothing")
    .argument("[roots...]", "only these roots, each as KIND/NAME")
    .option("--unready", "only the roots that are not Ready, or are paused, failing or being deleted")
    .option("-A, --all-namespaces", "roots of every namespace, which is the default without -n")
    .option("-w, --watch", "show it again whenever it changes")
    .action(status);
}

async function status(names: string[], flags: StatusFlags): Promise<void> {
  const { read, namespace } = connect(flags);
  const named = names.map((name) => parseTarget(name, namespace));
  const look = async (): Promise<Survey> => {
    const seen = await survey(read, named.length > 0 ? named : flags.allNamespaces ? undefined : flags.namespace);
    return flags.unready ? { ...seen, roots: seen.roots.filter(needsAttention) } : seen;
  };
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
