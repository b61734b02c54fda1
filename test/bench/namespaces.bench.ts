import { mapLimit } from "../../shared/util/concurrency.ts";
import { aBundle, createAll, times } from "./fixtures.ts";
import { memoryOf, pidOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

const NAME = "bundle-state";

/** Sweeps a cluster that has one settled bundle in each of its namespaces. */
export default (report: Report) =>
  withCluster({ functions: NAME }, async (cluster) => {
    const sweep = async () => {
      await cluster.sweep(NAME);
      await cluster.settled(900_000);
    };
    // Only what the sweep hands on is delivered.
    cluster.dev.broker.transit = ({ attributes }) => (attributes.type === "dev.lull.reconcile" ? [0] : []);

    let made = 0;
    const [few, many] = await mapLimit([500, 5000], 1, async (count) => {
      const names = times(count).map((i) => `team-${String(i).padStart(15, "0")}`);
      const added = names.slice(made);
      await createAll(
        cluster,
        added.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
      );
      await createAll(
        cluster,
        added.map((name) => aBundle(name, "app")),
      );
      made = count;
      await sweep();

      cluster.logs = [];
      const each = (await timed(sweep)) / count;
      report.figure(`a sweep of ${count} namespaces (${cluster.passes().length} passes), for each root`, each, "ms");
      report.figure("  peak memory", memoryOf(pidOf(cluster, NAME)).peak, "MiB", { atMost: 0.7 * 256 });
      return each;
    });
    report.figure("time for each root, with ten times the namespaces", many / few, "×", { atMost: 1.3 });
  });
