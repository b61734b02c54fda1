import { conditionOf, Deployment, Event, Node, nameOf } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { EDeployment } from "../../../functions/sites/deployment/api.ts";
import { MIN_SIZE } from "../../../functions/sites/deployment/replicas.ts";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { addNodes, aGroup, aNode, anEDeployment, at, aUnit, deleteRoot, SITES } from "./objects.ts";

/* The tests share a cluster, so each gives its objects a prefix of its own. No Pod has to run. */

const cluster = useCluster(SITES);

type Spec = Partial<EDeployment["spec"]>;
const WAIT_MS = 30_000;
const inDefault = (name: string) => at(name, "default");
const child = (name: string) => cluster.get(Deployment, inDefault(name));
const rootOf = (name: string, reason?: string) =>
  cluster.waitFor(EDeployment, inDefault(name), reason, "Ready", WAIT_MS);
const deploy = (name: string, spec: Spec) => cluster.apply([anEDeployment(name, { replicas: 0, ...spec })]);
const pass = (name: string) => cluster.reconcile("sites", `EDeployment/default/${name}`);
const onNodes = (nodeSelector: Record<string, string>): Spec => ({
  template: { spec: { nodeSelector, containers: [{ name: "main", image: "nginx:1.27" }] } },
});

/** The uids of an EDeployment's Deployments, by what follows its name. */
async function childrenOf(name: string) {
  const all = await cluster.list(Deployment, { namespace: "default" });
  const own = all.filter((each) => nameOf(each).startsWith(`${name}-`));
  return Object.fromEntries(own.map((each) => [nameOf(each).slice(name.length + 1), each.metadata.uid]));
}

/** Makes these units, and an EDeployment that is Ready. Resolves with its children. */
async function start(name: string, units: string[], spec: Spec = { placement: { nodeUnits: units } }) {
  await cluster.apply(units.map((unit) => aUnit(unit, {}, { chain: name })));
  await deploy(name, spec);
  await rootOf(name);
  return childrenOf(name);
}

async function missingIn(name: string, reason = "UnresolvedRefs") {
  const resolved = conditionOf(await rootOf(name, reason), "ResolvedRefs");
  expect(resolved?.status).toBe("False");
  return resolved?.message;
}

