import { conditionOf, Node } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { itSurvivesACrash } from "./large-unit.ts";
import { addNodes, aNode, at, deleteRoot, hostsFiles, marksOf, readyStatus, SITES } from "./objects.ts";
import { useShops } from "./use-shops.ts";

const cluster = useCluster(SITES);

const MARK = "nodeunits.superedge.io";
const RECORD = "lull.dev/sites";
const eastTaint = { key: "site", value: "east", effect: "PreferNoSchedule" };
const marks = async (name: string) => marksOf(await cluster.get(Node, at(name)));
const labels = async (name: string) => (await marks(name)).labels;
const rate = async (name: string) => (await cluster.get(NodeUnit, at(name))).status?.readyRate;
const label = (name: string, labels: object) => cluster.patch(Node, at(name), { metadata: { labels } });
const writes = () =>
  cluster.proxy.calls.filter(({ isWrite }) => isWrite).map(({ method, path }) => `${method} ${path}`);

async function changeEast(spec: object) {
  await cluster.patch(NodeUnit, at("east"), { spec });
  return cluster.waitFor(NodeUnit, at("east"));
}

describe("two shops", () => {
  const shops = useShops(cluster);
  const bare = (name: string) => marksOf(shops.bareNodes.find(({ metadata }) => metadata.name === name));

  it("a unit puts its items on its Nodes, and a second pass writes nothing", async () => {
    expect(await rate("east")).toBe("2/2");
    expect(await marks("edge1")).toMatchObject({
      labels: { east: MARK, shops: "east", tier: "shop" },
      annotations: { "example.com/contact": "east-ops" },
      spec: { taints: [eastTaint] },
    });
    const group = await cluster.get(NodeGroup, at("shops"));
    expect(group.status).toMatchObject({ nodeUnits: ["east", "west"], unitNumber: 2 });
    const roots = [group, ...(await cluster.list(NodeUnit))];
    expect(roots.map(({ metadata }) => metadata.generation)).toEqual([1, 1, 1]);

    await expect.poll(async () => (await hostsFiles(cluster)).size).toBe(2);
    await cluster.settled();
    cluster.proxy.calls = [];
    for (const root of ["NodeUnit/east", "NodeUnit/west", "NodeGroup/shops", "hosts", "leftovers"])
      await cluster.reconcile("sites", root);
    expect(writes()).toEqual([]);
  });

  it("deleting the units leaves each Node as it was found, and the hosts files go", async () => {
    await expect
      .poll(async () => [...(await hostsFiles(cluster))])
      .toEqual([
        ["hosts-east", ""],
        ["hosts-west", ""],
      ]);
    for (const name of ["east", "west"]) await deleteRoot(cluster, NodeUnit, name);

    expect((await cluster.list(Node)).map(marksOf)).toEqual(shops.bareNodes.map(marksOf));
    await expect.poll(async () => (await hostsFiles(cluster)).size).toBe(0);
  });

  it("what leaves setNode leaves the Nodes", async () => {
    const { status } = await changeEast({ setNode: null });

    expect(status?.applied).toEqual(["label:east", "label:shops"]);
    for (const name of ["edge1", "edge2"]) {
      expect(await marks(name)).toEqual({
        ...bare(name),
        labels: { ...bare(name).labels, east: MARK, shops: "east" },
        annotations: { [RECORD]: expect.any(String) },
      });
    }
  });

  it("a unit follows its Nodes' labels, health and deletion", async () => {
    await label("edge2", { zone: "west" });
    await expect.poll(() => rate("east")).toBe("1/1");
    await expect
      .poll(() => marks("edge2"))
      .toEqual({ ...bare("edge2"), labels: { ...bare("edge2").labels, zone: "west" } });

    await cluster.patch(Node, at("edge1"), { status: readyStatus("False") }, "status");
    await expect.poll(() => rate("east")).toBe("0/1");
    await cluster.waitFor(NodeUnit, at("east"));

    await cluster.delete(Node, at("edge1"));
    await expect.poll(() => rate("east")).toBe("0/0");
    await cluster.reconcile("sites", "NodeUnit/east");
    expect(await cluster.find(Node, at("edge1"))).toBeUndefined();
  });

  it("a value that was there first is neither overwritten nor removed", async () => {
    await addNodes(cluster, [
      aNode("gold", { zone: "east", tier: "gold" }),
      aNode("same", { zone: "east", tier: "shop" }),
    ]);
    await expect.poll(async () => (await labels("same")).east).toBe(MARK);
    const east = await cluster.waitFor(NodeUnit, at("east"), "Conflict");

    expect(east.status?.conflictNodes).toEqual(["gold"]);
    expect(conditionOf(east, "Ready")?.message).toContain("gold (label:tier)");
    expect(await marks("gold")).toMatchObject({ labels: { tier: "gold", east: MARK }, spec: { taints: [eastTaint] } });

    await deleteRoot(cluster, NodeUnit, "east");
    expect(await labels("gold")).toEqual({ zone: "east", tier: "gold" });
    expect(await labels("same")).toEqual({ zone: "east", tier: "shop" });
  });
});

itSurvivesACrash(cluster, 40);
