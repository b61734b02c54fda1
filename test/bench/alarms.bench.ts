import { keyOf } from "lull/kinds";
import { pingOf } from "../../cli/dev/knative/ping.ts";
import { bundleState } from "../../functions/bundle-state/index.ts";
import { identityOf, SYSTEM_NAMESPACE } from "../../shared/api/install.ts";
import { Settings } from "../../shared/api/settings.ts";
import { ALARM_LABEL, setAlarm } from "../../shared/knative/alarms.ts";
import { PingSource } from "../../shared/knative/kinds.ts";
import { createClient } from "../../shared/server/runtime.ts";
import { mapLimit } from "../../shared/util/concurrency.ts";
import { aBundle, createAll, times } from "./fixtures.ts";
import { costOf, costText, memoryOf, pidOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

/*
 * Each settled bundle is given an alarm that it does not need. All ring at once, and each pass deletes its own. The
 * benchmark rings them itself, since Knative would take over a minute to register 1,000.
 */

const NAME = bundleState.name;
const PATIENCE_MS = 300_000;

export default (report: Report) =>
  withCluster({ functions: NAME }, async (cluster) => {
    const kubeconfig = await cluster.dev.plane.kubeconfigFor(identityOf(NAME), "alarms.kubeconfig");
    const client = { ...createClient({ name: NAME }, new Settings({}), { kubeconfig }), fn: bundleState };
    const pings = await cluster.watch(PingSource, () => {}, { namespace: SYSTEM_NAMESPACE });
    const alarms = () => [...pings.values()].filter(({ metadata }) => metadata.labels?.[ALARM_LABEL] === "root");

    const [few, many] = await mapLimit([100, 1000], 1, async (count) => {
      const namespace = await cluster.namespace();
      const bundles = times(count).map((i) => aBundle(namespace, `app-${i}`));
      await createAll(cluster, bundles);
      await cluster.settled(PATIENCE_MS);
      const inAnHour = new Date(Date.now() + 3_600_000);
      const setMs = await timed(() => mapLimit(bundles, 10, (each) => setAlarm(client, keyOf(each), inAnHour, false)));
      report.figure(`setting ${count} alarms`, setMs / 1000, "s");
      await cluster.until("every alarm", () => alarms().length === count);
      const rung = await costOf(cluster, NAME, async () => {
        for (const alarm of alarms()) cluster.dev.broker.accept(pingOf(alarm));
        await cluster.until("no alarm", () => alarms().length === 0, PATIENCE_MS);
        await cluster.settled(PATIENCE_MS);
      });
      report.figure(`  answering them (${costText(rung)})`, rung.seconds, "s");
      return { ...rung, setMs };
    });
    report.figure("time to set ten times the alarms", many.setMs / few.setMs, "×", { atMost: 12 });
    report.figure("time to answer them", many.seconds / few.seconds, "×", { atMost: 12 });
    report.figure("calls to answer them", many.calls / few.calls, "×", { atMost: 10.5 });
    report.figure("peak memory of the function", memoryOf(pidOf(cluster, NAME)).peak, "MiB", { atMost: 256 });
  });
