import type { Command } from "commander";
import { mapLimit } from "../../shared/util/concurrency.ts";
import { type ClusterFlags, clusterCommand, connect } from "./cluster/connect.ts";
import { show } from "./cluster/print.ts";
import { parseTarget } from "./cluster/target.ts";
import { repeated } from "./flags.ts";
import { asApplied, readFiles } from "./plan/files.ts";
import { Planner } from "./plan/planner.ts";
import { planText, reportOf } from "./plan/report.ts";

interface PlanFlags extends ClusterFlags {
  filename?: string[];
  all?: boolean;
  allNamespaces?: boolean;
  exitCode?: boolean;
}

const ROOTS_AT_ONCE = 4;

export function planCommand(): Command {
  return clusterCommand("plan")
    .description("show what the next pass would write, and change nothing")
    .argument("[roots...]", "each as KIND/NAME")
    .option("-f, --filename <file>", "plan as if this file were applied; - is standard input", repeated)
    .option("--all", "every root, in every namespace unless -n names one")
    .option("-A, --all-namespaces", "every root, whatever -n says")
    .option("--exit-code", "exit 2 if there is something to write")
    .action(plan);
}

async function plan(names: string[], flags: PlanFlags): Promise<void> {
  const { filename = [], all, allNamespaces } = flags;
  if (names.length + filename.length === 0 && !all && !allNamespaces)
    throw new Error("name a root as KIND/NAME, or give -f FILE or --all");
  const connection = connect(flags);
  const named = names.map((name) => parseTarget(name, connection.namespace));
  const { objects, warnings } = await asApplied(await readFiles(filename), connection);
  const planner = new Planner(connection, objects);

  for (const target of named) await planner.mustFind(target);
  const chosen =
    all || allNamespaces
      ? await planner.everyRoot(allNamespaces ? undefined : flags.namespace)
      : named.length === 0
        ? await planner.rootsOf(objects)
        : [];
  const plans = await mapLimit([...named, ...chosen], ROOTS_AT_ONCE, (target) => planner.plan(target));
  const report = reportOf([...planner.failures, ...plans], [...warnings, ...planner.warnings]);
  show(flags, report, planText);
  const { failed, roots, unchanged } = report.summary;
  if (failed > 0) process.exitCode = 1;
  else if (flags.exitCode && unchanged < roots) process.exitCode = 2;
}
