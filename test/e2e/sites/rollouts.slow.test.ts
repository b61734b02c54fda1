import { conditionOf, Deployment, Node, ReplicaSet } from "lull/kinds";
import { afterEach, expect, it, onTestFinished } from "vitest";
import { EDeployment } from "../../../functions/sites/deployment/api.ts";
import { runGuide } from "../../support/guide.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn } from "../commands/use-lull.ts";
import { imageOf } from "../tenancy/fleet.ts";
import { addNodes, aNode, anEDeployment, at, aUnit, clearSites, readyStatus, SITES } from "./objects.ts";
import { running, UNPULLABLE, watchUpgrades } from "./rollouts.ts";

const cluster = useCluster({ ...SITES, simulate: true, admission: true, catchUp: "2s" });
const lull = lullOn(cluster);
const web = at("web", "default");
const change = (spec: object) => cluster.patch(EDeployment, web, { spec });
const images = async () => (await cluster.list(Deployment, { namespace: "default" })).map(imageOf);
afterEach(() => clearSites(cluster));

/** Starts `web` at v1 on the Nodes a, b and c, and gives its upgrades' history. */
async function start(spec: object) {
  const names = ["a", "b", "c"];
  await addNodes(
    cluster,
    names.map((name) => aNode(name, { edge: "yes" })),
  );
  await cluster.apply(names.map((name) => aUnit(name, { nodes: [name] })));
  await cluster.apply([anEDeployment("web", { replicas: 1, ...running("v1"), ...spec })]);
  await cluster.waitFor(EDeployment, web);
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  return watchUpgrades(cluster, watching.signal);
}

it("runs the guide to rolling out to sites", { timeout: 400_000 }, () =>
  runGuide("docs/guides/roll-out-to-sites.md", cluster),
);

it("rolls back a bad image that came with spec.rollout, and restarts no other site", async () => {
  const history = await start({ placement: { nodeUnits: ["c", "a", "b"] } });
  await change({ rollout: { timeoutSeconds: 3, onFailure: "Rollback" }, ...running(UNPULLABLE) });
  const root = await cluster.waitFor(EDeployment, web, undefined, "Stalled");
  expect(conditionOf(root, "Ready").message).toContain("halted at c, which is rolled back: not ready after 3 s");
  await expect.poll(images).toEqual(["v1", "v1", "v1"]);
  expect(await cluster.list(ReplicaSet, { namespace: "default" })).toHaveLength(4);
  expect(await lull.run(["rollout", "status", "edeploy/web"])).toMatchObject({ code: 1, stdout: "" });

  await change({ rollout: { timeoutSeconds: 600 }, ...running("v2") });
  await cluster.waitFor(EDeployment, web);
  const upgrades = [`web-c ${UNPULLABLE}`, "web-c v1", "web-c v2", "web-a v2", "web-b v2"];
  expect(await history()).toEqual({ peak: 1, upgrades });
  expect((await cluster.reconcile("sites", "EDeployment/default/web")).writes).toEqual([]);
});

it("passes over an unready Node in Node mode, is held by a pause, and needs no sweep for either", async () => {
  const onEdge = (image: string) => ({
    template: { spec: { ...running(image).template.spec, nodeSelector: { edge: "yes" } } },
  });
  const history = await start({ rollout: {}, ...onEdge("v1") });
  await cluster.patch(Node, at("a"), { status: readyStatus("Unknown") }, "status");
  await expect.poll(async () => (await cluster.get(EDeployment, web)).status.offlineSites).toEqual(["a"]);

  expect(await lull.text(["rollout", "pause", "edeploy/web"])).toBe("EDeployment/default/web paused\n");
  await change(onEdge("v2"));
  await cluster.waitFor(EDeployment, web, "Progressing");
  await cluster.settled();
  expect(await images()).toEqual(["v1", "v1", "v1"]);
  await lull.text(["rollout", "resume", "edeploy/web"]);
  expect(await lull.text(["rollout", "status", "edeploy/web"])).toContain("Offline: a");

  await cluster.patch(Node, at("a"), { status: readyStatus() }, "status");
  await cluster.waitFor(EDeployment, web);
  expect(await history()).toEqual({ peak: 1, upgrades: ["web-b v2", "web-c v2", "web-a v2"] });
});

it("refuses a malformed spec.rollout", async () => {
  const root = anEDeployment("web", { placement: { nodeUnits: ["a"] }, rollout: { maxUnavailable: "0%" } });
  await expect(cluster.apply([root])).rejects.toThrow("spec.rollout.maxUnavailable: must be a number from 1 up");
});

it("shows a unit's conflicting, missing and unready Nodes in kubectl get and lull explain", async () => {
  await addNodes(cluster, [aNode("clash", { tier: "other" }), { ...aNode("down"), status: readyStatus("False") }]);
  await cluster.apply([aUnit("ill", { nodes: ["clash", "down", "gone"], setNode: { labels: { tier: "shop" } } })]);
  const problems = "conflict: clash; missing: gone; not ready: down";
  await expect.poll(() => cluster.kubectl(["get", "nodeunit", "ill"])).toContain(problems);
  expect(await lull.text(["explain", "nodeunit/ill"])).toContain(problems);
});
