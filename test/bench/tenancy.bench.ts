import { Pod } from "lull/kinds";
import { packagePath } from "../../cli/paths.ts";
import { Controller } from "../../functions/tenancy/api.ts";
import {
  aChart,
  aChartMap,
  aController,
  aPage,
  at,
  example,
  fromConfigMap,
  install,
  statesOf,
} from "../e2e/tenancy/objects.ts";
import { helmIn } from "../e2e/tenancy/registries.ts";
import type { TestCluster } from "../support/cluster.ts";
import { apiCallsOf, cpuOf, median, pidOf, timed, withCluster } from "./measure.ts";
import { watchProcesses } from "./processes.ts";
import type { Report } from "./report.ts";

/* Tenancies of the demo chart, each in a new namespace, against a loop of `helm install`. Neither waits for pods. */

const CHART = packagePath("functions/tenancy/examples/charts/hello");
const LONG_MS = 600_000;
const POD_EVENTS = 15;
const [SMALL, LARGE] = [50, 500];
/** Each `helm install` takes as long as the last, so a short loop gives its rate. */
const HELM_INSTALLS = 20;

const namesOf = (prefix: string, count: number) => Array.from({ length: count }, (_, i) => `${prefix}-${count}-${i}`);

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
  const spent = { calls: await apiCallsOf(cluster, "tenancy"), cpu: cpuOf(pidOf(cluster, "tenancy")) };
  // In place of the catch-up, for the events that the new namespaces cost.
  await cluster.settled(LONG_MS);
  await cluster.sweep("tenancy");
  await cluster.waitFor(Controller, at("bench"), undefined, "Ready", LONG_MS);
  await cluster.settled(LONG_MS);
  return { ms, ...spent, namespace: names[0] };
}

async function podEvents(cluster: TestCluster, namespace: string) {
  const [pod] = await cluster.list(Pod, { namespace });
  const attributes = {
    type: "dev.knative.apiserver.ref.update",
    apiversion: "v1",
    kind: "Pod",
    namespace,
    name: pod?.metadata.name ?? "unrelated",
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
    const { ms, calls, cpu, namespace } = await byLull(cluster, count);
    processes.stop();
    const event = await podEvents(cluster, namespace);
    await cluster.settled();
    const loopMs = await timed(async () => {
      for (const name of namesOf("helm", HELM_INSTALLS))
        await helmIn(cluster, cluster.dev.options.dir, "install", name, CHART, "-n", name, "--create-namespace");
    });
    const helmMs = (loopMs / HELM_INSTALLS) * count;
    const longest = Math.max(...cluster.passes().map((pass) => Number(pass.ms)));
    return { count, ms, calls, cpu, helmMs, longest, event, peak: processes.peak, helms: processes.helms.size };
  });
}

/** Gives the API calls for a Pod event beside a release of each of these numbers of ConfigMaps. */
function callsBesideReleases(sizes: number[]) {
  return withCluster({ functions: "tenancy" }, async (cluster) => {
    await cluster.apply(example("applier-rbac.yaml"));
    const calls: number[] = [];
    for (const size of sizes) {
      const name = await cluster.namespace(`pages-${size}`);
      await cluster.apply([
        aChartMap(
          name,
          namesOf("page", size).map((each) => aPage(each)),
        ),
      ]);
      await install(cluster, aController(name, { [name]: [fromConfigMap(name)] }));
      await cluster.settled();
      calls.push((await podEvents(cluster, name)).calls);
    }
    return calls;
  });
}

export default async (report: Report) => {
  const [ofFew, ofMany] = await callsBesideReleases([3, 300]);
  report.figure("a release of 3 objects: API calls for a Pod event", ofFew, "calls");
  report.figure("a release of 300 objects: API calls for a Pod event", ofMany, "calls", { atMost: ofFew });

  const runs = [];
  for (const size of [SMALL, LARGE]) {
    const run = await measure(size);
    const { count, ms, helmMs, longest, event, peak, helms } = run;
    runs.push(run);
    report.figure(`${count} tenancies: until all are Applied`, ms / 1000, "s");
    report.figure(`${count} tenancies: a loop of helm install, at the rate of ${HELM_INSTALLS}`, helmMs / 1000, "s");
    report.figure(`${count} tenancies: lull against that loop`, ms / helmMs, "×", { atMost: 1 });
    report.figure(`${count} tenancies: the longest pass`, longest / 1000, "s", { atMost: 25 });
    report.figure(`${count} tenancies: helm processes for each release`, helms / count, "");
    report.figure(`${count} tenancies: peak memory, helm included`, peak, "MiB", { atMost: 512 });
    report.figure(`${count} tenancies: a Pod event`, event.ms, "ms");
    report.figure(`${count} tenancies: API calls for a Pod event`, event.calls, "calls");
    report.figure(`${count} tenancies: helm processes for ${POD_EVENTS} Pod events`, event.helms, "", { atMost: 0 });
  }
  const [few, many] = runs;
  const sizes = `${LARGE} against ${SMALL}`;
  const limit = { atMost: LARGE / SMALL };
  report.figure(`until all are Applied, ${sizes}: time`, many.ms / few.ms, "×", limit);
  report.figure(`until all are Applied, ${sizes}: API calls`, many.calls / few.calls, "×", limit);
  report.figure(`until all are Applied, ${sizes}: the function's CPU`, many.cpu / few.cpu, "×", limit);
  report.figure(`API calls for a Pod event, ${sizes}`, many.event.calls / few.event.calls, "×", { atMost: 1 });
  report.figure(`time for a Pod event, ${sizes}`, many.event.ms / few.event.ms, "×");
};
