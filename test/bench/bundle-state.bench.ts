import { ConfigMap } from "lull/kinds";
import { Bundle } from "../../functions/bundle-state/api.ts";
import { mapLimit } from "../../shared/util/concurrency.ts";
import type { TestCluster } from "../support/cluster.ts";
import { aBundle, aPod, createAll, times } from "./fixtures.ts";
import { median, memoryOf, pidOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

const NAME = "bundle-state";

async function burst(cluster: TestCluster, report: Report) {
  const namespace = await cluster.namespace();
  const page = (i: number) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { namespace, name: `page-${i}`, labels: { app: "shop" } },
  });
  await createAll(cluster, [...times(100).map(page), aBundle(namespace, "shop")]);
  await cluster.waitFor(Bundle, { namespace, name: "shop" });
  await cluster.settled();
  cluster.logs = [];

  const ms = await timed(async () => {
    await mapLimit(times(1000), 10, (i) =>
      cluster.patch(ConfigMap, page(i % 100).metadata, { metadata: { labels: { change: String(i) } } }),
    );
    await cluster.settled();
  });
  report.figure(
    `passes for 1,000 member changes, made and settled in ${(ms / 1000).toFixed(1)} s`,
    cluster.passes().length,
    "passes",
    { atMost: 60 },
  );
}

async function memory(cluster: TestCluster, report: Report) {
  const [namespace, elsewhere] = [await cluster.namespace(), await cluster.namespace()];
  await createAll(cluster, [
    ...times(100).map((i) => aPod(namespace, `member-${i}`, { app: "shop" })),
    aBundle(namespace, "shop"),
  ]);
  await cluster.waitFor(Bundle, { namespace, name: "shop" }, "MembersNotReady");
  const afterOnePass = async () => {
    await cluster.settled();
    const samples = await mapLimit(times(5), 1, async () => {
      await cluster.dev.serving.get(NAME).scaleToZero();
      await cluster.reconcile(NAME, `${Bundle.kind}/${namespace}/shop`);
      return memoryOf(pidOf(cluster, NAME)).resident;
    });
    return median(samples);
  };

  const alone = await afterOnePass();
  report.figure("resident memory after a pass over 100 Pods", alone, "MiB", { atMost: 110 });
  await createAll(
    cluster,
    times(10_000).map((i) => aPod(elsewhere, `other-${i}`)),
  );
  // Two equal runs differ by a percent or two.
  report.figure("the same with 10,000 unrelated Pods, as a ratio", (await afterOnePass()) / alone, "×", {
    atMost: 1.03,
  });
}

export default (report: Report) =>
  withCluster({ functions: NAME }, async (cluster) => {
    await burst(cluster, report);
    await memory(cluster, report);
  });
