import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect } from "vitest";
import { copyExampleTo } from "./examples.ts";
import { type RunOptions, run, scratchFolder } from "./lull.ts";

/** Runs a program that must succeed, and gives its output. Some programs, such as vitest, colour it even in a pipe. */
export async function succeed(program: string, args: string[], options?: RunOptions) {
  const { code, stdout, stderr } = await run(program, args, options);
  expect(code, stdout + stderr).toBe(0);
  return stripVTControlCharacters(stdout);
}

export const copyExample = (name: string, dir = join(scratchFolder(), name)) => copyExampleTo(name, dir);

export function edit(dir: string, file: string, from: string, to: string) {
  const text = readFileSync(join(dir, file), "utf8");
  expect(text).toContain(from);
  writeFileSync(join(dir, file), text.replace(from, to));
}
