import { ConfigMap, conditionOf, Deployment, Event, isTrue, Node, Pod } from "lull/kinds";
import { describe, expect, it, onTestFinished } from "vitest";
import { packagePath } from "../../../cli/paths.ts";
import { readObjects } from "../../../cli/yaml.ts";
import { EDeployment } from "../../../functions/sites/deployment/api.ts";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { dataObjects, hasUpstream, upstreamObjects } from "../../support/data.ts";
import { outrun } from "../../support/outrun.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { startCoreDns } from "./coredns.ts";
import { anEDeployment, at, aUnit, hostsFiles, SITES } from "./objects.ts";
import { useShops } from "./use-shops.ts";

const cluster = useCluster({ ...SITES, simulate: true, settings: { LULL_REQUIRE_TOKEN: "true" } });

const inDefault = (name: string) => at(name, "default");
const child = (name: string) => cluster.get(Deployment, inDefault(name));
const childNames = async () =>
  (await cluster.list(Deployment, { namespace: "default" })).map(({ metadata }) => metadata.name);
const shapeOf = ({ spec }: Deployment) => [spec?.replicas, spec?.template.spec?.containers[0]?.image];
const bothShops = { placement: { nodeGroups: ["shops"] } };
const get = (path: string, token = cluster.dev.plane.credentials.adminToken) =>
  cluster.fetch("sites", path, { headers: token ? { authorization: `Bearer ${token}` } : {} });

async function deployWeb() {
  await cluster.apply(dataObjects("sites/edeployment-per-site.yaml"));
  return cluster.waitFor(EDeployment, inDefault("web"));
}

