import { conditionOf, isOwnedBy } from "lull/kinds";
import { expect, it } from "vitest";
import { mergePatch } from "../../../shared/util/json.ts";
import { GATEWAY_NAMESPACE, TENANT_LABEL } from "../labels.ts";
import { settings, stored } from "../testing/builders.ts";
import { aGateway } from "../testing/gateways.ts";
import { accepted, gatewaySpecOfKubeGems, leftByOperator } from "../testing/kubegems.ts";
import { World } from "../testing/world.ts";
import { admission } from "./admission.ts";

const SWITCH = "allow-snippet-annotations";
const OFF = { configMapData: { [SWITCH]: "false" } };
const edge = { name: "edge" };
const at = { namespace: GATEWAY_NAMESPACE, name: "edge" };
const POD = "/spec/template/spec";
const add = (path: string, value: unknown) => [{ op: "add", path, value }];

/** KubeGems' gateway `edge`, with snippets off unless `spec` says otherwise. `edits` patch its children, by kind. */
async function takenOver(spec = {}, edits = {}) {
  const world = new World();
  world.add(aGateway(gatewaySpecOfKubeGems("notenant", "edge", { ...OFF, ...spec })));
  world.add(stored("Namespace", GATEWAY_NAMESPACE));
  const root = () => world.find("TenantGateway", edge);
  for (const each of Object.values(leftByOperator(root(), stored("NginxIngressController", "edge")))) world.add(each);
  for (const [kind, body] of Object.entries(edits)) world.patch(kind, at, body);
  const settle = async () => {
    for (let round = 0; round < 2; round++) {
      const { metadata, spec } = world.find("Deployment", at);
      const counts = { replicas: spec.replicas, updatedReplicas: spec.replicas, availableReplicas: spec.replicas };
      world.patch("Deployment", at, { status: { observedGeneration: metadata.generation, ...counts } });
      await world.settle(() => 0);
    }
  };
  const contents = () => {
    const [deployment, service, configMap] = ["Deployment", "Service", "ConfigMap"].map((kind) => world.find(kind, at));
    return {
      deployment: deployment.spec,
      service: service.spec,
      data: configMap.data,
      team: service.metadata.labels?.team,
    };
  };
  const before = contents();
  await settle();
  const change = (...patch: Parameters<World["patch"]>) => {
    world.patch(...patch);
    return settle();
  };
  return { world, root, before, contents, change, ready: () => conditionOf(root(), "Ready") };
}

it("adopts the operator's objects as they are", async () => {
  const { world, root, before, contents, ready } = await takenOver();
  expect([contents(), ready().reason]).toEqual([before, "Ready"]);
  for (const kind of ["Deployment", "Service", "ConfigMap", "ServiceAccount"])
    expect(isOwnedBy(world.find(kind, at), root())).toBe(true);
});

const startupProbe = { httpGet: { port: 10254, scheme: "HTTP" }, periodSeconds: 10 };

it.each([
  ["turn off snippet annotations (which no Ingress uses)", { configMapData: undefined }, {}],
  ["turn off snippet annotations", { configMapData: { [SWITCH]: "true" } }, {}],
  ["ConfigMap's data.by-hand", {}, { ConfigMap: { data: { "by-hand": "1" } } }],
  ["Service's spec.ports[ssh]", {}, { Service: add("/spec/ports/-", { name: "ssh", port: 22, nodePort: 30022 }) }],
  ["Service's spec.ports[http].port", {}, { Service: add("/spec/ports/1/port", 8080) }],
  ["Service's spec.type", { type: "LoadBalancer" }, { Service: { spec: { type: "NodePort" } } }],
  ["Service's metadata.labels.team", {}, { Service: { metadata: { labels: { team: "web" } } } }],
  ["Deployment's spec.replicas", {}, { Deployment: { spec: { replicas: 4 } } }],
  ["spec.template.spec.nodeSelector.edge", {}, { Deployment: add(`${POD}/nodeSelector`, { edge: "yes" }) }],
  ["spec.template.spec.containers[log]", {}, { Deployment: add(`${POD}/containers/-`, { name: "log", image: "log" }) }],
  ["containers[edge].startupProbe", {}, { Deployment: add(`${POD}/containers/0/startupProbe`, startupProbe) }],
  ["containers[edge].imagePullPolicy", {}, { Deployment: add(`${POD}/containers/0/imagePullPolicy`, "Always") }],
  [`labels.${TENANT_LABEL}`, { workload: { resources: {}, extraLabels: { [TENANT_LABEL]: "other" } } }, {}],
])("holds, until the takeover is accepted: %s", async (text, spec, edits) => {
  const { root, before, contents, change, ready } = await takenOver(spec, edits);
  expect(contents()).toEqual(before);
  expect(ready()).toMatchObject({ reason: "TakeoverHeld", message: expect.stringContaining(text) });
  expect(conditionOf(root(), "RolledOut").status).toBe("True");

  await change("TenantGateway", edge, accepted);
  const { deployment, service, data, team } = contents();
  const plain = (await takenOver({ type: root().spec.type })).contents();
  expect([deployment.template.spec, deployment.replicas, service, data, team]).toEqual([
    plain.deployment.template.spec,
    1,
    plain.service,
    plain.data,
    undefined,
  ]);
  expect([deployment.template.metadata, ready().reason]).toEqual([plain.deployment.template.metadata, "Ready"]);
});