describe.concurrent("an EDeployment", () => {
  it("deletes nothing while a unit's name is mistyped, and goes on once that unit exists", async () => {
    const before = await start("a", ["a-east", "a-west"]);
    await cluster.apply([aUnit("a-north")]);
    await deploy("a", { minReadySeconds: 1, placement: { nodeUnits: ["a-east", "a-wset", "a-north"] } });

    expect(await missingIn("a")).toBe("NodeUnit a-wset does not exist");
    expect(await childrenOf("a")).toEqual({ ...before, "a-north": expect.any(String) });
    expect((await child("a-a-east")).spec?.minReadySeconds).toBe(1);

    await cluster.apply([aUnit("a-wset")]);
    await rootOf("a");
    expect(Object.keys(await childrenOf("a"))).toEqual(["a-east", "a-north", "a-wset"]);
    const events = await cluster.list(Event, { namespace: "default", fields: "reason=Deleted,involvedObject.name=a" });
    expect(events).toMatchObject([{ message: expect.stringMatching(/a-a-west: spec\.placement no longer/) }]);
  });

  it("keeps its children while its group is deleted and made again", async ({ expect }) => {
    const group = aGroup("b-shops", { nodeUnits: ["b-east", "b-west"] });
    await cluster.apply([group]);
    const before = await start("b", ["b-east", "b-west"], { placement: { nodeGroups: ["b-shops"] } });

    await deleteRoot(cluster, NodeGroup, "b-shops");
    await expect.poll(() => missingIn("b", "NoTargets")).toBe("NodeGroup b-shops does not exist");
    await cluster.apply([group]);
    await rootOf("b");
    expect(await childrenOf("b")).toEqual(before);
  });

  it.for([
    { name: "c", slip: { nodeUnits: ["c-east", "c-wset"] }, says: "names NodeUnit c-wset, which does not exist" },
    { name: "d", slip: { selector: { matchLabels: { chian: "d" } } }, says: "has no members" },
    { name: "e", slip: { autoFindNodeKeys: ["zoen"] }, says: "has no members" },
  ])("keeps its children while its group $says ($name)", async ({ name, slip, says }) => {
    const group = aGroup(`${name}-shops`, { selector: { matchLabels: { chain: name } } });
    await cluster.apply([group]);
    const placement = { nodeUnits: [`${name}-east`], nodeGroups: [nameOf(group)] };
    const before = await start(name, [`${name}-east`, `${name}-west`], { placement });

    await cluster.apply([aGroup(nameOf(group), slip)]);
    expect(await missingIn(name)).toBe(`NodeGroup ${nameOf(group)} ${says}`);
    await cluster.apply([group]);
    await rootOf(name);
    expect(await childrenOf(name)).toEqual(before);
  });

  it("keeps a deleted unit's child, also without its labels, until the placement gives it up", async ({ expect }) => {
    const before = await start("f", ["f-east", "f-west"]);
    await deleteRoot(cluster, NodeUnit, "f-west");
    await expect.poll(() => missingIn("f")).toBe("NodeUnit f-west does not exist");
    await cluster.patch(Deployment, inDefault("f-f-west"), { metadata: { labels: null } });
    await pass("f");
    expect(await childrenOf("f")).toEqual(before);

    await deploy("f", { placement: { nodeUnits: ["f-east"] } });
    await rootOf("f");
    expect(await childrenOf("f")).toEqual({ "f-east": before["f-east"] });
  });

  it("keeps its last child without a placement, and lets a user delete it", async ({ expect }) => {
    const before = await start("g", ["g-east"]);
    await deploy("g", { placement: { nodeUnits: [] } });
    await rootOf("g", "NoTargets");
    await deploy("g", {});
    expect((await rootOf("g", "NoPlacement")).status).toMatchObject({ formerDeployments: ["g-g-east"] });
    expect(await childrenOf("g")).toEqual(before);

    await cluster.delete(Deployment, inDefault("g-g-east"));
    await expect.poll(async () => (await rootOf("g", "NoPlacement")).status).not.toHaveProperty("formerDeployments");
    expect(await childrenOf("g")).toEqual({});
  });

  it("keeps its sites' children when a dropped placement leaves a nodeSelector", async () => {
    await addNodes(cluster, [aNode("h1", { h: "yes" })]);
    const spec = { ...onNodes({ h: "yes" }), placement: { nodeUnits: ["h-east"] } };
    const before = await start("h", ["h-east"], spec);

    await deploy("h", onNodes({ h: "yes" }));
    await rootOf("h", "NoPlacement");
    await deploy("h", spec);
    await rootOf("h");
    expect(await childrenOf("h")).toEqual(before);
  });

  it("keeps its children while its nodeSelector matches no Node", async () => {
    await addNodes(cluster, [aNode("i1", { i: "yes" })]);
    const before = await start("i", [], onNodes({ i: "yes" }));

    await deploy("i", onNodes({ i: "yse" }));
    expect(await missingIn("i", "NoTargets")).toContain("matches no Node");
    await cluster.patch(Node, at("i1"), { metadata: { labels: { i: "yse" } } });
    await rootOf("i");
    expect(await childrenOf("i")).toEqual(before);
  });

  it("deletes no copy of a child, and leaves the copies behind when it goes", async ({ expect }) => {
    await start("j", ["j-east"]);
    const original = await child("j-j-east");
    const { uid: _uid, resourceVersion: _version, ...metadata } = original.metadata;
    const copy = { ...original, metadata };
    const { spec } = anEDeployment("debug", { replicas: 0 });
    for (const each of [
      { ...copy, metadata: { ...metadata, name: "j-debug" }, spec },
      { ...copy, metadata: { ...metadata, name: "j-bare", labels: {} }, spec },
      // Its name, labels and selector are those of a child for the unit j-test.
      JSON.parse(JSON.stringify(copy).replaceAll("j-east", "j-test")),
    ])
      await cluster.kubectl(["create", "-f", "-"], JSON.stringify(each));

    for (const name of ["j-debug", "j-bare", "j-j-test"])
      await expect.poll(async () => (await child(name)).metadata.ownerReferences).toBeUndefined();
    await cluster.kubectl(["delete", "edeployment", "j", "--cascade=foreground"]);
    expect(Object.keys(await childrenOf("j"))).toEqual(["bare", "debug", "j-test"]);
  });

  it("restores a child's forged labels", async ({ expect }) => {
    const before = await start("k", ["k-east"]);
    await cluster.patch(Deployment, inDefault("k-k-east"), { metadata: { labels: { "lull.dev/target": "k-west" } } });

    await expect.poll(async () => (await child("k-k-east")).metadata.labels?.["lull.dev/target"]).toBe("k-east");
    expect(await childrenOf("k")).toEqual(before);
  });

  it("keeps each child's size when replicas is removed, and then an autoscaler's", async ({ expect }) => {
    const placement = { nodeUnits: ["l-east", "l-west"] };
    const sizes = new Set<string>();
    await cluster.watch(Deployment, (_, each) => {
      if (nameOf(each).startsWith("l-")) sizes.add(`${nameOf(each)} ${each.spec?.replicas}`);
    });
    const change = async (spec: Spec) => {
      await cluster.apply([anEDeployment("l", { placement, ...spec })]);
      await rootOf("l", "Progressing");
    };
    await cluster.apply(placement.nodeUnits.map((name) => aUnit(name)));
    await change({ replicas: 4, overrides: [{ targets: ["l-west"], replicas: 2 }] });

    await change({});
    await cluster.kubectl(["scale", "deployment/l-l-west", "--replicas=3"]);
    await change({ minReadySeconds: 1 });

    for (const name of ["l-l-east", "l-l-west"]) expect((await child(name)).spec?.minReadySeconds).toBe(1);
    expect([(await child("l-l-east")).spec?.replicas, (await child("l-l-west")).spec?.replicas]).toEqual([4, 3]);
    await expect.poll(() => [...sizes].sort()).toEqual(["l-l-east 4", "l-l-west 2", "l-l-west 3"]);

    await cluster.patch(EDeployment, inDefault("l"), { metadata: { annotations: { [MIN_SIZE]: "5" } } });
    await expect.poll(async () => (await child("l-l-east")).spec?.replicas).toBe(5);
    expect((await child("l-l-west")).spec?.replicas).toBe(3);
  });

  it("shrinks no child while an override's target is mistyped", async () => {
    const change = async (target: string, reason?: string) => {
      await deploy("o", { placement: { nodeUnits: ["o-east"] }, overrides: [{ targets: [target], replicas: 2 }] });
      await rootOf("o", reason);
      return (await child("o-o-east")).spec?.replicas;
    };
    await cluster.apply([aUnit("o-east"), aUnit("o-west")]);

    expect(await change("o-east", "Progressing")).toBe(2);
    expect(await change("o-est", "UnresolvedRefs")).toBe(2);
    expect(await missingIn("o")).toContain("NodeUnit o-est does not exist");
    expect(await change("o-west")).toBe(0);
  });
});