describe("two shops", () => {
  useShops(cluster);

  it("each site gets its own Deployment, and one that leaves takes only its own", async () => {
    const web = await deployWeb();
    const east = await child("web-east");
    expect([east, await child("web-west")].map(shapeOf)).toEqual([
      [3, "nginx:1.27"],
      [2, "nginx:1.28"],
    ]);
    expect(web.status).toMatchObject({ mode: "Site", replicas: 5, readyReplicas: 5 });
    expect(isTrue(web, "Available")).toBe(true);

    await cluster.patch(NodeGroup, at("shops"), { spec: { nodeUnits: ["east"] } });
    await expect.poll(childNames).toEqual(["web-east"]);
    await expect.poll(async () => (await cluster.get(EDeployment, inDefault("web"))).status?.readyReplicas).toBe(3);
    expect((await child("web-east")).metadata).toMatchObject({ uid: east.metadata.uid, generation: 1 });
  });

  it("a pass that stalled with old targets spares the Deployment of a new one", async () => {
    await cluster.patch(NodeGroup, at("shops"), { spec: { nodeUnits: ["east"] } });
    await cluster.waitFor(NodeGroup, at("shops"));
    await deployWeb();

    const stalled = { name: "sites", root: "EDeployment/default/web", resource: "nodegroups" };
    const writes = await outrun(cluster, stalled, async () => {
      await cluster.patch(NodeGroup, at("shops"), { spec: { nodeUnits: ["east", "west"] } });
      await expect.poll(async () => (await cluster.get(EDeployment, inDefault("web"))).status?.readyReplicas).toBe(5);
    });

    expect(writes.filter((write) => write.includes("/deployments/"))).toEqual([]);
    expect(await childNames()).toEqual(["web-east", "web-west"]);
  });

  it("each selected Node gets its own Deployment, and an edited one is restored", async () => {
    await cluster.apply(dataObjects("sites/edeployment-per-node.yaml"));
    await cluster.waitFor(EDeployment, inDefault("agent"));
    expect(await childNames()).toEqual(["agent-edge1", "agent-edge2"]);
    const pods = await cluster.list(Pod, { namespace: "default" });
    expect(pods.map(({ spec }) => spec?.nodeName).sort()).toEqual(["edge1", "edge1", "edge2", "edge2"]);

    await cluster.kubectl(["set", "image", "deployment/agent-edge1", "main=nginx:1.0"]);
    await expect.poll(async () => shapeOf(await child("agent-edge1"))).toEqual([2, "nginx:1.27"]);

    await cluster.patch(Node, at("edge3"), { metadata: { labels: { zone: "east" } } });
    await cluster.delete(Node, at("edge2"));
    await expect.poll(childNames).toEqual(["agent-edge1", "agent-edge3"]);
  });

  it("with no placement and no nodeSelector there is no child", async () => {
    const [root] = await cluster.apply(
      hasUpstream ? upstreamObjects("sites/examples/edeployment-demo.yaml") : [anEDeployment("nowhere")],
    );
    await cluster.waitFor(EDeployment, root.metadata, "NoPlacement");
    expect(await childNames()).toEqual([]);
  });

  it("a foreign Deployment is left alone, and its name is taken once it is free", async () => {
    const { spec } = anEDeployment("theirs", { replicas: 0 });
    const [foreign] = await cluster.apply([
      { apiVersion: "apps/v1", kind: "Deployment", metadata: inDefault("web-west"), spec },
    ]);
    await cluster.apply(dataObjects("sites/edeployment-per-site.yaml"));
    const web = await cluster.waitFor(EDeployment, inDefault("web"), "TargetError");

    expect(web.status?.targets?.map(({ error }) => error)).toEqual([
      undefined,
      expect.stringContaining("someone else"),
    ]);
    expect(shapeOf(await child("web-east"))).toEqual([3, "nginx:1.27"]);
    expect(await child("web-west")).toMatchObject({ metadata: { uid: foreign.metadata.uid, generation: 1 } });

    await cluster.delete(Deployment, inDefault("web-west"));
    await cluster.waitFor(EDeployment, inDefault("web"));
  });

  it.each([
    { name: "a failing patch", override: { patch: [{ op: "remove", path: "/spec/volumes/0" }] }, error: "patch[0]" },
    { name: "an unknown container", override: { images: { sidecar: "nginx:1.28" } }, error: 'no container "sidecar"' },
    { name: "a refused Deployment", override: { images: { main: "" } }, error: "Required value" },
  ])("marks only the target of $name, and leaves its child as it was", async ({ override, error }) => {
    await cluster.apply([anEDeployment("app", { ...bothShops, replicas: 0 })]);
    await cluster.waitFor(EDeployment, inDefault("app"));
    await cluster.apply([
      anEDeployment("app", { ...bothShops, replicas: 1, overrides: [{ targets: ["west"], ...override }] }),
    ]);
    const app = await cluster.waitFor(EDeployment, inDefault("app"), "TargetError");

    expect(app.status?.targets?.map((target) => target.error)).toEqual([undefined, expect.stringContaining(error)]);
    expect([await child("app-east"), await child("app-west")].map(shapeOf)).toEqual([
      [1, "nginx:1.27"],
      [0, "nginx:1.27"],
    ]);
  });

  it("leaves the replicas to an autoscaler if the spec has none, and then falls quiet", async () => {
    await cluster.apply([anEDeployment("app", { placement: { nodeUnits: ["west"] } })]);
    await cluster.waitFor(EDeployment, inDefault("app"));
    await cluster.kubectl(["scale", "deployment/app-west", "--replicas=3"]);
    await expect
      .poll(async () => (await cluster.get(EDeployment, inDefault("app"))).status?.targets)
      .toEqual([{ name: "west", deployment: "app-west", generation: 2, replicas: 3, readyReplicas: 3 }]);
    await cluster.waitFor(EDeployment, inDefault("app"));

    await cluster.settled();
    cluster.proxy.calls = [];
    await cluster.sweep("sites");
    expect(cluster.proxy.calls.filter(({ resource, isWrite }) => isWrite && resource?.endsWith("deployments"))).toEqual(
      [],
    );
  });

  it("follows a named unit that comes later, and refuses a new selector", async () => {
    await cluster.apply([anEDeployment("app", { placement: { nodeUnits: ["north"] } })]);
    await cluster.waitFor(EDeployment, inDefault("app"), "NoTargets");
    await cluster.apply([aUnit("north")]);
    await expect.poll(childNames).toEqual(["app-north"]);

    const changed = cluster.patch(EDeployment, inDefault("app"), {
      spec: { selector: { matchLabels: { more: "x" } } },
    });
    await expect(changed).rejects.toThrow("is immutable");
  });

  it("a site's hosts file lists its own Ready Pods, for the route and for CoreDNS", async () => {
    const name = "web.default.svc.cluster.local";
    const eastPods = () =>
      cluster.list(Pod, { namespace: "default", labels: { matchLabels: { "lull.dev/target": "east" } } });
    const fileOf = (pods: Pod[]) =>
      pods
        .map(({ status }) => `${status?.podIP} ${name}\n`)
        .sort()
        .join("");
    const eastFile = async () => (await hostsFiles(cluster)).get("hosts-east");
    await deployWeb();
    const [sick, doomed, sound] = await eastPods();
    await expect.poll(eastFile).toBe(fileOf([sick, doomed, sound]));

    const dns = await startCoreDns(cluster.dev.options.dir, await eastFile());
    onTestFinished(dns.stop);
    await expect.poll(() => dns.resolve(name)).toEqual([sick, doomed, sound].map(({ status }) => status?.podIP).sort());

    await cluster.patch(Pod, sick.metadata, { status: { conditions: [{ type: "Ready", status: "False" }] } }, "status");
    await expect.poll(eastFile).toBe(fileOf([doomed, sound]));
    await cluster.delete(Pod, doomed.metadata);
    const healthy = await cluster.until("a Pod in the deleted one's place", async () => {
      const pods = (await eastPods()).filter((pod) => isTrue(pod, "Ready") && pod.metadata.uid !== doomed.metadata.uid);
      return pods.length === 2 ? pods : undefined;
    });
    await expect.poll(eastFile).toBe(fileOf(healthy));

    const answer = await get("/hosts/edge1");
    expect([answer.status, answer.headers.get("content-type")]).toEqual([200, "text/plain; charset=utf-8"]);
    expect(await answer.text()).toBe(fileOf(healthy));

    await cluster.apply(readObjects(packagePath("functions/sites/examples/unit-node-all.yaml")));
    await expect.poll(async () => (await hostsFiles(cluster)).get("hosts-unit-node-all")?.match(/\n/g)?.length).toBe(4);
    expect(await (await get("/hosts/edge1")).text()).toBe(fileOf(healthy));
  });

  it("the route needs a token that may list units, and a Node", async () => {
    const stranger = (await cluster.kubectl(["create", "token", "default"])).trim();
    const answers = await Promise.all([get("/hosts/edge1", ""), get("/hosts/edge1", stranger), get("/hosts/absent")]);
    expect(answers.map(({ status }) => status)).toEqual([401, 403, 404]);
  });

  it("leaves a foreign ConfigMap of a hosts file's name alone, and says so", async () => {
    const place = at("hosts-north", "lull-system");
    await cluster.apply([
      { apiVersion: "v1", kind: "ConfigMap", metadata: place, data: { hosts: "theirs" } },
      aUnit("north"),
    ]);
    await expect
      .poll(() => cluster.list(Event, { fields: "reason=HostsNameTaken" }))
      .toMatchObject([{ involvedObject: { name: "north" } }]);

    expect((await cluster.get(ConfigMap, place)).data).toEqual({ hosts: "theirs" });
    await cluster.delete(ConfigMap, place);
  });
});

