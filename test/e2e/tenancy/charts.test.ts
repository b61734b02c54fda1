import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import {
  ConfigMap,
  conditionOf,
  Deployment,
  Job,
  keyFor,
  Namespace,
  Secret,
  Service,
  ServiceAccount,
  StatefulSet,
} from "lull/kinds";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { freePort, LOOPBACK } from "../../../cli/dev/loopback.ts";
import { packagePath } from "../../../cli/paths.ts";
import { Controller } from "../../../functions/tenancy/api.ts";
import { configMapChart, openChart } from "../../../functions/tenancy/helm/charts.ts";
import { template } from "../../../functions/tenancy/helm/template.ts";
import { alarmNameOf, listAlarms } from "../../../shared/knative/alarms.ts";
import { loadKubeConfig } from "../../../shared/kube/kubeconfig/config.ts";
import { dataJson, hasUpstream, upstreamObjects, upstreamPath } from "../../support/data.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { useInvariants } from "./invariants.ts";
import {
  APPLIER,
  aChart,
  aChartMap,
  aController,
  aHookJob,
  aPage,
  at,
  entryOf,
  example,
  forgetControllers,
  fromConfigMap,
  HOME,
  install,
  statesOf,
  synced,
} from "./objects.ts";
import { hasRegistry, helmIn, serveRepository, startRegistry } from "./registries.ts";

const folder = mkdtempSync(join(tmpdir(), "lull-charts-"));
const repository = await serveRepository(folder);
const registryPort = await freePort();
const registry = `oci://${LOOPBACK}:${registryPort}/charts`;
const settings = { CHART_HOME: folder, LULL_CHART_REPOSITORIES: `${repository.url}/listed,${registry}` };
const cluster = useCluster({ functions: "tenancy", simulate: true, settings });
useInvariants(cluster, { mayAdopt: ({ metadata }) => metadata.namespace === "shop" });

const helm = (...args: string[]) => helmIn(cluster, folder, ...args);
const TENANTS = "by-helm directory keys archive repository oci unbound-app refused shop".split(" ");

beforeAll(async () => {
  cpSync(packagePath("functions/tenancy/examples/charts"), folder, { recursive: true });
  await helm("create", "web");
  await helm("package", "web");
  await helm("repo", "index", ".");
  await cluster.apply([
    ...example("applier-rbac.yaml"),
    ...TENANTS.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  ]);
  await cluster.namespace("unbound");
});

afterEach(() => forgetControllers(cluster));

afterAll(() => {
  repository.stop();
  rmSync(folder, { recursive: true, force: true });
});

const archiveMap = (name: string, archive: Buffer) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: at(name),
  binaryData: { "chart.tgz": archive.toString("base64") },
});
const fromUrl = (url: string, more = {}) =>
  aChart("web", {}, { source: { repository: { url, version: "0.1.0" } }, ...more });

it.skipIf(!hasUpstream)("upstream's examples install unchanged, as the dry run said they would", async () => {
  cpSync(upstreamPath("tenancy/charts"), folder, { recursive: true });
  const root = `Controller/${HOME}/example-controller`;
  await cluster.settled();
  cluster.dev.broker.transit = () => [];
  await cluster.apply(upstreamObjects("tenancy/examples/example-controller.yaml"), HOME);
  expect((await cluster.reconcile("tenancy", `${root}?dryRun=true`)).plan).toEqual(
    dataJson("tenancy/dry-run.json").cases[0].plan,
  );
  expect(await cluster.find(Namespace, { name: "foo" })).toBeUndefined();

  cluster.restoreTransit();
  // The new namespace costs events, which a catch-up would make up for.
  await cluster.until(
    "the example",
    async () => (await cluster.reconcile("tenancy", root)).status.updatedTenancies[0]?.ready,
  );
  expect((await cluster.get(Deployment, at("foo", "foo"))).metadata.labels.chart).toBe("nginx-example-dev");
  expect((await cluster.get(Service, at("nginx-statefulset-example", "foo"))).spec.ports[0].port).toBe(8080);
  await cluster.get(StatefulSet, at("nginx", "foo"));
  expect(entryOf(await cluster.waitFor(Controller, at("example-controller")), "foo")).toMatchObject({
    chartMessages: [{ chartName: "deployment-example" }, { chartName: "statefulset-example(nginx)" }],
    replicationControllerStatus: [{ ready: "2/2" }, { ready: "3/3" }],
    podStatus: Array(5).fill({ phase: "Running" }),
  });

  await cluster.settled();
  await cluster.kubectl(["create", "-n", "default", "-f", upstreamPath("tenancy/examples/empty-controller.yaml")]);
  expect((await cluster.waitFor(Controller, at("example-controller", "default"))).status.updatedTenancies).toEqual([]);
});

