#!/usr/bin/env node
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cachePathOf, loadBundle } from "./bundle.ts";

/* The `lull` command. `serve` loads one function's bundle and nothing else; all other commands are in main.ts. */

async function launch([command, name = "", ...rest]: string[]): Promise<void> {
  const bundle = join(__dirname, "serve", `${name}.js`);
  if (command === "serve" && rest.length === 0 && /^[a-z][a-z0-9-]*$/.test(name) && existsSync(bundle)) {
    return loadBundle(bundle, readFileSync(cachePathOf(bundle))).main();
  }
  const { main } = await import(pathToFileURL(join(__dirname, "cli.mjs")).href);
  return main();
}

launch(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`lull: ${error instanceof Error ? error.message : error}`);
  if (process.env.LULL_LOG_LEVEL === "debug") console.error(error);
  process.exit(1);
});
