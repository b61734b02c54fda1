import type { Command } from "commander";
import { parseDuration } from "../../shared/api/settings.ts";
import { type ClusterFlags, clusterCommand, connect } from "./cluster/connect.ts";
import { show } from "./cluster/print.ts";
import { parseTarget } from "./cluster/target.ts";
import { flagValue, repeated } from "./flags.ts";
import { planDelete } from "./plan/deletes.ts";
import { layOver, readFiles } from "./plan/files.ts";
import { Planner } from "./plan/planner.ts";
import { reportOf } from "./plan/report.ts";
import { DEFAULT_TIMEOUT, Simulation } from "./plan/simulation.ts";
import { planText } from "./plan/text.ts";

interface PlanFlags extends ClusterFlags {
  filename?: string[];
  delete?: string[];
  all?: boolean;
  allNamespaces?: boolean;
  full?: boolean;
  timeout: string;
  exitCode?: boolean;
}

export function planCommand(): Command {
  return clusterCommand("plan")
    .description("show what lull would do until all is at rest, and change nothing")
    .argument("[roots...]", "each as KIND/NAME")
    .option("-f, --filename <file>", "plan as if this file were applied; - is standard input", repeated)
    .option("--delete <KIND/NAME>", "plan as if this object were deleted", repeated)
    .option("--all", "every root, in every namespace unless -n names one")
    .option("-A, --all-namespaces", "every root, whatever -n says")
    .option("--full", "show new objects whole, and each change to marks and status")
    .option("--timeout <duration>", "how long to go on after each root's first pass", DEFAULT_TIMEOUT)
    .option("--exit-code", "exit 2 if there is a change")
    .action(plan);
}

async function plan(names: string[], flags: PlanFlags): Promise<void> {
  const { filename = [], delete: deletes = [], allNamespaces } = flags;
  const all = flags.all || allNamespaces;
  if (names.length + filename.length + deletes.length === 0 && !all)
    throw new Error("name a root as KIND/NAME, or give -f FILE, --delete KIND/NAME or --all");
  const timeoutMs = flagValue("--timeout", flags.timeout, parseDuration);
  const connection = connect(flags);
  const named = names.map((name) => parseTarget(name, connection.namespace));
  const planner = new Planner(connection);
  planner.warnings.push(...(await layOver(await readFiles(filename), connection, planner.store.overlay)));

  for (const target of named) await planner.mustFind(target);
  const chosen = [...named, ...(all ? await planner.everyRoot(allNamespaces ? undefined : flags.namespace) : [])];
  for (const text of deletes) await planDelete(text, planner);
  const simulated = await new Simulation(planner).run(all || named.length > 0 ? chosen : undefined, timeoutMs);
  const report = reportOf(simulated, [...planner.failures.values()], planner.warnings);
  show(flags, report, (each) => planText(each, flags.full));
  if (report.summary.failed > 0 || !report.atRest) process.exitCode = 1;
  else if (flags.exitCode && report.objects.length > 0) process.exitCode = 2;
}
