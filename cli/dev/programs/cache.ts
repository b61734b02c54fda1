import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isRunning } from "../lock.ts";

export interface InstallProgress {
  progress?(line: string): void;
  signal?: AbortSignal;
}

export function cachePath(...names: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "lull", ...names);
}

/**
 * Adds a folder to the cache, whole or not at all. `make` works in a scratch folder, and gives the folder in there that
 * is then moved into place. Of two runs at once, the first to finish wins.
 */
export async function addToCache(name: string, make: (scratch: string) => Promise<string>): Promise<void> {
  mkdirSync(cachePath(), { recursive: true });
  removeAbandoned();
  const scratch = mkdtempSync(cachePath(`installing-${process.pid}-`));
  try {
    renameSync(await make(scratch), cachePath(name));
  } catch (error) {
    if (!existsSync(cachePath(name))) throw error;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Removes the scratch folders of runs that were killed. */
function removeAbandoned(): void {
  for (const name of readdirSync(cachePath())) {
    const pid = /^installing-(\d+)-/.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) rmSync(cachePath(name), { recursive: true, force: true });
  }
}
