import { Command } from "commander";
import { VERSION } from "../shared/install.ts";
import { devCommand } from "./dev.ts";
import { manifestsCommand } from "./manifests.ts";
import { serveCommand } from "./serve.ts";

export async function main(): Promise<void> {
  // A reader such as `head` may stop early.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  const program = new Command("lull")
    .description("Kubernetes platform controllers that scale to zero")
    .version(VERSION);
  for (const command of [devCommand(), serveCommand(), manifestsCommand()]) program.addCommand(command);
  await program.parseAsync();
}
