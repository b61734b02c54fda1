import { Command } from "commander";
import { VERSION } from "../shared/api/install.ts";
import { completeCommand, completionCommand } from "./commands/completion.ts";
import { devCommand } from "./commands/dev.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { explainCommand } from "./commands/explain.ts";
import { manifestsCommand } from "./commands/manifests.ts";
import { planCommand } from "./commands/plan.ts";
import { proxyCommand } from "./commands/proxy.ts";
import { reconcileCommand } from "./commands/reconcile.ts";
import { rolloutCommand } from "./commands/rollout.ts";
import { serveCommand } from "./commands/serve.ts";
import { statusCommand } from "./commands/status.ts";
import { sweepCommand } from "./commands/sweep.ts";
import { tenantsCommand } from "./commands/tenants.ts";
import { uninstallCommand } from "./commands/uninstall.ts";

export async function main(): Promise<void> {
  // A reader such as `head` may stop early.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  const program = new Command("lull")
    .description("Kubernetes platform controllers that scale to zero")
    .version(VERSION);
  const commands = [
    devCommand,
    serveCommand,
    manifestsCommand,
    statusCommand,
    tenantsCommand,
    planCommand,
    explainCommand,
    rolloutCommand,
    reconcileCommand,
    sweepCommand,
    doctorCommand,
    proxyCommand,
    uninstallCommand,
    completionCommand,
  ];
  for (const command of commands) program.addCommand(command());
  program.addCommand(completeCommand(program), { hidden: true });
  await program.parseAsync();
}
