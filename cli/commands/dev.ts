import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command, Option } from "commander";
import { parseDuration, ROOT_SELECTOR } from "../../shared/api/settings.ts";
import { DevCluster } from "../dev/cluster.ts";
import { prepareDemo, runDemo } from "../dev/demo.ts";
import { narrate } from "../dev/narrate.ts";
import { installOptions, SWEEP, scheduleEvery } from "../manifests/options.ts";
import { functionsIn } from "../registry.ts";
import { flagValue } from "./flags.ts";

interface Flags {
  dir?: string;
  demo?: boolean;
  simulate: boolean;
  admission: boolean;
  functions?: string;
  broker: "memory" | "kafka";
  idle: string;
  sweep: string;
}

export function devCommand(): Command {
  return new Command("dev")
    .description("run a real control plane, a stand-in for Knative and the functions, all on loopback")
    .option("--dir <D>", "keep the cluster here, and resume the one that is there (default: a temporary folder)")
    .option("--demo", "apply each function's example, and print commands to try")
    .option("--no-simulate", "run no simulated kubelet or machine provider")
    .option("--no-admission", "run no admission server")
    .option("--functions <a,b>", "run only these functions")
    .addOption(
      new Option("--broker <kind>", "the broker to stand in for").choices(["memory", "kafka"]).default("memory"),
    )
    .option("--idle <time>", "stop a function that has had no request for this long", "20s")
    .option("--sweep <time>", "the time between sweeps", SWEEP.fallback)
    .action(dev);
}

async function dev(flags: Flags): Promise<void> {
  const idleMs = flagValue("--idle", flags.idle, parseDuration);
  flagValue("--sweep", flags.sweep, scheduleEvery);
  const functions = functionsIn(flags.functions);
  // The install needs these too, since RBAC can depend on a setting.
  const known = [ROOT_SELECTOR, ...functions.flatMap(({ settings = [] }) => settings)];
  const given = known.flatMap(({ name }) => (process.env[name] ? [[name, process.env[name]]] : []));
  const settings = { ...Object.fromEntries(given), [SWEEP.name]: flags.sweep };
  const install = installOptions({ functions, admission: flags.admission, broker: flags.broker, settings });
  const dir = flags.dir ? resolve(flags.dir) : mkdtempSync(join(tmpdir(), "lull-"));
  const cluster = new DevCluster({
    dir,
    install,
    idleMs,
    simulate: flags.simulate,
    environment: process.env,
    progress: console.log,
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => cluster.end());

  try {
    await cluster.start(() => (flags.demo ? prepareDemo(cluster) : undefined));
    narrate(cluster);
    for (const { name } of functions) console.log(`${name} ${cluster.serving.get(name).url}`);
    console.log(`ready: export KUBECONFIG=${cluster.plane.kubeconfig}`);
    if (flags.demo) await runDemo(cluster);
    await cluster.ended;
  } catch (error) {
    // An error that a signal caused is not a failure.
    if (cluster.failure || !cluster.signal.aborted) throw cluster.failure ?? error;
  } finally {
    await cluster.stop();
    if (!flags.dir) rmSync(dir, { recursive: true, force: true });
  }
  if (cluster.failure) throw cluster.failure;
}
