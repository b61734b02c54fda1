import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command, Option } from "commander";
import type { FunctionDef } from "../../shared/api/define.ts";
import { parseDuration, ROOT_SELECTOR } from "../../shared/api/settings.ts";
import { messageOf } from "../../shared/util/errors.ts";
import { plain } from "../../shared/util/terminal.ts";
import { DevCluster } from "../dev/cluster.ts";
import { prepareDemo, runDemo } from "../dev/demo.ts";
import { narrate } from "../dev/narrate.ts";
import { type InstallOptions, installOptions, SWEEP, scheduleEvery } from "../manifests/options.ts";
import type { ProjectBuild } from "../project/build.ts";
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

export function devCommand(project?: ProjectBuild): Command {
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
    .action((flags: Flags) => dev(flags, project));
}

function installFor(functions: FunctionDef[], flags: Flags): InstallOptions {
  // The install needs these too, since RBAC can depend on a setting.
  const known = [ROOT_SELECTOR, ...functions.flatMap(({ settings = [] }) => settings)];
  const given = known.flatMap(({ name }) => (process.env[name] ? [[name, process.env[name]]] : []));
  const settings = { ...Object.fromEntries(given), [SWEEP.name]: flags.sweep };
  return installOptions({ functions, admission: flags.admission, broker: flags.broker, settings });
}

/** Installs a project again after each change to its source. */
function followChanges(project: ProjectBuild, cluster: DevCluster, flags: Flags): Promise<void> {
  const { signal } = cluster;
  return project.watch({
    signal,
    async onBuilt(functions) {
      await cluster.reinstall(installFor(functionsIn(flags.functions, functions), flags));
      console.log("rebuilt: the new code is running");
    },
    onError(error) {
      if (!signal.aborted) console.log(plain(`not rebuilt: ${messageOf(error)}`));
    },
  });
}

async function dev(flags: Flags, project: ProjectBuild | undefined): Promise<void> {
  const idleMs = flagValue("--idle", flags.idle, parseDuration);
  flagValue("--sweep", flags.sweep, scheduleEvery);
  const functions = functionsIn(flags.functions);
  const install = installFor(functions, flags);
  await project?.writeServers();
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
    if (project) await followChanges(project, cluster, flags);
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
