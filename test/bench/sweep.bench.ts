import { mapLimit } from "../../shared/util/concurrency.ts";
import { aBundle, createAll, times } from "./fixtures.ts";
import { apiCallsOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

const NAME = "bundle-state";

export default (report: Report) =>
  withCluster({ functions: NAME }, async (cluster) => {
    const namespaces = await mapLimit(times(10), 10, () => cluster.namespace());
    const sweep = async () => {
      await cluster.sweep(NAME);
      await cluster.settled(300_000);
    };
    // Only what the sweep hands on is delivered.
    cluster.dev.broker.transit = ({ attributes }) => (attributes.type === "dev.lull.reconcile" ? [0] : []);

    let made = 0;
    const [few, many] = await mapLimit([100, 1000], 1, async (count) => {
      await createAll(
        cluster,
        times(count)
          .slice(made)
          .map((i) => aBundle(namespaces[i % 10], `app-${i}`)),
      );
      made = count;
      await sweep();

      cluster.logs = [];
      const before = await apiCallsOf(cluster, NAME);
      const ms = await timed(sweep);
      const calls = (await apiCallsOf(cluster, NAME)) - before;
      const changes = cluster.passes().reduce((sum, pass) => sum + Number(pass.changes), 0);
      report.figure(
        `a sweep of ${count} settled roots (${cluster.passes().length} passes, ${calls} calls)`,
        ms / 1000,
        "s",
      );
      report.figure("  writes, the Lease aside", changes, "", { atMost: 0 });
      return { ms, calls };
    });
    report.figure("time for ten times the roots", many.ms / few.ms, "×", { atMost: 12 });
    report.figure("calls for ten times the roots", many.calls / few.calls, "×", { atMost: 10.5 });
  });
