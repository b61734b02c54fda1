import { conditionOf, Event, Node } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { failure } from "../../../testing/proxy.ts";
import { dataObjects } from "../../support/data.ts";
import { outrun } from "../../support/outrun.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { addNodes, aGroup, aNode, at, aUnit, deleteRoot, marksOf, SITES } from "./objects.ts";
import { useShops } from "./use-shops.ts";

const cluster = useCluster(SITES);

const MARK = "nodeunits.superedge.io";
const RECORD = "lull.dev/sites";
const eastTaint = { key: "site", value: "east", effect: "PreferNoSchedule" };
const marks = async (name: string) => marksOf(await cluster.get(Node, at(name)));
const labels = async (name: string) => (await marks(name)).labels;
const label = (name: string, labels: object) => cluster.patch(Node, at(name), { metadata: { labels } });

async function changeEast(spec: object) {
  await cluster.patch(NodeUnit, at("east"), { spec });
  return cluster.waitFor(NodeUnit, at("east"));
}

describe("two shops", () => {
  const shops = useShops(cluster);
  const bare = (name: string) => marksOf(shops.bareNodes.find(({ metadata }) => metadata.name === name));

  it("a label that two units want returns if it is removed, and stays until both are gone", async () => {
    await cluster.apply([aUnit("second", { nodes: ["edge1"], setNode: { labels: { tier: "shop" } } })]);
    await cluster.waitFor(NodeUnit, at("second"));
    await label("edge1", { tier: null });
    await expect.poll(async () => (await labels("edge1")).tier).toBe("shop");

    await deleteRoot(cluster, NodeUnit, "east");
    expect((await labels("edge1")).tier).toBe("shop");
    await deleteRoot(cluster, NodeUnit, "second");
    expect(await marks("edge1")).toEqual(bare("edge1"));
  });

  it("another client's taints survive a unit that keeps changing its own", async () => {
    const theirs = Array.from({ length: 20 }, (_, i) => ({ key: `other-${i}`, effect: "NoSchedule" }));
    const addTheirs = async () => {
      for (const value of theirs)
        await cluster.patch(Node, at("edge1"), [{ op: "add", path: "/spec/taints/-", value }]);
    };
    const changeOurs = async () => {
      for (let i = 1; i <= 20; i++)
        await cluster.patch(NodeUnit, at("east"), {
          spec: { setNode: { taints: [{ ...eastTaint, value: `v${i}` }] } },
        });
    };
    await Promise.all([addTheirs(), changeOurs()]);
    await cluster.waitFor(NodeUnit, at("east"));

    expect((await marks("edge1")).spec.taints).toEqual([{ ...eastTaint, value: "v20" }, ...theirs]);
  });

  it("a patch that lost a race for the taints is planned again", async () => {
    const theirs = { key: "late", effect: "NoSchedule" };
    const stall = cluster.proxy.stall(({ isWrite, name }) => isWrite && name === "edge1");
    const changed = changeEast({ setNode: { taints: null } });
    await stall.reached;
    await cluster.patch(Node, at("edge1"), [{ op: "add", path: "/spec/taints/-", value: theirs }]);
    stall.release();
    await changed;

    expect((await marks("edge1")).spec.taints).toEqual([theirs]);
  });

  it("a pass that stalled with an old spec does not bring a taint back", async () => {
    const stalled = { name: "sites", root: "NodeUnit/east", resource: "nodeunits" };
    expect(await outrun(cluster, stalled, () => changeEast({ setNode: { taints: null } }))).toEqual([]);
    expect((await marks("edge1")).spec.taints).toBeUndefined();
  });

  it("a patch that lands after its unit has gone is taken back", async () => {
    await deleteRoot(cluster, NodeUnit, "west");
    await cluster.settled();
    const { reached, release } = cluster.proxy.stall(({ isWrite, name }) => isWrite && name === "edge3");
    await cluster.apply([aUnit("late", { nodes: ["edge3"], unschedulable: true })]);
    const late = await reached;
    const activator = cluster.dev.serving.get("sites");
    activator.firstReplica = 1;
    await deleteRoot(cluster, NodeUnit, "late").finally(() => {
      activator.firstReplica = 0;
      release();
    });

    await expect.poll(() => late.status).toBe(200);
    await expect.poll(() => marks("edge3")).toEqual(bare("edge3"));
  });

  it("a unit lifts only its own cordon", async () => {
    const cordons = () => Promise.all(["edge1", "edge2"].map(async (name) => (await marks(name)).spec.unschedulable));
    await cluster.kubectl(["cordon", "edge1"]);

    await changeEast({ unschedulable: true });
    expect(await cordons()).toEqual([true, true]);
    await changeEast({ unschedulable: false });
    expect(await cordons()).toEqual([true, undefined]);
  });

  it("a group finds a unit by a Node's label, and leaves it behind", async () => {
    await cluster.apply([aGroup("disks", { autoFindNodeKeys: ["disk"] })]);
    await cluster.waitFor(NodeGroup, at("disks"));
    await label("edge1", { disk: "ssd" });

    await expect.poll(() => labels("edge1")).toMatchObject({ ssd: MARK, disks: "ssd" });
    expect(await cluster.get(NodeUnit, at("ssd"))).toMatchObject({
      metadata: { annotations: { disk: "ssd" } },
      spec: { type: "edge", selector: { matchLabels: { disk: "ssd" } } },
    });
    await expect.poll(async () => (await cluster.get(NodeGroup, at("disks"))).status?.nodeUnits).toEqual(["ssd"]);

    await deleteRoot(cluster, NodeGroup, "disks");
    expect((await cluster.get(NodeUnit, at("ssd"))).metadata.labels).not.toHaveProperty("disks");
    await expect.poll(() => labels("edge1")).not.toHaveProperty("disks");
    expect((await labels("edge1")).ssd).toBe(MARK);
  });

  it("a heartbeat costs four reads, no write and no pass, also on a Node with a conflict", async () => {
    await label("edge1", { tier: "gold" });
    await cluster.waitFor(NodeUnit, at("east"), "Conflict");
    const isHeartbeat = ({ attributes }) => attributes.kind === "Node" && attributes.name === "edge1";
    // Nodes' events come in order from one watch, so once this one is answered no earlier one is still to come.
    await addNodes(cluster, [aNode("marker")]);
    await cluster.until("the marker's event", () =>
      cluster.attempts.some(({ event }) => event.attributes.name === "marker"),
    );
    await cluster.settled();
    cluster.dev.broker.transit = (event) => (isHeartbeat(event) ? [0] : []);
    await cluster.settled();
    cluster.proxy.calls = [];
    cluster.attempts = [];

    const conditions = [{ type: "Ready", status: "True", lastHeartbeatTime: new Date().toISOString() }];
    await cluster.patch(Node, at("edge1"), { status: { conditions } }, "status");
    await cluster.until("the heartbeat's answer", () => cluster.attempts.length > 0);

    expect(cluster.attempts.map(({ status }) => status)).toEqual([204]);
    expect(cluster.proxy.calls.map(({ method, resource }) => `${method} ${resource}`).sort()).toEqual([
      "GET edeployments",
      "GET nodegroups",
      "GET nodes",
      "GET nodeunits",
    ]);
  });

  it("a Node that SuperEdge labelled is adopted, and keeps what selected it", async () => {
    await changeEast({ setNode: { labels: { zone: "east" } } });
    const inherited = aNode("old", { zone: "east", east: MARK, shops: "east", tier: "shop" });
    inherited.metadata.annotations = { "example.com/contact": "east-ops" };
    await addNodes(cluster, [{ ...inherited, spec: { taints: [eastTaint] } }]);
    await expect.poll(async () => (await marks("old")).annotations).toHaveProperty([RECORD]);

    await deleteRoot(cluster, NodeUnit, "east");
    expect(await marks("old")).toEqual({ name: "old", labels: { zone: "east" }, annotations: {}, spec: {} });
  });

  it("a forged record lifts no taint", async () => {
    const quarantine = { key: "quarantine", effect: "NoSchedule" };
    const honest = (await marks("edge3")).annotations[RECORD];
    const forged = { ...JSON.parse(honest), "taint:quarantine:NoSchedule": { value: "", units: ["west"] } };
    await cluster.patch(Node, at("edge3"), {
      metadata: { annotations: { [RECORD]: JSON.stringify(forged) } },
      spec: { taints: [quarantine] },
    });
    await expect.poll(async () => (await marks("edge3")).annotations[RECORD]).toBe(honest);

    await deleteRoot(cluster, NodeUnit, "west");
    expect((await marks("edge3")).spec.taints).toEqual([quarantine]);
  });

  it("takes only the membership label off after a unit that went without its finalizer, and says what is left", async () => {
    await cluster.patch(NodeUnit, at("east"), { metadata: { annotations: { "lull.dev/paused": "true" } } });
    await cluster.waitFor(NodeUnit, at("east"), "Paused", "Paused");
    await cluster.delete(NodeUnit, at("east"));
    await cluster.patch(NodeUnit, at("east"), { metadata: { finalizers: null } });

    await expect
      .poll(() => marks("edge1"))
      .toEqual({
        name: "edge1",
        labels: { ...bare("edge1").labels, shops: "east", tier: "shop" },
        annotations: { "example.com/contact": "east-ops" },
        spec: { taints: [eastTaint] },
      });
    await expect
      .poll(() => cluster.list(Event, { fields: "reason=ItemsLeft,involvedObject.name=edge1" }))
      .toMatchObject([{ type: "Warning", message: expect.stringContaining("taint:site:PreferNoSchedule") }]);
  });

  it("leaves the Nodes alone while a spec is invalid, and still cleans up after it", async () => {
    const before = await marks("edge1");
    await cluster.patch(NodeUnit, at("east"), { spec: { setNode: { labels: { tier: null, "no good": "x" } } } });
    const east = await cluster.waitFor(NodeUnit, at("east"), "InvalidSpec");

    expect(conditionOf(east, "Ready")?.message).toBe('spec.setNode.labels: "no good" is not a label key');
    expect(await marks("edge1")).toEqual(before);
    await deleteRoot(cluster, NodeUnit, "east");
    expect(await marks("edge1")).toEqual(bare("edge1"));
  });

  it("names a Node whose patch is refused, and serves the others", async () => {
    const allow = cluster.proxy.intercept(async ({ isWrite, name }, forward) =>
      isWrite && name === "edge1" ? failure(403, 'admission webhook "policy" denied the request') : forward(),
    );
    await cluster.patch(NodeUnit, at("east"), { spec: { setNode: { labels: { tier: "outlet" } } } });
    const east = await cluster.waitFor(NodeUnit, at("east"), "NodeError");

    expect(conditionOf(east, "Ready")?.message).toContain("edge1: admission webhook");
    expect((await labels("edge2")).tier).toBe("outlet");
    allow();
    await cluster.sweep("sites");
    await cluster.waitFor(NodeUnit, at("east"));
    expect((await labels("edge1")).tier).toBe("outlet");
  });

  it("takes the group label that SuperEdge wrote out of a unit that leaves the group", async () => {
    await changeEast({ setNode: { labels: { shops: "east" } } });
    await cluster.patch(NodeGroup, at("shops"), { spec: { nodeUnits: ["west"] } });

    await expect.poll(() => labels("edge1")).not.toHaveProperty("shops");
    const [original] = dataObjects("sites/sites.yaml");
    expect((await cluster.get(NodeUnit, at("east"))).spec?.setNode).toEqual(original.spec.setNode);
  });
});
