import { setTimeout as sleep } from "node:timers/promises";
import { ConfigMap, Pod, withLabelKeys } from "lull/kinds";
import { Bundle } from "../../functions/bundle-state/api.ts";
import { mapLimit } from "../../shared/util/concurrency.ts";
import type { TestCluster } from "../support/cluster.ts";
import { aBundle, aPod, createAll, times } from "./fixtures.ts";
import { median, memoryOf, pidOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

const NAME = "bundle-state";
/** A whole sweep interval. */
const MINUTES = 10;
/** The longest that Knative kept a pod after its last request, with the manifests' window. */
const IDLE_MS = 24_000;

/** Calls `change` at a steady rate, whatever time each call takes. */
async function steadily(perMinute: number, change: (i: number) => Promise<unknown>) {
  const began = performance.now();
  await mapLimit(times(perMinute * MINUTES), 20, async (i) => {
    await sleep(Math.max(0, began + (i * 60_000) / perMinute - performance.now()));
    await change(i);
  });
  return performance.now() - began;
}

/** 20 Pod changes a second where no bundle is, and the one sweep of the interval. */
async function unrelatedChurn(cluster: TestCluster) {
  const [namespace, elsewhere] = [await cluster.namespace(), await cluster.namespace()];
  const pods = times(100).map((i) => aPod(elsewhere, `other-${i}`));
  await createAll(cluster, [...pods, aPod(namespace, "member", { app: "shop" }), aBundle(namespace, "shop")]);
  await cluster.waitFor(Bundle, { namespace, name: "shop" }, "MembersNotReady");
  await cluster.settled();
  await cluster.dev.serving.get(NAME).scaleToZero();

  let awakeMs = 0;
  cluster.dev.serving.on("wake", () => {
    awakeMs -= performance.now();
  });
  cluster.dev.serving.on("sleep", () => {
    awakeMs += performance.now();
  });
  const churn = steadily(1200, (i) =>
    cluster.patch(Pod, pods[i % 100].metadata, { metadata: { labels: { change: String(i) } } }),
  );
  await cluster.sweep(NAME);
  const ms = await churn;
  await cluster.dev.serving.get(NAME).scaleToZero();
  return (100 * awakeMs) / ms;
}

/** 4,000 changes a minute to the 100 members of ten bundles. */
async function memberChurn(cluster: TestCluster, report: Report) {
  const namespace = await cluster.namespace();
  const pages = times(100).map((i) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { namespace, name: `page-${i}`, labels: { app: `app-${i % 10}` } },
  }));
  await createAll(cluster, [...pages, ...times(10).map((i) => aBundle(namespace, `app-${i}`))]);
  await cluster.settled();
  cluster.dev.broker.removeAllListeners("attempt");

  const resident: number[] = [];
  const sampler = setInterval(() => resident.push(memoryOf(pidOf(cluster, NAME)).resident), 1000);
  const ms = await steadily(4000, (i) =>
    cluster.patch(ConfigMap, pages[i % 100].metadata, { metadata: { labels: { change: String(i) } } }),
  );
  clearInterval(sampler);
  const drainMs = await timed(() => cluster.settled());

  const shown = (await cluster.list(Bundle, { namespace })).flatMap(({ status }) => status?.configMapStatuses ?? []);
  const stale = (await cluster.list(ConfigMap, { namespace, labels: withLabelKeys("app") })).filter(
    ({ metadata }) =>
      shown.find((entry) => entry.metadata.name === metadata.name)?.metadata.labels?.change !== metadata.labels?.change,
  );
  const [early, late] = [median(resident.slice(120, 180)), median(resident.slice(-60))];
  report.figure("member changes a minute, for 10 minutes", (4000 * MINUTES * 60_000) / ms, "");
  report.figure("  members whose last change no status shows, with no sweep", stale.length, "", { atMost: 0 });
  report.figure("  time until the broker is empty", drainMs / 1000, "s", { atMost: 5 });
  report.figure(`  resident memory in the last minute (${Math.round(late)} MiB) against the third`, late / early, "×", {
    atMost: 1.1,
  });
}

export default async (report: Report) => {
  const [awake] = await Promise.all([
    withCluster({ functions: NAME, idleMs: IDLE_MS }, unrelatedChurn),
    withCluster({ functions: NAME }, (cluster) => memberChurn(cluster, report)),
  ]);
  report.figure("time awake, with 20 Pod changes a second in an unrelated namespace", awake, "%", { atMost: 5 });
};
