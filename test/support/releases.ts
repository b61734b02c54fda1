import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../../cli/paths.ts";

/** The commit that first wrote each format of what lull stores. Every later version must open all of them. */
export const FORMATS = [{ format: 1, commit: "6737387" }];

/** Builds an earlier version from git, with its own dependencies, and gives its folder. The build is cached. */
export function buildRelease(commit: string) {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "lull", "releases");
  const folder = join(cache, commit);
  if (existsSync(folder)) return folder;

  mkdirSync(cache, { recursive: true });
  const scratch = mkdtempSync(join(cache, "building-"));
  try {
    const archive = execFileSync("git", ["archive", commit], { cwd: packagePath(""), maxBuffer: 2 ** 28 });
    execFileSync("tar", ["-x"], { cwd: scratch, input: archive });
    execFileSync("npm", ["ci", "--ignore-scripts", "--prefer-offline"], { cwd: scratch });
    execFileSync("npm", ["run", "--silent", "build"], { cwd: scratch });
    rmSync(join(scratch, "node_modules"), { recursive: true });
    renameSync(scratch, folder);
    return folder;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
