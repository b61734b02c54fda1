import { fileURLToPath } from "node:url";

/** A path inside the package. This file is one folder down from its top, and so is the bundle that holds it. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

export const LULL_BIN: string = packagePath("dist/lull.cjs");
