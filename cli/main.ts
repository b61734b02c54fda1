import { pathToFileURL } from "node:url";
import { Command } from "commander";
import { PROJECT, VERSION } from "../shared/api/install.ts";
import { buildCommand } from "./commands/build.ts";
import { completeCommand, completionCommand } from "./commands/completion.ts";
import { devCommand } from "./commands/dev.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { explainCommand } from "./commands/explain.ts";
import { manifestsCommand } from "./commands/manifests.ts";
import { newCommand } from "./commands/new.ts";
import { planCommand } from "./commands/plan.ts";
import { proxyCommand } from "./commands/proxy.ts";
import { reconcileCommand } from "./commands/reconcile.ts";
import { rolloutCommand } from "./commands/rollout.ts";
import { serveCommand } from "./commands/serve.ts";
import { statusCommand } from "./commands/status.ts";
import { sweepCommand } from "./commands/sweep.ts";
import { tenantsCommand } from "./commands/tenants.ts";
import { uninstallCommand } from "./commands/uninstall.ts";
import type { ProjectBuild } from "./project/build.ts";
import { projectOption, splitProject } from "./project/flag.ts";
import { openProject } from "./project/open.ts";

const OWN_ONLY = ["tenants", "new", "completion"];

/** With `--project`, this bundles the commands for that project, and calls their `main` with it. */
export async function main(argv = process.argv.slice(2), project?: ProjectBuild): Promise<void> {
  const { args, dir } = splitProject(argv);
  if (dir !== undefined && args[0] !== "build") {
    const opened = await openProject(dir);
    const commands: { main: typeof main } = await import(pathToFileURL(await opened.writeCommands()).href);
    return commands.main(args, opened);
  }

  // A reader such as `head` may stop early.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  const program = new Command("lull").description("Kubernetes controllers that scale to zero").version(VERSION);
  const commands = [
    devCommand(project),
    serveCommand(project),
    manifestsCommand(),
    statusCommand(),
    ...(PROJECT ? [] : [tenantsCommand()]),
    planCommand(),
    explainCommand(),
    rolloutCommand(),
    reconcileCommand(),
    sweepCommand(),
    doctorCommand(),
    proxyCommand(),
    uninstallCommand(),
    ...(PROJECT ? [] : [newCommand(), buildCommand(dir), completionCommand()]),
  ];
  for (const command of commands) {
    if (!OWN_ONLY.includes(command.name())) command.addOption(projectOption());
    program.addCommand(command);
  }
  program.addCommand(completeCommand(program), { hidden: true });
  await program.parseAsync(args, { from: "user" });
}
