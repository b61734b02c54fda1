import { envelope } from "../../cli/dev/knative/broker.ts";
import { Bundle } from "../../functions/bundle-state/api.ts";
import { aBundle, aPod, createAll, times } from "./fixtures.ts";
import { timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

const EVENTS = 1000;

/** The time until the broker has nothing left of a burst of one root's member events. */
function burst(broker: "memory" | "kafka") {
  return withCluster({ functions: "bundle-state", install: { broker } }, async (cluster) => {
    const local = cluster.dev.broker;
    local.filterLagMs = 0;
    const [namespace, name] = [await cluster.namespace(), "shop"];
    const bundle = aBundle(namespace, name);
    await createAll(cluster, [
      ...times(100).map((i) => aPod(namespace, `p-${i}`, bundle.spec.selector.matchLabels)),
      bundle,
    ]);
    await cluster.until("a status", async () => (await cluster.get(Bundle, { namespace, name })).status?.conditions);
    await cluster.settled();
    const about = {
      type: "dev.knative.apiserver.ref.update",
      source: "bench",
      apiversion: "v1",
      kind: "Pod",
      namespace,
    };
    const before = cluster.passes().length;
    const ms = await timed(() => {
      for (const i of times(EVENTS)) local.accept(envelope({ ...about, name: `p-${i % 100}` }, "{}"));
      return cluster.until("the burst to clear", () => local.pending === 0);
    });
    return { ms, text: `${(ms / 1000).toFixed(1)} s and ${cluster.passes().length - before} passes` };
  });
}

export default async (report: Report) => {
  const [memory, kafka] = [await burst("memory"), await burst("kafka")];
  const what = `${EVENTS} events for one root, ${kafka.text} on Kafka against ${memory.text}`;
  report.figure(what, kafka.ms / memory.ms, "×", { atMost: 1.5 });
};
