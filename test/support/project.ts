import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { copyExampleTo } from "./examples.ts";
import { type RunOptions, run, scratchFolder } from "./lull.ts";

/** Runs a program that must succeed, and gives its output. */
export async function succeed(program: string, args: string[], options?: RunOptions) {
  const { code, stdout, stderr } = await run(program, args, options);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

export const copyExample = (name: string, dir = join(scratchFolder(), name)) => copyExampleTo(name, dir);

export function edit(dir: string, file: string, from: string, to: string) {
  const text = readFileSync(join(dir, file), "utf8");
  expect(text).toContain(from);
  writeFileSync(join(dir, file), text.replace(from, to));
}
