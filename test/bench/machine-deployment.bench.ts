import { Deployment, type Kind, metadataOf, type Obj, Pod } from "lull/kinds";
import { Machine, MachineDeployment } from "../../functions/machine-deployment/api.ts";
import { collectionPath } from "../../shared/kube/paths.ts";
import { mapLimit } from "../../shared/util/concurrency.ts";
import { aDeployment, FUNCTION } from "../e2e/machine-deployment/objects.ts";
import type { TestCluster } from "../support/cluster.ts";
import { times } from "./fixtures.ts";
import { apiCallsOf, median, memoryOf, pidOf, withCluster } from "./measure.ts";
import type { Report } from "./report.ts";
import { writesAlone } from "./writes-alone.ts";

/* lull and kube-controller-manager do the same job on the same API server. Nothing makes Machines or Pods ready. */

const LIFTED = ["--kube-api-qps=5000", "--kube-api-burst=5000"];
const REPLICAS = 10;
const [WARM_UPS, SAMPLES] = [8, 13];

interface Side {
  root: Kind<Obj>;
  child: Kind<Obj>;
  build(name: string, replicas: number): object;
  /** Makes a root's children, where no controller does. */
  make?(root: Obj): Promise<void>;
}

const lull: Side = {
  root: MachineDeployment,
  child: Machine,
  build: (name, replicas) => aDeployment(name, { replicas }),
};

const kubernetes: Side = {
  root: Deployment,
  child: Pod,
  build: (name, replicas) => ({
    apiVersion: Deployment.apiVersion,
    kind: Deployment.kind,
    metadata: { name },
    spec: {
      replicas,
      selector: { matchLabels: { pool: name } },
      template: { metadata: { labels: { pool: name } }, spec: { containers: [{ name: "web", image: "nginx:1.27" }] } },
    },
  }),
};

/** Gives a way to create roots in a new namespace, which resolves with the time until a watch has seen all their children. */
async function arena(cluster: TestCluster, side: Side, alone = false) {
  const namespace = await cluster.namespace();
  const path = collectionPath(side.root, namespace);
  let onChild = () => {};
  let serial = 0;
  await cluster.watch(metadataOf(side.child), (change) => change === "add" && onChild(), { namespace });

  return async (roots: number, replicas: number) => {
    let missing = roots * replicas;
    const seen = new Promise<number>((resolve) => {
      onChild = () => --missing === 0 && resolve(performance.now());
    });
    const bodies = Array.from({ length: roots }, () => side.build(`pool-${serial++}`, replicas));
    const began = performance.now();
    const making = await mapLimit(bodies, 10, async (body) => {
      const root = await cluster.dev.plane.admin.call<Obj>({ method: "POST", path, body });
      return [side.make?.(root)];
    });
    await Promise.all(making.flat());
    const ms = (await seen) - began;
    if (alone) {
      await cluster.dev.plane.admin.call({ method: "DELETE", path, body: { propagationPolicy: "Foreground" } });
      await cluster.until(
        "an empty namespace",
        async () => (await cluster.list(side.root, { namespace })).length === 0,
      );
    }
    await cluster.settled(240_000);
    return ms;
  };
}

/** The median time to a first child on each side. With `alone`, the namespace is emptied after each root. */
async function firstChild(cluster: TestCluster, sides: Side[], alone: boolean) {
  const arenas = await mapLimit(sides, 1, (side) => arena(cluster, side, alone));
  const rounds = await mapLimit(times(WARM_UPS + SAMPLES), 1, () => mapLimit(arenas, 1, (create) => create(1, 1)));
  return sides.map((_, side) => median(rounds.slice(WARM_UPS).map((round) => round[side])));
}

/** The calls count until all has fallen quiet, so the echoes of lull's own writes are among them. */
async function fleet(cluster: TestCluster, side: Side, roots: number) {
  const create = await arena(cluster, side);
  await create(1, 1);
  const before = await apiCallsOf(cluster, FUNCTION);
  const seconds = (await create(roots, REPLICAS)) / 1000;
  return { seconds, calls: ((await apiCallsOf(cluster, FUNCTION)) - before) / (roots * REPLICAS) };
}

export default async function run(report: Report) {
  const ours = await withCluster({ functions: FUNCTION, controllerManagerArgs: LIFTED }, async (cluster) => {
    const few = await fleet(cluster, lull, 10);
    const many = await fleet(cluster, lull, 100);
    report.figure("API calls per Machine, 10 MachineDeployments of 10", few.calls, "");
    report.figure("API calls per Machine, 100 MachineDeployments of 10", many.calls, "");
    report.figure("calls per Machine, 100 against 10", many.calls / few.calls, "×", { atMost: 1.2 });
    report.figure("peak memory of the function", memoryOf(pidOf(cluster, FUNCTION)).peak, "MiB", { atMost: 256 });
    report.figure("100 MachineDeployments of 10, to the last Machine", many.seconds, "s");

    const { seconds } = await fleet(cluster, kubernetes, 100);
    report.figure("100 Deployments of 10, kube-controller-manager's rate limit lifted", seconds, "s");
    report.figure("lull's time against that", many.seconds / seconds, "×", { atMost: 1.5 });

    // Last, so that both sides are warm.
    for (const alone of [true, false]) {
      const [machine, pod] = await firstChild(cluster, [lull, kubernetes], alone);
      const where = alone ? "alone in its namespace" : `beside ${WARM_UPS} to ${WARM_UPS + SAMPLES - 1} others`;
      report.figure(
        `first Machine, ${where}: ${Math.round(machine)} ms against a first Pod's ${Math.round(pod)}`,
        machine / pod,
        "×",
        { atMost: 3 },
      );
    }

    // From here on the function hears nothing.
    cluster.dev.broker.transit = () => [];
    const bare = { ...lull, make: await writesAlone(cluster) };
    await fleet(cluster, bare, 10);
    const least = (await fleet(cluster, bare, 100)).seconds;
    report.figure(
      `100 × 10, the calls of lull's first two rounds alone: ${least.toFixed(1)} s against the lifted peer`,
      least / seconds,
      "×",
    );
    const [machine, pod] = await firstChild(cluster, [bare, kubernetes], true);
    report.figure(
      `first Machine, the same: ${Math.round(machine)} ms against a first Pod's ${Math.round(pod)}`,
      machine / pod,
      "×",
    );
    return many.seconds;
  });

  await withCluster({ functions: FUNCTION, controllerManagerArgs: [] }, async (cluster) => {
    const { seconds } = await fleet(cluster, kubernetes, 100);
    report.figure("100 Deployments of 10, stock kube-controller-manager", seconds, "s");
    report.figure("lull's speed against that", seconds / ours, "×", { atLeast: 5 });
  });
}
