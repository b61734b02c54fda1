import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect } from "vitest";
import { packagePath } from "../../cli/paths.ts";
import { type RunOptions, run, scratchFolder } from "./lull.ts";

/** Runs a program that must succeed, and gives its output. */
export async function succeed(program: string, args: string[], options?: RunOptions) {
  const { code, stdout, stderr } = await run(program, args, options);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** Copies one of `examples/` out of the checkout. lull's own command can run it with nothing installed. */
export function copyExample(name: string, dir = join(scratchFolder(), name)) {
  const filter = (path: string) => !["node_modules", "dist", ".lull"].includes(basename(path));
  cpSync(packagePath(`examples/${name}`), dir, { recursive: true, filter });
  return dir;
}

export function edit(dir: string, file: string, from: string, to: string) {
  const text = readFileSync(join(dir, file), "utf8");
  expect(text).toContain(from);
  writeFileSync(join(dir, file), text.replace(from, to));
}
