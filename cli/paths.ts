import { fileURLToPath } from "node:url";

/**
 * Gives a path inside the package, or inside the project in the commands that are bundled for one. This file is one
 * folder down from the top, and so is each bundle that holds it.
 */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

export const LULL_BIN: string = packagePath("dist/lull.cjs");
