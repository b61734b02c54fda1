import { isTrue, metadataOf, Node, withLabelKeys } from "lull/kinds";
import { NodeUnit } from "../../functions/sites/unit/api.ts";
import { mapLimit } from "../../shared/util/concurrency.ts";
import { addNodes, aNode, at, aUnit, SITES } from "../e2e/sites/objects.ts";
import type { TestCluster } from "../support/cluster.ts";
import { apiCallsOf, cpuOf, median, memoryOf, pidOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

const [SMALL, LARGE] = [500, 5000];
const MAX_MIB = 150;
const HEARTBEATS = 10;
const BURST = 170;
const PATIENCE_MS = 900_000;

/** About 6 kB, as a real Node is: most of it is the list of images. */
function realisticNode(index: number) {
  const name = `node-${index}`;
  const node = aNode(name, {
    "kubernetes.io/arch": "arm64",
    "kubernetes.io/hostname": name,
    "kubernetes.io/os": "linux",
    "node.kubernetes.io/instance-type": "small",
    "topology.kubernetes.io/region": `region-${index % 7}`,
    "topology.kubernetes.io/zone": `zone-${index % 50}`,
  });
  node.metadata.annotations = { "volumes.kubernetes.io/controller-managed-attach-detach": "true" };
  const images = Array.from({ length: 30 }, (_, i) => ({
    names: [`team/service-${i}@sha256:${String(i).padStart(64, "0")}`, `team/service-${i}:1.${index % 9}.0`],
    sizeBytes: 10_000_000 + i,
  }));
  return { ...node, status: { images, conditions: [{ type: "Ready", status: "True" }] } };
}

/** Grows the cluster to `count` Nodes, and lets a fresh process label them all, echoes included. */
async function labelAll(cluster: TestCluster, from: number, count: number) {
  cluster.dev.broker.transit = () => [];
  await addNodes(
    cluster,
    Array.from({ length: count - from }, (_, i) => realisticNode(from + i)),
  );
  await cluster.settled(PATIENCE_MS);
  cluster.restoreTransit();
  await cluster.kill("sites");
  await apiCallsOf(cluster, "sites");

  const name = `all-${count}`;
  const abort = new AbortController();
  const units = await cluster.watch(NodeUnit, () => {}, { signal: abort.signal });
  const ms = await timed(async () => {
    await cluster.apply([aUnit(name, { selector: { matchLabels: { "kubernetes.io/os": "linux" } } })]);
    const isDone = (unit: NodeUnit) => isTrue(unit, "Ready") && unit.status?.readyRate === `${count}/${count}`;
    await cluster.until(`${count} Nodes`, () => [...units.values()].some(isDone), PATIENCE_MS);
  });
  abort.abort();
  await cluster.settled(PATIENCE_MS);
  const labelled = await cluster.list(metadataOf(Node), { labels: withLabelKeys(name) });
  if (labelled.length !== count) throw new Error(`only ${labelled.length} of ${count} Nodes have the label`);
  const pid = pidOf(cluster, "sites");
  return { name, ms, calls: await apiCallsOf(cluster, "sites"), cpu: cpuOf(pid), mib: memoryOf(pid).peak };
}

function heartbeat(cluster: TestCluster, index: number) {
  const name = `node-${index}`;
  return cluster.event(
    "sites",
    { type: "dev.knative.apiserver.ref.update", apiversion: "v1", kind: "Node", name },
    { name },
  );
}

async function callsFor(cluster: TestCluster, work: () => Promise<unknown>) {
  const before = await apiCallsOf(cluster, "sites");
  await work();
  return (await apiCallsOf(cluster, "sites")) - before;
}

async function reportHeartbeats(cluster: TestCluster, report: Report) {
  const times: number[] = [];
  cluster.logs = [];
  const alone = await callsFor(cluster, async () => {
    for (let i = 0; i < HEARTBEATS; i++) {
      // Past the second for which one round of lists holds back the next.
      await new Promise((resolve) => setTimeout(resolve, 1100));
      times.push(await timed(() => heartbeat(cluster, i)));
    }
  });
  const indexes = Array.from({ length: BURST }, (_, i) => i);
  const together = await callsFor(cluster, () => mapLimit(indexes, 17, (i) => heartbeat(cluster, i)));
  report.figure("a no-change Node event: API calls", alone / HEARTBEATS, "calls", { atMost: 4 });
  report.figure("a no-change Node event: time, median", median(times), "ms");
  report.figure("17 of them at once: API calls for each", together / BURST, "calls", { atMost: 1.5 });
  report.figure("passes that they caused", cluster.passes().length, "passes", { atMost: 0 });
}

export default async function sites(report: Report) {
  await withCluster(SITES, async (cluster) => {
    const small = await labelAll(cluster, 0, SMALL);
    await cluster.delete(NodeUnit, at(small.name));
    await cluster.until(
      "the small unit to go",
      async () => !(await cluster.find(NodeUnit, at(small.name))),
      PATIENCE_MS,
    );
    await cluster.settled(PATIENCE_MS);
    const show = (count: number, { ms, calls, cpu, mib }: typeof small) => {
      report.figure(`label ${count} Nodes: time`, ms / 1000, "s");
      report.figure(`label ${count} Nodes: API calls, with the echo of each patch`, calls, "calls");
      report.figure(`label ${count} Nodes: the function's CPU`, cpu, "s");
      report.figure(`label ${count} Nodes: peak memory`, mib, "MiB", { atMost: MAX_MIB });
    };
    show(SMALL, small);

    const large = await labelAll(cluster, SMALL, LARGE);
    show(LARGE, large);
    report.figure(`time, ${LARGE} Nodes against ${SMALL}`, large.ms / small.ms, "×", { atMost: LARGE / SMALL });
    report.figure(`API calls, ${LARGE} Nodes against ${SMALL}`, large.calls / small.calls, "×", {
      atMost: LARGE / SMALL,
    });
    report.figure(`CPU, ${LARGE} Nodes against ${SMALL}`, large.cpu / small.cpu, "×", { atMost: LARGE / SMALL });
    await reportHeartbeats(cluster, report);
  });
}
