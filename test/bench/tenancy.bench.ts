import { readFileSync } from "node:fs";
import { packagePath } from "../../cli/paths.ts";
import { Controller } from "../../functions/tenancy/api.ts";
import { Pod } from "../../shared/index.ts";
import { aChart, aController, at, example, statesOf } from "../e2e/tenancy/objects.ts";
import { helmIn } from "../e2e/tenancy/registries.ts";
import type { TestCluster } from "../support/cluster.ts";
import { apiCallsOf, median, pidOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

/* Tenancies of the demo chart, each in a new namespace, against a loop of `helm install`. Neither waits for pods. */

const CHART = packagePath("functions/tenancy/examples/charts/hello");
const LONG_MS = 600_000;
const POD_EVENTS = 15;

const namesOf = (prefix: string, count: number) => Array.from({ length: count }, (_, i) => `${prefix}-${count}-${i}`);

/** Samples the function and its children. Helm's program is in memory once, however many run. */
function watchProcesses(cluster: TestCluster) {
  const seen = { peak: 0, helms: new Set<string>(), stop: () => clearInterval(timer) };
  const read = (path: string) => {
    try {
      return readFileSync(`/proc/${path}`, "utf8");
    } catch {
      return "";
    }
  };
  const mib = (pid: string, field: string) =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(read(`${pid}/status`))?.[1] ?? 0) / 1024;
  const timer = setInterval(() => {
    const pid = String(pidOf(cluster, "tenancy"));
    // Between fork and exec a child still has the function's pages.
    const helms = read(`${pid}/task/${pid}/children`)
      .split(" ")
      .filter((child) => child && read(`${child}/comm`) === "helm\n");
    for (const helm of helms) seen.helms.add(helm);
    const own = helms.reduce((sum, helm) => sum + mib(helm, "RssAnon"), mib(pid, "VmRSS"));
    seen.peak = Math.max(seen.peak, own + Math.max(0, ...helms.map((helm) => mib(helm, "RssFile"))));
  }, 20);
  return seen;
}

async function byLull(cluster: TestCluster, count: number) {
  const names = namesOf("lull", count);
  let applied = 0;
  const done = new AbortController();
  const countApplied = (_: string, root: Controller) => {
    applied = Object.values(statesOf(root)).filter((state) => state === "Applied").length;
  };
  await cluster.watch(Controller, countApplied, { signal: done.signal });
  const ms = await timed(async () => {
    await cluster.apply([aController("bench", Object.fromEntries(names.map((name) => [name, [aChart("hello")]])))]);
    await cluster.until("every release", () => applied === count, LONG_MS);
  });
  done.abort();
  // In place of the catch-up, for the events that the new namespaces cost.
  await cluster.settled(LONG_MS);
  await cluster.sweep("tenancy");
  await cluster.waitFor(Controller, at("bench"), undefined, "Ready", LONG_MS);
  await cluster.settled(LONG_MS);
  return { ms, namespace: names[0] };
}

async function podEvents(cluster: TestCluster, namespace: string) {
  const [pod] = await cluster.list(Pod, { namespace });
  const attributes = {
    type: "dev.knative.apiserver.ref.update",
    apiversion: "v1",
    kind: "Pod",
    namespace,
    name: pod.metadata.name,
  };
  const processes = watchProcesses(cluster);
  const before = await apiCallsOf(cluster, "tenancy");
  const times: number[] = [];
  for (let i = 0; i < POD_EVENTS; i++) {
    await cluster.settled();
    times.push(await timed(() => cluster.event("tenancy", attributes)));
  }
  processes.stop();
  return {
    ms: median(times),
    calls: ((await apiCallsOf(cluster, "tenancy")) - before) / POD_EVENTS,
    helms: processes.helms.size,
  };
}

function measure(count: number) {
  return withCluster({ functions: "tenancy", simulate: true }, async (cluster) => {
    await cluster.apply(example("applier-rbac.yaml"));
    await cluster.namespace();
    const processes = watchProcesses(cluster);
    const { ms, namespace } = await byLull(cluster, count);
    processes.stop();
    const event = await podEvents(cluster, namespace);
    await cluster.settled();
    const helmMs = await timed(async () => {
      for (const name of namesOf("helm", count))
        await helmIn(cluster, cluster.dev.options.dir, "install", name, CHART, "-n", name, "--create-namespace");
    });
    const longest = Math.max(...cluster.passes().map((pass) => Number(pass.ms)));
    return { count, ms, helmMs, longest, event, peak: processes.peak, helms: processes.helms.size };
  });
}

export default async (report: Report) => {
  const runs = [];
  for (const size of [20, 200]) {
    const run = await measure(size);
    const { count, ms, helmMs, longest, event, peak, helms } = run;
    runs.push(run);
    report.figure(`${count} tenancies: until all are Applied`, ms / 1000, "s");
    report.figure(`${count} tenancies: a loop of helm install`, helmMs / 1000, "s");
    report.figure(`${count} tenancies: lull against that loop`, ms / helmMs, "×", { atMost: 1 });
    report.figure(`${count} tenancies: the longest pass`, longest / 1000, "s", { atMost: 25 });
    report.figure(`${count} tenancies: helm processes for each release`, helms / count, "");
    report.figure(`${count} tenancies: peak memory, helm included`, peak, "MiB", { atMost: 512 });
    report.figure(`${count} tenancies: a Pod event`, event.ms, "ms");
    report.figure(`${count} tenancies: API calls for a Pod event`, event.calls, "calls");
    report.figure(`${count} tenancies: helm processes for ${POD_EVENTS} Pod events`, event.helms, "", { atMost: 0 });
  }
  const [few, many] = runs;
  report.figure("time for each tenancy, 200 against 20", many.ms / many.count / (few.ms / few.count), "×", {
    atMost: 1.5,
  });
  report.figure("API calls for a Pod event, 200 against 20", many.event.calls / few.event.calls, "×", { atMost: 1 });
  report.figure("time for a Pod event, 200 against 20", many.event.ms / few.event.ms, "×");
};
