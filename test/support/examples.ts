import { cpSync } from "node:fs";
import { basename } from "node:path";
import { packagePath } from "../../cli/paths.ts";

/** Copies one of `examples/` out of the checkout. lull's own command can run it with nothing installed. */
export function copyExampleTo(name: string, dir: string) {
  const filter = (path: string) => !["node_modules", "dist", ".lull"].includes(basename(path));
  cpSync(packagePath(`examples/${name}`), dir, { recursive: true, filter });
  return dir;
}
