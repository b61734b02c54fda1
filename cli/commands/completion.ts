import { Argument, Command } from "commander";
import { candidatesFor } from "./completion/candidates.ts";
import { COMPLETE, FILES, SCRIPTS, type Shell } from "./completion/scripts.ts";

export function completionCommand(): Command {
  return new Command("completion")
    .description("print the script that completes lull's commands in a shell")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action((shell: Shell) => void process.stdout.write(SCRIPTS[shell]));
}

/** The hidden command that the scripts call. It prints each candidate for the last word, a tab and its description. */
export function completeCommand(program: Command): Command {
  return new Command(COMPLETE).argument("[words...]").action((words: string[]) => {
    const found = candidatesFor(program, words);
    const lines = found === "files" ? [FILES] : found.map(({ word, description = "" }) => `${word}\t${description}`);
    process.stdout.write(lines.map((line) => `${line}\n`).join(""));
  });
}