it("makes every root of the demo Ready", async () => {
  await cluster.namespace("demo-sites");
  await cluster.apply(readObjects(packagePath("functions/sites/examples/demo.yaml")));

  expect((await cluster.waitFor(EDeployment, at("till", "demo-sites"))).status?.readyReplicas).toBe(3);
  expect(conditionOf(await cluster.waitFor(NodeGroup, at("stores")), "Ready")?.message).toBe("Units in the group: 2");
  expect((await cluster.waitFor(NodeUnit, at("harbour"))).status?.readyRate).toBe("1/1");
});

it("deletes no Deployment for a mistyped unit, and never a copy of one", async () => {
  const deploy = (nodeUnits: string[]) =>
    cluster.apply([anEDeployment("app", { replicas: 0, placement: { nodeUnits } })]);
  await cluster.apply([aUnit("east"), aUnit("west")]);
  await deploy(["east", "west"]);
  await cluster.waitFor(EDeployment, inDefault("app"));
  const { labels, ownerReferences } = (await child("app-west")).metadata;
  const metadata = { ...inDefault("debug"), labels, ownerReferences };
  const { spec } = anEDeployment("debug", { replicas: 0 });
  await cluster.apply([{ apiVersion: "apps/v1", kind: "Deployment", metadata, spec }]);

  await deploy(["east", "wset"]);
  const app = await cluster.waitFor(EDeployment, inDefault("app"), "UnresolvedRefs");
  expect(conditionOf(app, "ResolvedRefs")).toMatchObject({ status: "False", message: "NodeUnit wset does not exist" });
  expect(await childNames()).toEqual(["app-east", "app-west", "debug"]);

  await deploy(["east"]);
  await cluster.waitFor(EDeployment, inDefault("app"));
  expect(await childNames()).toEqual(["app-east", "debug"]);
});
