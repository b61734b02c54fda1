import { conditionOf, type Kind, Node } from "lull/kinds";
import { expect, it } from "vitest";
import { EDeployment } from "../../../functions/sites/deployment/api.ts";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { hasUpstream, upstreamObjects } from "../../support/data.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { addNodes, aGroup, aNode, anEDeployment, at, aUnit, deleteRoot, hostsFiles, SITES } from "./objects.ts";

/* An install with admission, and with each of sites' own settings changed. */
const cluster = useCluster({
  ...SITES,
  admission: true,
  install: { nodeEvents: false, settings: { LULL_SITES_HOSTS_NAMESPACE: "kube-system" } },
});

const V1ALPHA1 = "site.superedge.io/v1alpha1";
const older = (kind: Kind<unknown>): Kind => ({ ...kind, apiVersion: V1ALPHA1, type: undefined });
const labelsOf = async (name: string) => (await cluster.get(Node, at(name))).metadata.labels;

it("a v1alpha1 unit reads as v1alpha2, works, and keeps the taints that do nothing", async () => {
  await addNodes(cluster, [aNode("one")]);
  const taints = [{ key: "idle", effect: "NoSchedule" }];
  await cluster.apply([
    { ...aUnit("old"), apiVersion: V1ALPHA1, spec: { nodes: ["one"], setnode: { labels: { a: "b" } }, taints } },
  ]);

  expect((await cluster.waitFor(NodeUnit, at("old"))).spec).toMatchObject({ setNode: { labels: { a: "b" } } });
  expect(await cluster.get(Node, at("one"))).toMatchObject({ metadata: { labels: { a: "b" } } });
  expect((await cluster.get(Node, at("one"))).spec?.taints).toBeUndefined();
  expect(await cluster.get(older(NodeUnit), at("old"))).toMatchObject({
    spec: { taints },
    status: { readyrate: "1/1", readynodes: ["one"] },
  });
});

it.skipIf(!hasUpstream)("SuperEdge's own examples apply unchanged", async () => {
  await cluster.apply(
    ["nodeunit-demo.v1alpha1", "nodeunit-test"].flatMap((name) => upstreamObjects(`sites/examples/${name}.yaml`)),
  );
  expect((await cluster.waitFor(NodeUnit, at("nodeunit-demo"))).spec?.setNode).toEqual({
    labels: { nodeunit: "demo" },
  });
  await cluster.waitFor(NodeUnit, at("test"));
});

it("an L4 unit survives a write as v1alpha1, and is unsupported, Ready and deletable", async () => {
  const spec = { autonomyLevel: "L4", unitClusterInfo: { storageType: "sqlite" } };
  await cluster.apply([aUnit("autonomous", spec)]);
  await cluster.patch(older(NodeUnit), at("autonomous"), { spec: { type: "cloud" } });
  const unit = await cluster.waitFor(NodeUnit, at("autonomous"));

  expect(unit.spec).toEqual({ ...spec, type: "cloud", unschedulable: false });
  expect(Object.keys(unit.metadata.annotations)).toEqual(["lull.dev/identity"]);
  expect(conditionOf(unit, "Supported")).toMatchObject({ status: "False", reason: "AutonomyLevel" });
  await deleteRoot(cluster, NodeUnit, "autonomous");
});

it("a v1alpha1 group has its members", async () => {
  await cluster.apply([
    aUnit("member"),
    { ...aGroup("elders"), apiVersion: V1ALPHA1, spec: { nodeunits: ["member"] } },
  ]);
  await cluster.waitFor(NodeGroup, at("elders"));
  expect((await cluster.get(older(NodeGroup), at("elders"))).status).toMatchObject({
    nodeunits: ["member"],
    unitnumber: 1,
  });
});

it.each([
  { object: aUnit("bad", { setNode: { labels: { "lull.dev/x": "y" } } }), error: "is under lull.dev/" },
  {
    object: { ...aUnit("bad"), apiVersion: V1ALPHA1, spec: { setnode: { labels: { bad: "x y" } } } },
    error: "is not a label value",
  },
  { object: aGroup("bad", { autoFindNodeKeys: ["a,b"] }), error: "is not a label key" },
  {
    object: anEDeployment("bad", { overrides: [{ targets: ["a"], images: { other: "x" } }] }),
    error: "has no container",
  },
])("refuses a $object.apiVersion $object.kind that $error", async ({ object, error }) => {
  await expect(cluster.apply([object])).rejects.toThrow(error);
  expect(await cluster.list(EDeployment)).toEqual([]);
});

it("writes the hosts files into the namespace of the setting", async () => {
  await cluster.apply([aUnit("elsewhere")]);
  await expect.poll(async () => (await hostsFiles(cluster, "kube-system")).get("hosts-elsewhere")).toBe("");
  expect((await hostsFiles(cluster)).size).toBe(0);
});

it("with --no-node-events, gets no event from a Node and finds it in the sweep", async () => {
  await cluster.apply([aUnit("quiet", { selector: { matchLabels: { zone: "quiet" } } })]);
  await cluster.waitFor(NodeUnit, at("quiet"));
  let passed = false;
  cluster.dev.broker.transit = ({ attributes }) => {
    passed ||= attributes.name === "late";
    return attributes.source?.endsWith("-sweep") ? [] : [0];
  };
  await addNodes(cluster, [aNode("late", { zone: "quiet" })]);
  await cluster.until("the Node's event to reach the broker", () => passed);
  await cluster.settled();
  expect(cluster.attempts.filter(({ event }) => event.attributes.kind === "Node")).toEqual([]);

  await cluster.sweep("sites");
  expect(await labelsOf("late")).toHaveProperty("quiet");
});