describe("a chart from helm create gives the objects of helm install", () => {
  const chosen = {
    releaseName: "web",
    values: { replicaCount: 2, podLabels: { on: "yes" } },
    settings: [{ key: "image.tag", value: "1.27" }],
  };
  let expected: unknown;

  async function objectsIn(namespace: string) {
    const lists = await Promise.all(
      [Deployment, Service, ServiceAccount].map((kind) =>
        cluster.list(kind, { namespace, labels: { matchLabels: { "app.kubernetes.io/instance": "web" } } }),
      ),
    );
    return lists.flat().map(({ metadata: { name, labels, annotations = {} }, status: _, ...rest }) => ({
      name,
      labels,
      annotations: Object.entries(annotations).filter(
        ([key]) => !/^(lull\.dev|meta\.helm\.sh|deployment\.kubernetes\.io)\//.test(key),
      ),
      ...rest,
      spec: { ...rest.spec, clusterIP: undefined, clusterIPs: undefined },
    }));
  }

  async function check(namespace: string, chart: object) {
    const root = await install(cluster, aController(namespace, { [namespace]: [{ ...chart, ...chosen }] }));
    expect(await objectsIn(namespace)).toEqual(expected);
    expect(entryOf(root, namespace).podStatus).toHaveLength(2);
  }

  beforeAll(async () => {
    writeFileSync(join(folder, "chosen.json"), JSON.stringify(chosen.values));
    await helm("install", "web", "./web", "-n", "by-helm", "-f", "chosen.json", "--set-string", "image.tag=1.27");
    expected = await objectsIn("by-helm");
    expect(expected).toHaveLength(3);
  });

  it("from a directory", () => check("directory", aChart("web")));

  it("from a ConfigMap with a key for each file", async () => {
    const files = readdirSync(join(folder, "web"), { recursive: true, encoding: "utf8" }).filter((path) =>
      statSync(join(folder, "web", path)).isFile(),
    );
    const data = Object.fromEntries(
      files.map((path) => [path.replaceAll("/", "__"), readFileSync(join(folder, "web", path), "utf8")]),
    );
    await cluster.apply([{ apiVersion: "v1", kind: "ConfigMap", metadata: at("keys"), data }]);
    await check("keys", fromConfigMap("keys"));
  });

  it("from a ConfigMap with an archive", async () => {
    await cluster.apply([archiveMap("archive", readFileSync(join(folder, "web-0.1.0.tgz")))]);
    await check("archive", fromConfigMap("archive"));
  });

  it("from a listed Helm repository, which is asked once", async () => {
    await check("repository", fromUrl(`${repository.url}/listed/stable`));
    await cluster.sweep("tenancy");
    expect(repository.requests.splice(0)).toEqual(["/listed/stable/index.yaml", "/listed/stable/web-0.1.0.tgz"]);
  });

  it.skipIf(!hasRegistry)("from an OCI registry", async ({ onTestFinished }) => {
    const server = await startRegistry(cluster, folder, registryPort);
    onTestFinished(() => server.stop(0));
    await helm("push", "web-0.1.0.tgz", registry, "--plain-http");
    await check("oci", fromUrl(registry));
  });
});

