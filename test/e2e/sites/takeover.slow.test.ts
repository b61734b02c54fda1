import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, dirname } from "node:path";
import * as k from "lull/kinds";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { packagePath } from "../../../cli/paths.ts";
import { toYaml } from "../../../cli/yaml.ts";
import { EDeployment } from "../../../functions/sites/deployment/api.ts";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { KEYS_HASH_LABEL } from "../../../functions/sites/group/auto.ts";
import { sha1 } from "../../../functions/sites/labels.ts";
import { RECORD_ANNOTATION } from "../../../functions/sites/node/record.ts";
import { theirGroup, theirNode, theirUnit } from "../../../functions/sites/testing/superedge.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { mergePatch } from "../../../shared/util/json.ts";
import { hasUpstream, upstreamObjects } from "../../support/data.ts";
import { run, scratchFolder } from "../../support/lull.ts";
import { asFormerCluster, takeOver } from "../../support/takeover.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn } from "../commands/use-lull.ts";
import { addNodes, anEDeployment, at, marksOf, SITES } from "./objects.ts";

const pci = { key: "pci", effect: "NoSchedule" };
const byLabels = (matchLabels: object) => ({ selector: { matchLabels } });
const byKey = (key: string) => ({ selector: { matchExpressions: [{ key, operator: "Exists" }] } });
const linux = { "kubernetes.io/os": "linux" };

// They are created in this order, which is also that of their names, so `all-shops` is the oldest.
const allShops = theirUnit("all-shops", { ...byKey("shops"), setNode: { taints: [pci] } }, ["till"]);
const depot = theirUnit("depot", { nodes: ["crane"], unschedulable: true, autonomyLevel: "L9" }, ["crane"], ["zones"]);
const east = theirUnit(
  "east",
  { nodes: ["till"], setNode: { labels: { tier: "shop" }, annotations: { contact: "east-ops" } } },
  ["till"],
  ["shops", "retail"],
);
const k3s = theirUnit("k3s", { nodes: ["crane"], autonomyLevel: "L4" }, ["crane"]);
const north = theirUnit("north", byLabels({ role: "", zone: "north" }), ["mast"], ["zones"]);
north.metadata.labels[KEYS_HASH_LABEL] = sha1("rolezone");
const all = theirUnit("unit-node-all", { type: "other", ...byLabels(linux) }, ["crane", "mast", "moved", "till"]);
const west = theirUnit("west", { ...byLabels({ zone: "west" }), setNode: { labels: { tier: "outlet" } } }, []);
const UNITS = [allShops, depot, east, k3s, north, all, west];

const GROUPS = [
  theirGroup("retail", byKey("shops"), ["east"]),
  theirGroup("shops", { nodeUnits: ["east"] }, ["east"]),
  theirGroup("zones", { nodeUnits: ["depot"], autoFindNodeKeys: ["zone", "role"] }, ["depot", "north"]),
];

const NODES = [
  theirNode("crane", { ...linux, agent: "on" }, depot, k3s, all),
  theirNode("mast", { ...linux, role: "", zone: "north" }, north, all),
  theirNode("moved", { ...linux, zone: "south" }, west, all),
  theirNode("till", { ...linux, agent: "on" }, east, allShops, all),
];

const podSpec = { nodeSelector: { agent: "on" }, containers: [{ name: "main", image: "nginx:1.27" }] };
const agent = anEDeployment("agent", {
  replicas: 1,
  selector: { matchExpressions: [{ key: "app", operator: "In", values: ["agent"] }] },
  template: { metadata: { labels: { app: "agent" } }, spec: podSpec },
});
const mirrorPod = (nodeName: string) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: {
    name: `agent-1-${nodeName}`,
    namespace: "default",
    annotations: { "kubernetes.io/config.mirror": "4f2a" },
  },
  spec: { ...podSpec, nodeName },
});

