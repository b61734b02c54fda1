import { once } from "node:events";
import { connect } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "../../shared/api/settings.ts";
import { LULL_BIN, packagePath } from "../paths.ts";
import { Child } from "./child.ts";
import type { DevContext, DevOptions } from "./cluster.ts";
import { freePort, LOOPBACK } from "./loopback.ts";

export type LogLine = Record<string, unknown>;

/** One process of `lull serve`, in place of a pod. */
export interface Replica {
  child: Child;
  port: number;
  /** Resolves once it takes connections, and rejects if it ends first. */
  ready: Promise<void>;
}

export async function startReplica(
  { options, plane }: DevContext,
  name: string,
  environment: Env,
  onLog: (line: LogLine) => void,
): Promise<Replica> {
  const port = Number(environment.PORT ?? (await freePort()));
  const env = {
    ...options.environment,
    ...devPaths(options),
    PATH: [dirname(plane.programs.helm), options.environment.PATH].join(delimiter),
    K_SINK: undefined,
    ...environment,
    HOST: LOOPBACK,
    PORT: String(port),
  };
  const onLine = (line: string): void =>
    onLog(line.startsWith("{") && line.endsWith("}") ? JSON.parse(line) : { msg: line });
  const [program = "", ...args] = (await options.commandFor?.(name, env)) ?? [
    process.execPath,
    LULL_BIN,
    "serve",
    name,
  ];
  const child = new Child(program, args, {
    log: join(options.dir, "logs", `${name}.log`),
    env,
    onLine,
  });
  return { child, port, ready: awaitPort(child, name, port) };
}

/** The settings that name a path on this machine. */
export function devPaths({ install, environment }: DevOptions): Record<string, string> {
  const settings = install.functions.flatMap((fn) => fn.settings ?? []);
  return Object.fromEntries(
    settings.flatMap(({ name, devPath }) => (devPath ? [[name, environment[name] ?? packagePath(devPath)]] : [])),
  );
}

async function awaitPort(child: Child, name: string, port: number): Promise<void> {
  for (;;) {
    const socket = connect(port, LOOPBACK);
    if (await once(socket, "connect").catch(() => false)) return void socket.destroy();
    if (!child.alive) throw new Error(`${name} did not start: ${child.lastLine}`);
    await sleep(10);
  }
}
