import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { ProjectBuild } from "../cli/project/build.ts";
import { projectAround } from "../cli/project/project.ts";
import { type ClusterOptions, TestCluster } from "./cluster.ts";
import type { Cluster } from "./handles.ts";

/** The first start on a machine installs the control plane's programs. */
const START_MS = 900_000;
const STOP_MS = 120_000;
const SHOWN_LINES = 20;

/** How a test's cluster differs from that of `lull dev`. */
export interface UseClusterOptions {
  /** The functions' settings, by name. */
  settings?: Record<string, string>;
  /** False runs no admission server. */
  admission?: boolean;
  /** False runs no simulated kubelet, so that no Pod becomes ready. */
  simulate?: boolean;
}

/**
 * Runs the test file's project on a real control plane, each function under its own RBAC. Await it at the top of a file
 * or of a `describe`, whose tests then share the cluster.
 */
export async function useCluster(options: UseClusterOptions = {}): Promise<Cluster> {
  return withHooks(new TestCluster(await forProject({ admission: true, simulate: true, ...options })));
}

/** Bundles the project of the running test file, and gives the options of a cluster for it. */
export async function forProject(options: Omit<ClusterOptions, "functions">): Promise<ClusterOptions> {
  const project = projectAround(expect.getState().testPath ?? join(process.cwd(), "test"));
  // This process has imported the runtime under lull's own names, so the functions get those too.
  const build = new ProjectBuild(project, undefined, join(project.dir, ".lull", "dist"));
  await build.load();
  await build.writeServers();
  const paths = build.functions
    .flatMap(({ settings = [] }) => settings)
    .flatMap(({ name, devPath }) => (devPath ? [[name, join(project.dir, devPath)]] : []));
  const settings = { ...Object.fromEntries(paths), ...options.settings };
  const known = new Set(build.functions.flatMap((fn) => fn.settings ?? []).map(({ name }) => name));
  return {
    ...options,
    functions: build.functions,
    settings,
    // RBAC can depend on a setting.
    install: {
      ...options.install,
      settings: Object.fromEntries<string>(Object.entries<string>(settings).filter(([name]) => known.has(name))),
    },
    commandFor: async (name) => [process.execPath, join(build.dist, "lull.cjs"), "serve", name],
  };
}

/** Starts a cluster before the tests of a file or a `describe`, and stops it after them. Injected faults end with each test. */
export function withHooks<C extends TestCluster>(cluster: C): C {
  beforeAll(async () => {
    await cluster.start();
  }, START_MS);
  afterEach(({ task }) => {
    const lastLines = cluster.logs.slice(-SHOWN_LINES).map((line) => JSON.stringify(line));
    if (task.result?.state === "fail") console.error(lastLines.join("\n"));
    if (cluster.dev.failure) console.error(cluster.dev.failure);
    cluster.proxy.reset();
    cluster.restoreTransit();
    cluster.attempts = [];
    cluster.logs = [];
  });
  afterAll(() => cluster.stop(), STOP_MS);
  return cluster;
}
