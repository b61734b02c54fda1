import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Claims a cluster's folder for this process. Returns how to give it up. */
export function lockFolder(dir: string): () => void {
  const file = join(dir, "lull.pid");
  const holder = existsSync(file) ? Number(readFileSync(file, "utf8")) : 0;
  if (holder > 0 && isRunning(holder)) throw new Error(`${dir} is in use by another lull dev (process ${holder})`);
  writeFileSync(file, String(process.pid));
  return () => rmSync(file, { force: true });
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
