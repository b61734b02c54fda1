import { type ChildProcess, type ExecFileException, execFile, type PromiseWithChild } from "node:child_process";
import { readFileSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { type Deadline, messageOf, Slots } from "../../../shared/index.ts";

export type Files = Map<string, Uint8Array | string>;

export interface HelmCommand {
  args: string[];
  /** The files in helm's working directory. */
  files?: Files;
  environment?: Record<string, string>;
}

/** Helm failed, or went past a limit. */
export class HelmError extends Error {}
/** Helm was stopped for going past a limit, which says nothing about the chart's files. */
export class OverLimit extends HelmError {}
/** The pass had too little time left to give helm a fair run. */
export class OutOfTime extends Error {}

const HELM_MS = 15_000;
const MAX_COMMAND_KIB = 100;
const MAX_OUTPUT_MIB = 16;
/** This limits all helm processes together, so that the container stays under its own limit. */
const MAX_MEMORY_MIB = 320;

const slots = new Slots(4);
const running = new Set<ChildProcess>();

/** Says whether a pass may still start helm. */
export function hasTime({ startBy }: Deadline): boolean {
  return Date.now() < startBy;
}

/** Runs helm without a shell, in a temporary home. `collect` makes the result before the home is removed. */
export function runHelm<R>(
  command: HelmCommand,
  deadline: Deadline,
  collect: (output: string, home: string) => R | Promise<R>,
): Promise<R> {
  return new Promise((resolve, reject) => {
    const giveUp = setTimeout(() => reject(new OutOfTime()), deadline.startBy - Date.now());
    const run = async (): Promise<R> => {
      clearTimeout(giveUp);
      if (Date.now() >= deadline.startBy - 1) throw new OutOfTime();
      const home = await mkdtemp(join(tmpdir(), "lull-helm-"));
      try {
        await writeAll(home, command.files);
        return await collect(await execute(command, home, deadline), home);
      } finally {
        await rm(home, { recursive: true, force: true });
      }
    };
    slots.hold(run).then(resolve, reject);
  });
}

async function writeAll(home: string, files: Files = new Map()): Promise<void> {
  try {
    for (const [path, content] of files) {
      await mkdir(dirname(join(home, path)), { recursive: true });
      await writeFile(join(home, path), content, { mode: 0o600 });
    }
  } catch (error) {
    throw new HelmError(messageOf(error).replaceAll(`${home}/`, ""));
  }
}

async function execute(command: HelmCommand, home: string, { endBy }: Deadline): Promise<string> {
  const ended = start(command, home);
  const { child } = ended;
  let stoppedFor: Error | undefined;
  const stop = (reason: Error): void => {
    stoppedFor ??= reason;
    child.kill("SIGKILL");
  };
  const left = endBy - Date.now();
  const tooSlow = left < HELM_MS ? new OutOfTime() : new OverLimit(`helm did not finish in ${HELM_MS / 1000} s`);
  const timer = setTimeout(stop, Math.min(left, HELM_MS), tooSlow);
  const memoryCheck = setInterval(() => {
    if (mustFreeMemory(child)) stop(new OverLimit(`helm needed more memory than its ${MAX_MEMORY_MIB} MiB`));
  }, 50);
  running.add(child);
  try {
    return (await ended).stdout;
  } catch (error) {
    const { code, stderr = "" } = error as ExecFileException;
    throw stoppedFor ?? failureOf(code, stderr.replaceAll(`${home}/`, ""));
  } finally {
    running.delete(child);
    clearTimeout(timer);
    clearInterval(memoryCheck);
  }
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
  return new HelmError(message.replace(/\s+/g, " ").trim() || "helm ended without a word");
}

/** Gives helm's environment. Proxies, certificates and login programs need the inherited part. No template sees it. */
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
