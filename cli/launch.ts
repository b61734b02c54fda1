#!/usr/bin/env node
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { setFlagsFromString } from "node:v8";
import { plain, plainLines } from "../shared/util/terminal.ts";
import { cachePathOf, loadBundle } from "./bundle.ts";

/* The `lull` command. `serve` loads one function's bundle and nothing else; all other commands are in main.ts. */

async function launch([command, name = "", ...rest]: string[]): Promise<void> {
  const bundle = join(__dirname, "serve", `${name}.js`);
  if (command === "serve" && rest.length === 0 && /^[a-z][a-z0-9-]*$/.test(name) && existsSync(bundle)) {
    // V8 refuses a code cache that was made under other flags. The heap keeps the limit that it started with.
    setFlagsFromString("--max-old-space-size=0");
    return loadBundle(bundle, readFileSync(cachePathOf(bundle))).main();
  }
  const { main } = await import(pathToFileURL(join(__dirname, "cli.mjs")).href);
  return main();
}

function fail(error: unknown, showsStack = process.env.LULL_LOG_LEVEL === "debug"): never {
  console.error(`lull: ${plain(error instanceof Error ? error.message : String(error))}`);
  if (showsStack) console.error(plainLines(inspect(error)));
  process.exit(1);
}

// Node itself would print such an error's text as it is.
process.on("uncaughtException", (error) => fail(error, true));
launch(process.argv.slice(2)).catch(fail);