it("names the Ingresses of its class that have a snippet, and ends that hold when the spec turns them off", async () => {
  const { world, contents, change, ready } = await takenOver({ configMapData: undefined });
  const annotations = { "nginx.ingress.kubernetes.io/server-snippet": "deny all;" };
  const anIngress = (name: string, ingressClassName: string, annotations = {}) =>
    stored("Ingress", name, { spec: { ingressClassName } }, { namespace: "web", annotations });
  world.add(anIngress("guarded", "edge-notenant", annotations));
  world.add(anIngress("plain", "edge-notenant"));
  world.add(anIngress("elsewhere", "other", annotations));
  await change("TenantGateway", edge, {});
  expect(ready().message).toContain("(which these Ingresses use: web/guarded)");

  await change("TenantGateway", edge, { spec: OFF });
  expect([contents().data, ready().reason]).toEqual([OFF.configMapData, "Ready"]);
});

it("follows its spec and undoes later edits, while it keeps what is held", async () => {
  const tolerations = [{ operator: "Exists" }];
  const edits = { Deployment: { spec: { replicas: 4, template: { spec: { tolerations } } } } };
  const { contents, change, ready } = await takenOver({}, edits);
  await change("Deployment", at, add(`${POD}/hostPID`, true));
  await change("ConfigMap", at, { data: { [SWITCH]: "true" } });
  await change("TenantGateway", edge, { spec: { replicas: 2, image: { tag: "v1.3.1" } } });

  const { deployment, data } = contents();
  expect(deployment.template.spec).toEqual({
    serviceAccountName: "edge",
    tolerations,
    containers: [expect.objectContaining({ image: "docker.io/kubegems/ingress-nginx-controller:v1.3.1" })],
  });
  expect([deployment.replicas, data]).toEqual([2, OFF.configMapData]);
  expect(ready().message).toContain("change the Deployment's spec.template.spec.tolerations:");
});

const mirrored = { repository: "mirror.example/nginx", tag: "v1.3.0", pullPolicy: "Always" };
const withData = (data: object) => ({ configMapData: { ...OFF.configMapData, ...data } });

it.each([
  ["spec.image.repository", { image: mirrored }, { image: { tag: "v1.3.1" } }],
  ["spec.configMapData.http-snippet", withData({ "http-snippet": "a;" }), withData({ "http-snippet": "b;" })],
  ["spec.configMapData.log-format", withData({ "log-format": "a\nb" }), withData({ "log-format": "a\nc" })],
])("runs on with KubeGems' %s, but takes no other such value", async (field, spec, other) => {
  const { root, before, contents, change, ready } = await takenOver(spec);
  const ctx = { settings, read: { get: async () => undefined, list: async () => [] }, once: (_, run) => run() };
  const changed = { ...root(), spec: mergePatch(root().spec, other) };
  const refusal = [expect.stringContaining(field)];
  expect(await admission.check(root(), undefined, ctx)).toEqual(refusal);
  expect(await admission.check(root(), root(), ctx)).toEqual([]);
  expect(await admission.check(changed, root(), ctx)).toEqual(refusal);

  await change("TenantGateway", edge, { ...accepted, spec: { replicas: 2 } });
  const scaled = { ...before, deployment: { ...before.deployment, replicas: 2 } };
  expect([contents(), ready().reason]).toEqual([scaled, "Ready"]);
  expect(conditionOf(root(), "UnsafeValues").message).toContain(field);

  await change("TenantGateway", edge, { spec: other });
  expect([contents(), ready().reason]).toEqual([scaled, "InvalidSpec"]);
});

it.each([{ baseDomain: "*.Example.com" }, { ingressClass: `${"a".repeat(60)}.example` }])(
  "runs with %j",
  async (spec) => {
    expect((await takenOver(spec)).ready().reason).toBe("Ready");
  },
);
