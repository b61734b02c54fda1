import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { LULL_BIN } from "../../cli/paths.ts";

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string;
}

/** Runs a program to its end, whatever its exit status. */
export function run(program: string, args: string[], { env, cwd, input = "" }: RunOptions = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { env: { ...process.env, ...env }, cwd, maxBuffer: 2 ** 26 };
    const child = execFile(program, args, options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode ?? -1, stdout, stderr }),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Runs the built `lull` command. */
export const lull = (args: string[], options?: RunOptions) => run(process.execPath, [LULL_BIN, ...args], options);

/** Runs lull on a pseudo-terminal, and types the answer once the question has shown. */
export async function onTerminal(args: string[], question?: string, answer = "") {
  const pty = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
  const child = spawn("python3", ["-c", pty, process.execPath, LULL_BIN, ...args], { timeout: 120_000 });
  let output = "";
  child.stdout.on("data", (chunk) => {
    const wasAsked = question && output.includes(question);
    output += chunk;
    if (question && !wasAsked && output.includes(question)) child.stdin.write(answer);
  });
  const [code] = await once(child, "close");
  return { code, output };
}

/** A folder that lasts as long as the test. A concurrent test must give its context. */
export function scratchFolder(test = { onTestFinished }) {
  const dir = mkdtempSync(join(tmpdir(), "lull-test-"));
  test.onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export const startDev = (args: string[], command = [process.execPath, LULL_BIN]) =>
  startInBackground([...command, "dev", ...args]);

/** Starts a command that runs `lull dev` in a process group of its own, as a terminal would, and stops it when the test ends. */
export function startInBackground([program, ...args]: string[], cwd = tmpdir()) {
  const child = spawn(program, args, { detached: true, cwd, stdio: ["ignore", "pipe", "pipe"] });
  const ended = new Promise<number | null>((resolve) => child.on("close", resolve));
  const dev = {
    output: "",
    /** Waits for output that matches, and resolves with the match's first group. */
    async says(pattern: RegExp) {
      await expect.poll(() => pattern.test(dev.output) || child.exitCode !== null, { timeout: 170_000 }).toBe(true);
      expect(dev.output).toMatch(pattern);
      return pattern.exec(dev.output)?.[1] ?? "";
    },
    urlOf: (name: string) => dev.says(new RegExp(`^${name} (http://127\\.0\\.0\\.1:\\d+)$`, "m")),
    kubeconfig: () => dev.says(/^ready.*KUBECONFIG=(\S+)/m),
    children: () =>
      execFileSync("pgrep", ["-P", String(child.pid)], { encoding: "utf8" })
        .trim()
        .split("\n")
        .map(Number),
    /** Signals the whole group, as Ctrl-C does. Resolves with the exit status. */
    stop(signal: NodeJS.Signals = "SIGINT") {
      if (child.exitCode === null && child.signalCode === null) process.kill(-Number(child.pid), signal);
      return ended;
    },
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      dev.output += chunk;
    });
  }
  onTestFinished(async () => {
    await dev.stop();
  });
  return dev;
}