describe.concurrent("a mistyped member", () => {
  it("lifts no taint and no cordon", async () => {
    await addNodes(cluster, [aNode("m1"), aNode("m2")]);
    const setNode = { taints: [{ key: "site", effect: "NoSchedule" }] };
    const change = async (nodes: string[], reason?: string) => {
      await cluster.apply([aUnit("m", { nodes, setNode, unschedulable: true })]);
      await cluster.waitFor(NodeUnit, at("m"), reason, "Ready", WAIT_MS);
      const { spec } = await cluster.get(Node, at("m2"));
      return [spec?.unschedulable ?? false, spec?.taints?.some(({ key }) => key === "site") ?? false];
    };

    expect(await change(["m1", "m2"])).toEqual([true, true]);
    expect(await change(["m1", "2m"], "MembersKept")).toEqual([true, true]);
    expect(await change(["m1"])).toEqual([false, false]);
  });

  it("takes no group label off a unit", async () => {
    await cluster.apply([aUnit("n-east")]);
    const change = async (nodeUnits: string[], reason?: string) => {
      await cluster.apply([aGroup("n", { nodeUnits })]);
      await cluster.waitFor(NodeGroup, at("n"), reason, "Ready", WAIT_MS);
      return Object.keys((await cluster.get(NodeUnit, at("n-east"))).metadata.labels ?? {});
    };

    expect(await change(["n-east"])).toEqual(["n"]);
    expect(await change(["n-esat"], "MembersKept")).toEqual(["n"]);
    expect(await change([])).toEqual([]);
  });
});
