import { metadataOf } from "lull/kinds";
import { Machine, MachineDeployment } from "../../functions/machine-deployment/api.ts";
import { mapLimit } from "../../shared/util/concurrency.ts";
import { aDeployment, FUNCTION } from "../e2e/machine-deployment/objects.ts";
import type { TestCluster } from "../support/cluster.ts";
import { times } from "./fixtures.ts";
import { type Cost, costOf, costText, median, memoryOf, pidOf, timed, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";

/* One MachineDeployment grows from nothing, rests, and shrinks to nothing. Nothing makes its Machines ready. */

const PATIENCE_MS = 600_000;

async function lifeOf(cluster: TestCluster, replicas: number) {
  const at = { namespace: await cluster.namespace(), name: "pool" };
  const machines = await cluster.watch(metadataOf(Machine), () => {}, at);
  const scale = async (count: number) => {
    const cost = await costOf(cluster, FUNCTION, async () => {
      await cluster.apply([aDeployment(at.name, { replicas: count })], at.namespace);
      await cluster.until(`${count} Machines`, () => machines.size === count, PATIENCE_MS);
    });
    await cluster.settled(PATIENCE_MS);
    return cost;
  };
  const pass = () => timed(() => cluster.reconcile(FUNCTION, `${MachineDeployment.kind}/${at.namespace}/${at.name}`));

  const up = await scale(replicas);
  const passMs = median(await mapLimit(times(5), 1, pass));
  return { replicas, up, passMs, down: await scale(0) };
}

export default (report: Report) =>
  withCluster({ functions: FUNCTION }, async (cluster) => {
    const show = (what: string, cost: Cost) => report.figure(`${what} (${costText(cost)})`, cost.seconds, "s");
    await lifeOf(cluster, 20);
    const [few, many] = await mapLimit([200, 2000], 1, async (replicas) => {
      const life = await lifeOf(cluster, replicas);
      show(`0 to ${replicas} Machines`, life.up);
      report.figure("  a pass at rest", life.passMs, "ms");
      show("  back to 0", life.down);
      return life;
    });
    report.figure("time to create ten times the Machines", many.up.seconds / few.up.seconds, "×", { atMost: 12 });
    report.figure("time to delete them", many.down.seconds / few.down.seconds, "×", { atMost: 12 });
    report.figure("time of a pass at rest", many.passMs / few.passMs, "×", { atMost: 12 });
    report.figure("peak memory of the function", memoryOf(pidOf(cluster, FUNCTION)).peak, "MiB", { atMost: 256 });
  });