it("a release keeps its hook's key through an upgrade and a handover, and runs its Job once in a revision", async () => {
  const secret = (metadata: string) =>
    `{ apiVersion: v1, kind: Secret, metadata: { ${metadata} }, data: { key: {{ randAlphaNum 9 | b64enc }} } }`;
  const job = aHookJob("seed", {});
  await cluster.apply([
    aChartMap("shop", [
      `{{ if .Release.IsInstall }}\n${secret("name: db-key, annotations: { helm.sh/hook: pre-install }")}\n{{ end }}`,
      secret("name: password"),
      { ...job, spec: { ...job.spec, ttlSecondsAfterFinished: 0 } },
    ]),
  ]);
  const runs = new Set();
  await cluster.watch(Job, (_, { metadata }) => runs.add(metadata.uid), { namespace: "shop" });
  const shop = (name: string, v: string, more = {}) =>
    aController(name, { shop: [fromConfigMap("shop", { v })] }, more);
  const revise = async (v: string) => {
    await install(cluster, shop("giver", v));
    await expect.poll(() => cluster.find(Job, at("seed", "shop"))).toBeUndefined();
  };
  const secrets = async () =>
    (await cluster.list(Secret, { namespace: "shop" })).map(({ metadata: { name, uid }, data }) => [name, uid, data]);

  await revise("1");
  const [key] = await secrets();
  await revise("2");
  const before = await secrets();
  expect(before).toEqual([key, expect.arrayContaining(["password"])]);

  await install(cluster, shop("taker", "2", { adoptExisting: true }), "Conflict");
  await install(cluster, aController("giver", {}));
  await cluster.waitFor(Controller, at("taker"));
  expect(await secrets()).toEqual(before);
  expect(runs.size).toBe(2);
});

it("sets the alarm for a new failure even if the answer to its status is lost", async () => {
  cluster.proxy.intercept(async (call, forward) => {
    const answer = await forward();
    return call.subresource === "status" && call.body.includes("SourceError") ? undefined : answer;
  });
  await synced(cluster, aController("unheard", { unheard: [aChart("unknown")] }));

  const alarm = alarmNameOf("tenancy", keyFor(Controller, at("unheard")));
  expect((await listAlarms(cluster.dev.applier.read, "tenancy")).map(({ metadata }) => metadata.name)).toContain(alarm);
});

it("a protected namespace, a path as a chart and an unlisted repository are Invalid, and get no request", async () => {
  const charts = [
    aChart("../x"),
    fromUrl(`${repository.url}/listed-not`),
    fromUrl(`${repository.url}/listed/../other`, { releaseName: "dots" }),
  ];
  const root = await install(
    cluster,
    aController("invalid", { "kube-system": [aChart("hello")], "Not a name": [aChart("hello")], refused: charts }),
    "Invalid",
  );

  expect(Object.values(statesOf(root))).toEqual(Array(5).fill("Invalid"));
  expect(repository.requests).toEqual([]);
  expect(cluster.proxy.calls.filter(({ namespace }) => namespace === "kube-system")).toEqual([]);
});

