import { type ChildProcess, spawn } from "node:child_process";
import { createWriteStream } from "node:fs";
import { createInterface } from "node:readline";

export interface ChildOptions {
  /** The file that its output is added to. */
  log: string;
  env?: NodeJS.ProcessEnv;
  onLine?(line: string): void;
}

const running = new Set<Child>();
process.on("exit", () => {
  for (const child of running) child.signal("SIGKILL");
});

/** A program in a process group of its own: Ctrl-C reaches only lull, which stops its children in order. */
export class Child {
  /** Resolves once it has ended, for whatever reason. */
  readonly ended: Promise<void>;
  lastLine = "";
  /** Whether it was told to end. */
  stopping = false;
  readonly #process: ChildProcess;

  constructor(command: string, args: string[], { log, env, onLine }: ChildOptions) {
    const child = spawn(command, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    this.#process = child;
    running.add(this);
    const file = createWriteStream(log, { flags: "a" }).on("error", () => {});
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        if (line.trim()) this.lastLine = line;
        file.write(`${line}\n`);
        onLine?.(line);
      });
    }
    child.on("error", (error) => {
      this.lastLine = error.message;
    });
    // Its own children, such as helm, end with it, as they would in a pod.
    child.on("exit", () => this.signal("SIGKILL"));
    this.ended = new Promise((resolve) => {
      child.on("close", () => {
        running.delete(this);
        file.end(resolve);
      });
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get alive(): boolean {
    return running.has(this);
  }

  signal(signal: NodeJS.Signals): void {
    try {
      if (this.pid && this.alive) process.kill(-this.pid, signal);
    } catch {
      // The group is empty already.
    }
  }

  /** Sends SIGTERM, and SIGKILL once the grace is over. */
  async stop(graceMs: number): Promise<void> {
    this.stopping = true;
    if (graceMs > 0) this.#process.kill("SIGTERM");
    const timer = setTimeout(() => this.signal("SIGKILL"), graceMs);
    await this.ended;
    clearTimeout(timer);
  }
}
