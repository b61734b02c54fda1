import { isTrue, type Kind, type Obj } from "lull/kinds";
import { EDeployment } from "../../functions/sites/deployment/api.ts";
import { NodeGroup } from "../../functions/sites/group/api.ts";
import { NodeUnit } from "../../functions/sites/unit/api.ts";
import { addNodes, aGroup, aNode, anEDeployment, at, hostsFiles, SITES } from "../e2e/sites/objects.ts";
import type { TestCluster } from "../support/cluster.ts";
import { times } from "./fixtures.ts";
import { apiCallsOf, cpuOf, memoryOf, pidOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

/* A NodeGroup makes a unit for each Node. Then an EDeployment gives each unit a Deployment, with no replicas. */

const [SMALL, LARGE] = [100, 1000];
const PATIENCE_MS = 600_000;

/** Applies an object to a fresh process, and counts until `count` objects of `kind` are Ready and all echoes are over. */
async function costOf<T extends Obj>(cluster: TestCluster, object: object, kind: Kind<T>, count: number) {
  await cluster.kill("sites");
  await apiCallsOf(cluster, "sites");
  const { plane } = cluster.dev;
  const serverCpu = () => cpuOf(plane.pidOf("kube-apiserver")) + cpuOf(plane.pidOf("etcd"));
  const before = serverCpu();
  const abort = new AbortController();
  const seen = await cluster.watch(kind, () => {}, { signal: abort.signal });
  const ms = await timed(async () => {
    await cluster.apply([object], "default");
    const isDone = () => [...seen.values()].filter((each) => isTrue(each, "Ready")).length === count;
    await cluster.until(`${count} of ${kind.kind} to be Ready`, isDone, PATIENCE_MS);
  });
  abort.abort();
  await cluster.settled(PATIENCE_MS);
  const pid = pidOf(cluster, "sites");
  const calls = await apiCallsOf(cluster, "sites");
  return { ms, calls, cpu: cpuOf(pid), server: serverCpu() - before, mib: memoryOf(pid).peak };
}

function show(report: Report, what: string, { ms, calls, cpu, server, mib }: Awaited<ReturnType<typeof costOf>>) {
  report.figure(`${what}: until Ready`, ms / 1000, "s");
  report.figure(`${what}: API calls, with echoes`, calls, "calls");
  report.figure(`${what}: the function's CPU`, cpu, "s");
  report.figure(`${what}: the API server's and etcd's CPU`, server, "s");
  report.figure(`${what}: peak memory`, mib, "MiB", { atMost: 256 });
}

function measure(count: number, report: Report) {
  return withCluster(SITES, async (cluster) => {
    await addNodes(
      cluster,
      times(count).map((i) => aNode(`node-${i}`, { shop: `shop-${i}` })),
    );
    await cluster.settled(PATIENCE_MS);
    const group = await costOf(cluster, aGroup("shops", { autoFindNodeKeys: ["shop"] }), NodeUnit, count);
    show(report, `a NodeGroup of ${count} units`, group);
    await cluster.waitFor(NodeGroup, at("shops"));
    const { size } = await hostsFiles(cluster);
    if (size !== count) throw new Error(`only ${size} of ${count} units have a hosts file`);
    const till = anEDeployment("till", { replicas: 0, placement: { nodeGroups: ["shops"] } });
    const deployment = await costOf(cluster, till, EDeployment, 1);
    show(report, `an EDeployment of ${count} targets`, deployment);
    const targets = (await cluster.get(EDeployment, at("till", "default"))).status?.targets?.length;
    if (targets !== count) throw new Error(`only ${targets} of ${count} units have a Deployment`);
    return { "a NodeGroup's units": group, "an EDeployment's targets": deployment };
  });
}

export default async function manySites(report: Report) {
  const [few, many] = [await measure(SMALL, report), await measure(LARGE, report)];
  for (const what of Object.keys(few) as (keyof typeof few)[]) {
    const [small, large] = [few[what], many[what]];
    const limit = { atMost: LARGE / SMALL };
    report.figure(`${what}, ${LARGE} against ${SMALL}: time`, large.ms / small.ms, "×", limit);
    report.figure(`${what}, ${LARGE} against ${SMALL}: API calls`, large.calls / small.calls, "×", limit);
    report.figure(`${what}, ${LARGE} against ${SMALL}: CPU`, large.cpu / small.cpu, "×", limit);
  }
}
