import { statSync } from "node:fs";
import { relative } from "node:path";
import { Command } from "commander";
import { openProject } from "../project/open.ts";

/** `dir` is the value of `--project`. */
export function buildCommand(dir = "."): Command {
  return new Command("build")
    .description("bundle a project's functions into its dist/, for an image; --project defaults to this folder")
    .action(async () => {
      const project = await openProject(dir);
      const [paths] = await Promise.all([project.writeServers(), project.writeCommands()]);
      for (const path of paths) console.log(`${relative(".", path)}  ${Math.round(statSync(path).size / 1000)} kB`);
    });
}