/** The parts of SuperEdge's install that the steps name. They select no Node, so they have no Pods. */
const program = (kind: string, name: string, spec: object) => ({
  apiVersion: "apps/v1",
  kind,
  metadata: { name, namespace: "edge-system" },
  spec: {
    ...spec,
    selector: { matchLabels: { name } },
    template: { metadata: { labels: { name } }, spec: { ...podSpec, nodeSelector: { never: "true" } } },
  },
});

const HELD = [
  [NodeUnit, at("all-shops")],
  [NodeUnit, at("depot")],
  [NodeUnit, at("k3s")],
  [NodeUnit, at("west")],
  [NodeGroup, at("retail")],
  [EDeployment, at("agent", "default")],
];
const READY = [
  ...["east", "north", "unit-node-all"].map((name) => [NodeUnit, at(name)]),
  ...["shops", "zones"].map((name) => [NodeGroup, at(name)]),
];

describe.skipIf(!hasUpstream)("a takeover from SuperEdge", () => {
  const cluster = useCluster(SITES);
  // site-manager's conversion webhook. It is stopped, so it answers nothing.
  const webhook = createServer((socket) => socket.destroy());
  const marks = async (name: string) => marksOf(await cluster.get(k.Node, at(name)));
  const accept = (kind: k.Kind<unknown>, place: k.NamespacedName) =>
    cluster.patch(kind, place, { metadata: { annotations: { "lull.dev/takeover": "accept" } } });
  const deployments = async () => (await cluster.list(k.Deployment, { namespace: "default" })).map(k.nameOf);

  function theirCrds() {
    const clientConfig = { url: `https://127.0.0.1:${webhook.address().port}/v1` };
    const conversion = { strategy: "Webhook", webhook: { clientConfig, conversionReviewVersions: ["v1"] } };
    const converted = ["nodeunits", "nodegroups"].flatMap((name) => upstreamObjects(`sites/crds/${name}.yaml`));
    return [
      ...converted.map((crd) => ({ ...crd, spec: { ...crd.spec, conversion } })),
      ...upstreamObjects("sites/crds/edeployments.yaml"),
    ];
  }

  /** Runs the `kubectl` commands in the numbered steps of one section of the page. */
  async function runStepsOf(heading: string) {
    const page = readFileSync(packagePath("docs/reference/sites.md"), "utf8");
    const commands = page
      .split(`\n## ${heading}\n`)[1]
      .split("\n#")[0]
      .match(/^ {3}kubectl .*/gm);
    const { programs, kubeconfig } = cluster.dev.plane;
    const cwd = scratchFolder();
    const PATH = [dirname(programs.kubectl), process.env.PATH].join(delimiter);
    const env = { PATH, KUBECONFIG: kubeconfig, KUBECACHEDIR: cwd };
    const { code, stderr } = await run("bash", ["-ec", commands.join("\n")], { cwd, env });
    expect(code, stderr).toBe(0);
  }

  beforeAll(async () => {
    await once(webhook.listen(0, "127.0.0.1"), "listening");
    await cluster.namespace("edge-system");
    await asFormerCluster(cluster, "sites", theirCrds());
    await addNodes(cluster, NODES);
    const programs = [program("Deployment", "site-manager", { replicas: 0 }), program("DaemonSet", "apps-manager", {})];
    const objects = [...UNITS, ...GROUPS, agent, mirrorPod("crane"), mirrorPod("till"), ...programs];
    // SuperEdge's CRD lacks the template's labels, so kubectl would refuse them.
    await cluster.kubectl(["create", "--validate=false", "-f", "-"], toYaml(objects));
    for (const { kind, metadata, status } of [...UNITS, ...GROUPS])
      await cluster.patch(kind === NodeUnit.kind ? NodeUnit : NodeGroup, metadata, { status }, "status");
    await cluster.delete(NodeUnit, at("k3s"));
  });
  afterAll(() => void webhook.close());

  it("changes nothing but marks and status, as the plan says", async () => {
    const { plan, before, after, unmarked } = await takeOver(cluster, "sites", {
      kinds: [k.Node, NodeUnit, NodeGroup, EDeployment, k.Deployment, k.Pod],
      ignores: ({ metadata }) => metadata.namespace === "edge-system",
      beforeInstall: () => runStepsOf("Taking over"),
      async ended() {
        for (const [kind, place] of HELD) await cluster.waitFor(kind, place, "TakeoverHeld");
        for (const [kind, place] of READY) await cluster.waitFor(kind, place);
      },
    });

    expect(unmarked).toEqual([]);
    const held = plan.roots.filter(({ ready }) => ready?.reason === "TakeoverHeld").map(({ root }) => root);
    expect(held.sort()).toEqual(HELD.map(([kind, place]) => k.keyText(k.keyFor(kind, place))).sort());
    expect(before.get("Node/till").spec.taints).toEqual([pci]);
    expect(before.get("EDeployment/default/agent").spec.template.metadata).toEqual({});
    expect(after.get("NodeUnit/all-shops").status).toMatchObject({
      readyRate: "1/1",
      takeover: { heldNodes: ["till"] },
    });
    expect(after.get("NodeUnit/east").status.unitClusterStatus).toBeUndefined();
    expect(k.conditionOf(after.get("NodeUnit/depot"), "Supported").reason).toBe("AutonomyLevel");
  });

  it("gives a Node its Deployment when its static Pod goes, and the others theirs once that is accepted", async () => {
    await cluster.kubectl(["apply", "-f", "-"], toYaml([agent]));
    await cluster.waitFor(EDeployment, at("agent", "default"), "TakeoverHeld");
    expect(await deployments()).toEqual([]);

    await cluster.delete(k.Pod, at("agent-1-crane", "default"), { gracePeriodSeconds: 0 });
    await expect.poll(deployments).toEqual(["agent-crane"]);
    await accept(EDeployment, at("agent", "default"));
    await expect.poll(deployments).toEqual(["agent-crane", "agent-till"]);
  });

  it.each([
    { kind: NodeUnit, name: "all-shops", node: "till", item: ({ spec }) => spec.taints, from: [pci] },
    { kind: NodeUnit, name: "depot", node: "crane", item: ({ spec }) => spec.unschedulable, to: true },
    { kind: NodeUnit, name: "west", node: "moved", item: ({ labels }) => labels.tier, from: "outlet" },
    { kind: NodeGroup, name: "retail", node: "till", item: ({ labels }) => labels.retail, from: "east" },
  ])("follows lull's rules for $name once that is accepted", async ({ kind, name, node, item, from, to }) => {
    expect(item(await marks(node))).toEqual(from);
    await accept(kind, at(name));
    await expect.poll(async () => item(await marks(node))).toEqual(to);
    await cluster.waitFor(kind, at(name));
  });

  it("finishes the deletion of an L4 unit once that is accepted", async () => {
    expect((await marks("crane")).labels).toHaveProperty("k3s");
    await accept(NodeUnit, at("k3s"));
    await cluster.until("the unit to go", async () => !(await cluster.find(NodeUnit, at("k3s"))));
    expect((await marks("crane")).labels).not.toHaveProperty("k3s");
  });

  it("leaves the Nodes their items and the Deployments running on the way back", async () => {
    await cluster.settled();
    const nodes = (await cluster.list(k.Node)).map(marksOf);
    const specs = async () => (await cluster.list(NodeUnit)).map(({ spec }) => spec);
    const before = await specs();

    await lullOn(cluster).text(["uninstall", "--functions", "sites"]);
    await runStepsOf("The way back");
    // site-manager replaces its two CRDs when it starts.
    await cluster.kubectl(["replace", "-f", "-"], toYaml(theirCrds().slice(0, 2)));

    const withoutRecord = nodes.map((node) => mergePatch(node, { annotations: { [RECORD_ANNOTATION]: null } }));
    expect((await cluster.list(k.Node)).map(marksOf)).toEqual(withoutRecord);
    expect([await specs(), await deployments()]).toEqual([before, ["agent-crane", "agent-till"]]);
  });
});
