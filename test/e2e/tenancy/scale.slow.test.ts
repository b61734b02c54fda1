import { Namespace, Pod, withLabelKeys } from "lull/kinds";
import { expect, it } from "vitest";
import { Controller } from "../../../functions/tenancy/api.ts";
import { PingSource } from "../../../shared/knative/kinds.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { useInvariants } from "./invariants.ts";
import {
  aChart,
  aChartMap,
  aController,
  aPage,
  at,
  entryOf,
  example,
  fromConfigMap,
  HOME,
  helmCalls,
  install,
  recordsOf,
  statesOf,
} from "./objects.ts";

const cluster = useCluster({ functions: "tenancy", simulate: true, admission: true, catchUp: "2s" });
useInvariants(cluster);

it("runs the demo with rights in its own namespaces only", async () => {
  await cluster.apply(example("demo.yaml"));
  const root = await cluster.waitFor(Controller, at("hello", "hello-team"));
  expect(entryOf(root, "hello-live").podStatus).toHaveLength(2);

  await cluster.delete(Controller, root.metadata);
  await expect.poll(() => cluster.find(Controller, root.metadata)).toBeUndefined();
  await expect.poll(() => cluster.list(Pod, { namespace: "hello-live" })).toEqual([]);
});

it("admission refuses what a pass would call Invalid", async () => {
  const controller = aController("bad", { "kube-system": [aChart("../x")] }, {}, "default");
  await expect(cluster.apply([controller])).rejects.toThrow(
    /tenancies\[0\].namespace: "kube-system" is protected.*charts\[0\].chartName/s,
  );
});

it("200 tenancies outlast a kill, and a pod event then reads one of them", { timeout: 600_000 }, async () => {
  const names = Array.from({ length: 200 }, (_, i) => `t-${String(i).padStart(3, "0")}`);
  const controller = (replicas: string) =>
    aController("many", {
      ...Object.fromEntries(names.map((name) => [name, [fromConfigMap("page")]])),
      "t-199": [aChart("hello", { replicas })],
    });
  await cluster.apply([...example("applier-rbac.yaml"), aChartMap("page", [aPage("page")])]);
  const midway = cluster.proxy.stall((call) => call.namespace === "t-100" && call.isWrite, "after");
  await cluster.apply([controller("1")]);
  await midway.reached;
  await cluster.kill("tenancy");
  midway.release();

  const root = await cluster.waitFor(Controller, at("many"), undefined, "Ready", 400_000);
  expect(Object.values(statesOf(root))).toEqual(Array(200).fill("Applied"));
  expect(new Set(root.status.updatedTenancies.map(({ chartMessages }) => chartMessages[0].revision))).toEqual(
    new Set([1]),
  );
  expect(await recordsOf(cluster, root)).toHaveLength(200);
  expect((await cluster.get(Namespace, { name: "t-000" })).metadata.annotations["lull.dev/created-by"]).toBe(
    root.metadata.uid,
  );

  await cluster.until(
    "the catch-up",
    async () => (await cluster.list(PingSource, { labels: withLabelKeys("lull.dev/alarm") })).length === 0,
    200_000,
  );
  await cluster.settled(200_000);
  cluster.proxy.reset();
  const [{ podName }] = entryOf(root, "t-199").podStatus;
  await cluster.patch(Pod, at(podName, "t-199"), { metadata: { labels: { touched: "yes" } } });
  await cluster.until("a pass", () => cluster.proxy.calls.some(({ resource }) => resource === "pods"));
  await cluster.settled();
  expect(new Set(cluster.proxy.calls.flatMap(({ namespace }) => namespace ?? []))).toEqual(
    new Set(["lull-system", HOME, "t-199"]),
  );
  expect(helmCalls(cluster)).toEqual([]);

  // An edit that no pass hears of gives a dry run 199 charts to render, which is more than it has time for.
  cluster.dev.broker.transit = () => [];
  await cluster.apply([aChartMap("page", [aPage("page", { edited: "yes" })])]);
  const dryRun = async (from = "") =>
    (await cluster.reconcile("tenancy", `Controller/${HOME}/many?dryRun=true&from=${from}`)).plan;
  const { releases, next = "t-200/" } = await dryRun();
  expect(releases.map(({ namespace }) => namespace)).toEqual(names.filter((name) => name < next.split("/")[0]));
  expect(await dryRun("t-198/page")).toMatchObject({
    releases: [{ objects: [{ action: "update" }] }, { namespace: "t-199" }],
  });
  await cluster.apply([aChartMap("page", [aPage("page")])]);
  cluster.restoreTransit();

  const crowded = await install(cluster, controller("300"), undefined, 200_000);
  expect(entryOf(crowded, "t-199")).toMatchObject({
    truncated: true,
    replicationControllerStatus: [{ ready: "300/300" }],
  });
  expect(JSON.stringify(crowded.status).length).toBeLessThan(512 * 1024);
});
