import { type ChildProcess, type ExecFileException, execFile, type PromiseWithChild } from "node:child_process";
import { readFileSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { util } from "lull";

export type Files = Map<string, Uint8Array | string>;

export interface HelmCommand {
  args: string[];
  /** The files in helm's working directory. */
  files?: Files;
  environment?: Record<string, string>;
  /** Is asked once the run proves large. If it gives false, helm is stopped with NeedsRoom. */
  takeRoom?(): boolean;
}

/** Helm failed, or went past a limit. */
export class HelmError extends Error {}
/** The work was stopped for going past a limit, which says nothing about the chart's files. */
export class OverLimit extends HelmError {}
/** The pass had too little time left to give helm a fair run. */
export class OutOfTime extends Error {}
/** A render is a large one, and another has the room for that. */
export class NeedsRoom extends Error {}

const MAX_COMMAND_KIB = 100;
const MAX_COMPLAINT_KIB = 64;
const MAX_OUTPUT_MIB = 16;
/** A run that passes either of these is a large one. */
const SMALL_OUTPUT_MIB = 2;
const SMALL_MEMORY_MIB = 48;
/** This limits all helm processes together, so that the container stays under its own limit. */
const MAX_MEMORY_MIB = 320;

const running = new Set<ChildProcess>();

/** Runs helm without a shell, in a temporary home, and gives its output. `signal` comes from `inTurn`. */
export async function runHelm(command: HelmCommand, signal: AbortSignal): Promise<string> {
  const home = await mkdtemp(join(tmpdir(), "lull-helm-"));
  try {
    await writeAll(home, command.files);
    return await execute(command, home, signal);
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

async function writeAll(home: string, files: Files = new Map()): Promise<void> {
  try {
    for (const [path, content] of files) {
      await mkdir(dirname(join(home, path)), { recursive: true });
      await writeFile(join(home, path), content, { mode: 0o600 });
    }
  } catch (error) {
    throw new HelmError(util.messageOf(error).replaceAll(`${home}/`, ""));
  }
}

async function execute(command: HelmCommand, home: string, signal: AbortSignal): Promise<string> {
  if (signal.aborted) throw timeUp(signal);
  const ended = start(command, home);
  const { child } = ended;
  let stoppedFor: Error | undefined;
  const stop = (reason: Error): void => {
    stoppedFor ??= reason;
    child.kill("SIGKILL");
  };
  const onAbort = (): void => stop(timeUp(signal));
  signal.addEventListener("abort", onAbort);
  const grow = (): void => void (command.takeRoom?.() === false && stop(new NeedsRoom()));
  let printed = 0;
  child.stdout?.on("data", (text: string) => {
    printed += text.length;
    if (printed > SMALL_OUTPUT_MIB * 2 ** 20) grow();
  });
  const memoryCheck = setInterval(() => {
    if (privateMiB(child) > SMALL_MEMORY_MIB) grow();
    if (mustFreeMemory(child)) stop(new OverLimit(`helm needed more memory than its ${MAX_MEMORY_MIB} MiB`));
  }, 50);
  running.add(child);
  try {
    const { stdout } = await ended;
    if (stoppedFor instanceof NeedsRoom) throw stoppedFor;
    return stdout;
  } catch (error) {
    const { code, stderr = "" } = error as ExecFileException;
    throw stoppedFor ?? failureOf(code, stderr.replaceAll(`${home}/`, ""));
  } finally {
    running.delete(child);
    signal.removeEventListener("abort", onAbort);
    clearInterval(memoryCheck);
  }
}

function timeUp({ reason }: AbortSignal): Error {
  return reason instanceof OverLimit ? new OverLimit(`helm ${reason.message}`) : reason;
}

function start({ args, environment }: HelmCommand, home: string): PromiseWithChild<{ stdout: string }> {
  const line = args.join(" ");
  if (line.includes("\0") || Buffer.byteLength(line) > MAX_COMMAND_KIB * 1024)
    throw new OverLimit(`the settings have a NUL character or are over ${MAX_COMMAND_KIB} KiB: give them under values`);
  const env = { ...environmentFor(home), ...environment };
  return promisify(execFile)("helm", args, { cwd: home, env, maxBuffer: MAX_OUTPUT_MIB * 2 ** 20 });
}

function failureOf(code: unknown, complaint: string): HelmError {
  if (code === "ENOENT") return new OverLimit("helm is not on the PATH");
  if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return new OverLimit(`helm printed over ${MAX_OUTPUT_MIB} MiB`);
  // Warnings come before the error, and advice on flags after it.
  const message = (/^Error: (.*)/ms.exec(complaint)?.[1] ?? complaint).replace(/Use --debug flag.*/s, "");
  const words = util
    .clip(message, MAX_COMPLAINT_KIB * 1024)
    .replace(/\s+/g, " ")
    .trim();
  return new HelmError(words || "helm ended without a word");
}

/** Gives helm's environment. Proxies and login programs need the inherited part. No template sees it. */
function environmentFor(home: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("HELM_"));
  const homes = ["HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG", "KUBECACHEDIR"];
  return Object.fromEntries([...inherited, ...homes.map((name) => [name, join(home, name)]), ["TMPDIR", home]]);
}

/** Says whether helm uses too much memory and this process uses most. One template could otherwise kill the pod. */
function mustFreeMemory(child: ChildProcess): boolean {
  const all = [...running].map(privateMiB);
  return (
    all.reduce((sum, each) => sum + each, 0) > MAX_MEMORY_MIB && all[[...running].indexOf(child)] === Math.max(...all)
  );
}

function privateMiB({ pid }: ChildProcess): number {
  try {
    return Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
  } catch {
    // The process has just ended, or this is not Linux.
    return 0;
  }
}
