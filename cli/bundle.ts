import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

export interface Bundle {
  main(): Promise<void>;
  /** V8's code for all that has run so far. */
  codeCache(): Buffer;
}

export function cachePathOf(bundle: string): string {
  return `${bundle}.cache`;
}

/** Loads a function's bundle. Compiling it is most of a cold start; V8 ignores a code cache from another version. */
export function loadBundle(path: string, cachedData?: Buffer): Bundle {
  const script = new Script(readFileSync(path, "utf8"), { filename: path, cachedData });
  const module = { exports: {} as Pick<Bundle, "main"> };
  script.runInThisContext()(module, createRequire(path));
  return { main: module.exports.main, codeCache: () => script.createCachedData() };
}
