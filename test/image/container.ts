import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Subject } from "./main.ts";

export const subject: Subject = JSON.parse(process.env.LULL_TEST_IMAGE ?? "");

export interface Mount {
  source: string;
  destination: string;
  readOnly?: boolean;
}

export interface ContainerOptions {
  /** These follow the image's entry point. */
  args: string[];
  env?: Record<string, string>;
  mounts?: Mount[];
  readOnlyRoot?: boolean;
  limits?: { mebibytes: number; cpus: number };
}

const runc = (...args: string[]) => execFileSync("runc", ["--root", subject.state, ...args], { encoding: "utf8" });

/** A container of the image under runc, with no capabilities. It shares the network of the test, and nothing else. */
export class Container {
  /** Runs it, passes signals on to its first process, and ends with that one's exit status. */
  readonly command: string[];
  output = "";
  readonly #id: string;

  constructor({ args, env = {}, mounts = [], readOnlyRoot = false, limits }: ContainerOptions) {
    const bundle = mkdtempSync(join(subject.scratch, "lull-"));
    this.#id = basename(bundle);
    this.command = ["runc", "--root", subject.state, "run", "--bundle", bundle, this.#id];

    runc("spec", "--bundle", bundle);
    const spec = JSON.parse(readFileSync(join(bundle, "config.json"), "utf8"));
    const { User, Env, Entrypoint, WorkingDir } = subject.config;
    const [uid, gid] = User.split(":").map(Number);
    spec.root = { path: subject.root, readonly: readOnlyRoot };
    spec.process = {
      user: { uid, gid },
      args: [...Entrypoint, ...args],
      env: [...Env, ...Object.entries(env).map((pair) => pair.join("="))],
      cwd: WorkingDir || "/",
      capabilities: {},
      noNewPrivileges: true,
    };
    for (const { source, destination, readOnly } of mounts)
      spec.mounts.push({ type: "bind", source, destination, options: ["rbind", readOnly ? "ro" : "rw"] });
    spec.linux.namespaces = spec.linux.namespaces.filter(({ type }) => type !== "network");
    if (limits) {
      const bytes = limits.mebibytes * 2 ** 20;
      spec.linux.resources.memory = { limit: bytes, swap: bytes };
      spec.linux.resources.cpu = { period: 100_000, quota: limits.cpus * 100_000 };
    }
    writeFileSync(join(bundle, "config.json"), JSON.stringify(spec));
  }

  /** Resolves with the exit status. */
  async run(): Promise<number> {
    const [program, ...args] = this.command;
    const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        this.output += text;
      });
    }
    return (await once(child, "close"))[0];
  }

  signal(signal: NodeJS.Signals) {
    runc("kill", this.#id, signal);
  }

  /** A file in /proc about its first process. */
  proc(file: string) {
    return readFileSync(`/proc/${JSON.parse(runc("state", this.#id)).pid}/${file}`, "utf8");
  }

  /** The limit of its cgroup, and the most that it has used, in MiB. */
  memory() {
    const { limit, max } = JSON.parse(runc("events", "--stats", this.#id)).data.memory.usage;
    return { limit: limit / 2 ** 20, peak: Math.round(max / 2 ** 20) };
  }
}
