import { Command } from "commander";
import { VERSION } from "../shared/api/install.ts";
import { devCommand } from "./dev.ts";
import { doctorCommand } from "./doctor.ts";
import { explainCommand } from "./explain.ts";
import { manifestsCommand } from "./manifests.ts";
import { planCommand } from "./plan.ts";
import { proxyCommand } from "./proxy.ts";
import { reconcileCommand } from "./reconcile.ts";
import { serveCommand } from "./serve.ts";
import { statusCommand } from "./status.ts";
import { sweepCommand } from "./sweep.ts";
import { uninstallCommand } from "./uninstall.ts";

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
    planCommand,
    explainCommand,
    reconcileCommand,
    sweepCommand,
    doctorCommand,
    proxyCommand,
    uninstallCommand,
  ];
  for (const command of commands) program.addCommand(command());
  await program.parseAsync();
}