describe("the applier's rights", () => {
  it("an unbound applier is Forbidden and makes nothing; once it is bound, a sweep gives Ready", async () => {
    const root = await install(
      cluster,
      aController("app", { "unbound-app": [aChart("hello")], "unbound-new": [aChart("hello")] }, {}, "unbound"),
      "Forbidden",
    );
    expect(Object.values(statesOf(root))).toEqual(["Forbidden", "Forbidden"]);
    expect(await cluster.sweep("tenancy")).toMatchObject({ outcome: "done" });
    expect(await cluster.find(Namespace, { name: "unbound-new" })).toBeUndefined();
    expect(await cluster.list(Deployment, { namespace: "unbound-app" })).toEqual([]);
    expect(await cluster.list(Secret, { namespace: "unbound" })).toEqual([]);

    await install(cluster, aController("app", { "unbound-app": [aChart("hello")] }, {}, "unbound"), "Forbidden");
    await cluster.kubectl([
      "create",
      "clusterrolebinding",
      "unbound",
      "--clusterrole=lull-tenancy-applier",
      "--serviceaccount=unbound:lull-applier",
    ]);
    await cluster.until(
      "a sweep to succeed",
      async () =>
        (await cluster.sweep("tenancy")) &&
        statesOf(await cluster.get(Controller, root.metadata))["unbound-app/hello"] === "Applied",
    );
    await cluster.waitFor(Controller, root.metadata);
  });

  it("a Controller with no rights stops at its first tenancies, and goes on once it has one", async () => {
    const names = Array.from({ length: 12 }, (_, i) => `idle-${10 + i}`);
    const controller = aController("idle", Object.fromEntries(names.map((name) => [name, []])), {}, "default");
    const pass = () => cluster.reconcile("tenancy", "Controller/default/idle");
    const kubectl = (command: string) => cluster.kubectl(command.split(" "));
    cluster.proxy.reset();
    const root = await install(cluster, controller, "Forbidden");
    expect(conditionOf(root, "Ready").message).toContain("may neither get Secrets in default nor create Namespaces");

    await cluster.settled();
    await pass();
    const { resourceVersion } = (await cluster.get(Controller, root.metadata)).metadata;
    await pass();
    expect((await cluster.get(Controller, root.metadata)).metadata.resourceVersion).toBe(resourceVersion);
    const asked = cluster.proxy.calls.filter(({ resource, name }) => resource === "namespaces" && names.includes(name));
    expect([...new Set(asked.map(({ name }) => name))].sort()).toEqual(names.slice(0, 4));

    await kubectl("create clusterrole idle --verb=create --resource=namespaces");
    await kubectl("create clusterrolebinding idle --clusterrole=idle --serviceaccount=default:lull-applier");
    await cluster.until(
      "a pass to succeed",
      async () => (await pass()) && cluster.find(Namespace, { name: "idle-21" }),
    );
    await cluster.waitFor(Controller, root.metadata);
    await kubectl("delete clusterrolebinding idle");
  });

  it("a tenancy without rights holds up no later one", async () => {
    const closed = Object.fromEntries([1, 2, 3, 4, 5].map((i) => [`closed-${i}`, [aChart("hello")]]));
    await cluster.namespace("partial");
    const binding =
      "create rolebinding all -n partial --clusterrole=cluster-admin --serviceaccount=partial:lull-applier";
    await cluster.kubectl(binding.split(" "));
    const root = await synced(cluster, aController("some", { ...closed, partial: [aChart("hello")] }, {}, "partial"));
    expect(Object.values(statesOf(root))).toEqual([...Array(5).fill("Forbidden"), "Applied"]);
  });

  it("a chart is Forbidden with all the kinds that the applier lacks", async () => {
    await cluster.apply([
      aChartMap("wide", [
        aPage("allowed"),
        { apiVersion: "v1", kind: "LimitRange", metadata: { name: "limits" } },
        { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: { name: "fast" }, provisioner: "none" },
      ]),
    ]);
    const root = await install(cluster, aController("wide", { refused: [fromConfigMap("wide")] }), "Forbidden");
    expect(entryOf(root, "refused").chartMessages[0].errorMessage).toContain(
      "the applier lacks get, create, patch, delete on LimitRange, StorageClass. ",
    );
    expect(await cluster.find(ConfigMap, at("allowed", "refused"))).toBeUndefined();
  });

  it("bind lookup in a pod too, where helm has a token and no kubeconfig", async ({ onTestFinished }) => {
    const { plane } = cluster.dev;
    const tokenFile = join(folder, "token");
    writeFileSync(
      tokenFile,
      loadKubeConfig({ kubeconfig: await plane.kubeconfigFor("lull-tenancy", "pod.kubeconfig") }).getCurrentUser()
        .token,
    );
    vi.stubEnv("PATH", dirname(plane.programs.helm));
    onTestFinished(() => void vi.unstubAllEnvs());
    const peek = aChartMap("peek", [
      aPage("peek", { found: "{{ (lookup `v1` `ServiceAccount` `multi-tenancy` `lull-applier`).kind }}" }),
    ]);
    const chart = await openChart(configMapChart(peek).packed);
    const render = (as: string) =>
      template(
        {
          release: {
            namespace: "refused",
            chartName: "peek",
            releaseName: "peek",
            label: "peek",
            spec: { chartName: "peek" },
          },
          chart,
          values: {},
          revision: 1,
          groups: [],
          isUpgrade: false,
          as,
          cluster: { server: plane.server, caFile: plane.credentials.certFile, tokenFile },
        },
        AbortSignal.timeout(90_000),
      );

    expect((await render(APPLIER)).documents[0].text).toContain('"found":"ServiceAccount"');
    await expect(render("system:serviceaccount:default:lull-applier")).rejects.toThrow(
      'User "system:serviceaccount:default:lull-applier" cannot get',
    );
  });
});
