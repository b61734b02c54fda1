import { ConfigMap, conditionOf, Deployment, Event, isTerminating, Job, Namespace, Pod, Secret } from "lull/kinds";
import { afterEach, beforeAll, describe, expect, it } from "vitest";
import { Controller } from "../../../functions/tenancy/api.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import { hasLanded } from "../../../testing/proxy.ts";
import { dataJson } from "../../support/data.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { useInvariants } from "./invariants.ts";
import {
  aChart,
  aChartMap,
  aController,
  aFeaturesController,
  aHookJob,
  aPage,
  at,
  entryOf,
  example,
  forgetControllers,
  fromConfigMap,
  HOME,
  helmCalls,
  install,
  recordsOf,
  statesOf,
  synced,
} from "./objects.ts";

const cluster = useCluster({ functions: "tenancy", simulate: true });
useInvariants(cluster, { mayAdopt: ({ metadata }) => metadata.namespace === "heirs" });

/** Made ahead, since a new namespace costs events. Scenarios that need lull to make one sweep by hand. */
const TENANTS =
  "steady scaled unready drifting password raced hooked failing pruned ordered features deleted orphaned team-app shared old handmade heirs renamed edited paused forgotten few many".split(
    " ",
  );

beforeAll(async () => {
  await cluster.apply([
    ...example("applier-rbac.yaml"),
    ...TENANTS.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  ]);
  await cluster.apply(example("features.yaml").slice(0, 1), HOME);
  await cluster.namespace();
});

afterEach(() => forgetControllers(cluster));

const hello = (name: string, settings = {}, more = {}) =>
  aController(name, { [name]: [aChart("hello", settings)] }, more);
const pass = (name: string) => cluster.reconcile("tenancy", `Controller/${HOME}/${name}`);
const entry = async (name: string) => entryOf(await cluster.get(Controller, at(name)), name);
const gone = (kind, place) =>
  cluster.until(`${kind.kind} ${place.name} to go`, async () => !(await cluster.find(kind, place)));
const imageOf = async (place) => (await cluster.find(Deployment, place))?.spec?.template.spec?.containers[0].image;
const passwordIn = async (namespace: string) => (await cluster.find(Secret, at("app", namespace)))?.data?.password;
const jobsMade = (namespace: string) =>
  cluster.proxy.calls
    .filter((call) => call.resource === "jobs" && call.namespace === namespace && call.isWrite && call.status === 201)
    .map(({ name }) => name);

async function endPodOf(job: string, namespace: string, phase: string) {
  const pod = await cluster.until(`the pod of ${job}`, async () =>
    (await cluster.list(Pod, { namespace, labels: { matchLabels: { "job-name": job } } })).find(
      (each) => each.status?.phase === "Pending" && !isTerminating(each),
    ),
  );
  await cluster.patch(Pod, pod.metadata, { status: { phase } }, "status");
}

describe("a release", () => {
  it("another pass writes nothing and starts no helm", async () => {
    const root = await install(cluster, hello("steady", { replicas: "2" }));
    expect(helmCalls(cluster)).not.toEqual([]);
    expect(conditionOf(root, "Ready")?.message).toBe("1 of 1 tenancies are ready");
    await cluster.settled();
    cluster.proxy.reset();

    expect(await pass("steady")).toMatchObject({ outcome: "done", writes: [] });
    expect(helmCalls(cluster)).toEqual([]);
  });

  it("a changed setting upgrades its own release, and no other", async () => {
    const both = (replicas: string) =>
      aController("scaled", { scaled: [aChart("hello", { replicas }), aChart("hello", {}, { releaseName: "other" })] });
    await install(cluster, both("2"));
    const other = await cluster.get(Deployment, at("other", "scaled"));

    expect(entryOf(await install(cluster, both("3")), "scaled")).toMatchObject({
      chartMessages: [
        { chartName: "hello", settingMap: { replicas: "3" }, revision: 2, state: "Applied" },
        { chartName: "hello(other)", revision: 1 },
      ],
      replicationControllerStatus: [{ ready: "1/1" }, { replicationControllerName: "scaled", ready: "3/3" }],
    });
    expect((await cluster.get(Deployment, other.metadata)).metadata.resourceVersion).toBe(
      other.metadata.resourceVersion,
    );
  });

  it("the status follows its own pods, without helm", async () => {
    const [{ podName }] = entryOf(await install(cluster, hello("unready")), "unready").podStatus;
    const pod = await cluster.get(Pod, at(podName, "unready"));
    await cluster.settled();
    cluster.proxy.reset();

    await cluster.apply([
      {
        apiVersion: "v1",
        kind: "Pod",
        metadata: at("unready-7", "unready"),
        spec: { containers: [{ name: "a", image: "nginx:1.27" }] },
      },
    ]);
    const containerStatuses = pod.status.containerStatuses.map((each) => ({ ...each, ready: false }));
    await cluster.patch(
      Pod,
      pod.metadata,
      { status: { containerStatuses, conditions: [{ type: "Ready", status: "False" }] } },
      "status",
    );
    const unready = await cluster.waitFor(Controller, at("unready"), "WorkloadsNotReady");
    expect(entryOf(unready, "unready").podStatus).toEqual([{ podName, phase: "Unavailable" }]);

    await cluster.delete(Pod, pod.metadata);
    await cluster.waitFor(Controller, at("unready"));
    await expect
      .poll(async () => (await entry("unready")).podStatus)
      .toEqual([{ podName: expect.not.stringMatching(podName), phase: "Running" }]);
    expect(helmCalls(cluster)).toEqual([]);
  });

  it("a Pod's event reads only the workloads, unless one of them needs a repair", async () => {
    const server = {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "server" },
      spec: {
        selector: { matchLabels: { app: "server" } },
        template: {
          metadata: { labels: { app: "server" } },
          spec: { containers: [{ name: "a", image: "nginx:1.27" }] },
        },
      },
    };
    const pages = (count: number) => Array.from({ length: count }, (_, i) => aPage(`page-${i}`));
    await cluster.apply([aChartMap("few", [server, ...pages(2)]), aChartMap("many", [server, ...pages(29)])]);
    await install(cluster, aController("sized", { few: [fromConfigMap("few")], many: [fromConfigMap("many")] }));
    await cluster.settled();
    cluster.dev.broker.transit = () => [];
    const callsFor = async (namespace: string, kind = "Pod", apiversion = "v1") => {
      await cluster.settled();
      cluster.proxy.reset();
      await cluster.event("tenancy", {
        type: "dev.knative.apiserver.ref.update",
        apiversion,
        kind,
        namespace,
        name: "x",
      });
      return cluster.proxy.calls.filter((call) => call.namespace === namespace).map(({ resource }) => resource);
    };
    const page = () => cluster.find(ConfigMap, at("page-0", "many"));

    await cluster.delete(ConfigMap, at("page-0", "many"));
    expect(await callsFor("few")).toEqual(["deployments", "replicasets", "pods"]);
    expect(await callsFor("many")).toEqual(["deployments", "replicasets", "pods"]);
    await callsFor("many", "Deployment", "apps/v1");
    expect(await page()).toBeDefined();

    await cluster.delete(ConfigMap, at("page-0", "many"));
    await cluster.delete(Deployment, at("server", "many"));
    await callsFor("many");
    expect(await cluster.find(Deployment, at("server", "many"))).toBeDefined();
    expect(await page()).toBeDefined();
    cluster.restoreTransit();
  });

  it("drift is repaired, and kubectl scale stands", async () => {
    const place = at("drifting", "drifting");
    await install(cluster, hello("drifting"));
    const { uid } = (await cluster.get(Deployment, place)).metadata;
    await cluster.delete(Deployment, place);
    await expect.poll(async () => (await cluster.find(Deployment, place))?.metadata.uid ?? uid).not.toBe(uid);

    await cluster.kubectl(["scale", "-n", "drifting", "deployment/drifting", "--replicas=2"]);
    await cluster.kubectl(["set", "image", "-n", "drifting", "deployment/drifting", "server=nginx:1.0"]);
    await expect.poll(() => imageOf(place)).toBe("nginx:1.27");
    await expect.poll(async () => (await entry("drifting")).replicationControllerStatus[0].ready).toBe("2/2");
    await cluster.settled();
    expect((await pass("drifting")).writes).toEqual([]);
    expect((await cluster.get(Deployment, place)).spec.replicas).toBe(2);
  });

  it("a random password outlasts ten passes, a restart and the deletion of its Secret", async () => {
    await install(cluster, aFeaturesController("password"));
    const password = await passwordIn("password");
    expect(password).toHaveLength(32);
    for (let i = 0; i < 10; i++) await pass("password");
    await cluster.kill("tenancy");
    await cluster.settled();
    await cluster.delete(Secret, at("app", "password"));
    await cluster.sweep("tenancy");

    expect(await passwordIn("password")).toBe(password);
    expect(jobsMade("password")).toEqual(["install"]);
  });

  it("two first passes at once store one password, and apply that", async () => {
    const service = cluster.dev.serving.get("tenancy");
    service.replicas = 2;
    const isFirstRecord = (call) => call.resource === "secrets" && call.method === "POST";
    const stalls = [0, 1].map((replica) =>
      cluster.proxy.stall((call) => isFirstRecord(call) && call.replica === replica),
    );
    await cluster.apply([aFeaturesController("raced")]);
    const asking = setInterval(() => pass("raced").catch(() => {}), 500);
    const calls = await Promise.all(stalls.map(({ reached }) => reached)).finally(() => clearInterval(asking));
    for (const { release } of stalls) release();
    const root = await cluster.waitFor(Controller, at("raced"));
    service.replicas = 1;

    expect(new Set(calls.map(({ body }) => body)).size).toBe(2);
    await expect.poll(() => calls.map(({ status }) => status).sort()).toEqual([201, 409]);
    expect(await recordsOf(cluster, root)).toHaveLength(1);
    expect(entryOf(root, "raced").chartMessages).toMatchObject([{ revision: 1 }]);
    const sent = cluster.proxy.calls.filter(
      (call) => call.resource === "secrets" && call.namespace === "raced" && call.isWrite,
    );
    expect(new Set(sent.map(({ body }) => JSON.parse(body).data.password))).toEqual(
      new Set([await passwordIn("raced")]),
    );
  });

  it("what leaves the render is pruned, and a kept object outlasts its release", async () => {
    await install(cluster, aFeaturesController("pruned"));
    await cluster.get(ConfigMap, at("extra", "pruned"));
    await install(cluster, aFeaturesController("pruned", { extra: "" }));
    expect(await cluster.find(ConfigMap, at("extra", "pruned"))).toBeUndefined();

    const root = await install(cluster, aController("pruned", { pruned: [] }));
    expect(entryOf(root, "pruned")).toMatchObject({
      chartMessages: [],
      replicationControllerStatus: [],
      podStatus: [],
    });
    expect(await recordsOf(cluster, root)).toEqual([]);
    expect(await cluster.find(ConfigMap, at("kept", "pruned"))).toBeDefined();
    for (const kind of [Deployment, Secret]) expect(await cluster.list(kind, { namespace: "pruned" })).toEqual([]);
    expect(await cluster.list(Job, { namespace: "pruned" })).toHaveLength(2);
  });

  it("is upgraded when its ConfigMap is edited, and stays in force while that is broken", async () => {
    const textOf = async () => (await cluster.find(ConfigMap, at("page", "edited")))?.data?.text;
    await cluster.apply([aChartMap("edited", [aPage("page", { text: "one" })])]);
    await install(cluster, aController("edited", { edited: [fromConfigMap("edited")] }));
    await cluster.apply([aChartMap("edited", [aPage("page", { text: "two {{ .Release.IsUpgrade }}" })])]);
    await expect.poll(textOf).toBe("two true");

    await cluster.apply([aChartMap("edited", ["{{ broken"])]);
    await cluster.waitFor(Controller, at("edited"), "RenderFailed");
    await cluster.delete(ConfigMap, at("page", "edited"));
    await pass("edited");
    expect(await textOf()).toBe("two true");
    expect((await entry("edited")).chartMessages).toMatchObject([{ state: "RenderFailed", revision: 2 }]);
  });

  it("hands its objects to a renamed release with no Conflict", async () => {
    await cluster.apply([aChartMap("renamed", [aPage("page", { by: "{{ .Release.Name }}" })])]);
    for (const releaseName of ["b", "a"])
      await install(cluster, aController("renamed", { renamed: [fromConfigMap("renamed", {}, { releaseName })] }));

    expect((await cluster.get(ConfigMap, at("page", "renamed"))).data).toEqual({ by: "a" });
    expect(
      (await cluster.list(Event, { namespace: HOME })).filter(
        ({ involvedObject, type }) => involvedObject.name === "renamed" && type === "Warning",
      ),
    ).toEqual([]);
  });

  it("is repaired after a pause", async () => {
    await install(cluster, hello("paused"));
    await cluster.patch(Controller, at("paused"), { metadata: { annotations: { "lull.dev/paused": "true" } } });
    await cluster.waitFor(Controller, at("paused"), undefined, "Paused");
    await cluster.delete(ConfigMap, at("paused", "paused"));
    expect((await pass("paused")).outcome).toBe("paused");

    await cluster.patch(Controller, at("paused"), { metadata: { annotations: null } });
    await cluster.until("the page to return", () => cluster.find(ConfigMap, at("paused", "paused")));
  });

  it("keeps its password, and runs no hook, when its record is lost", async () => {
    const root = await install(cluster, aFeaturesController("forgotten"));
    const password = await passwordIn("forgotten");
    await cluster.delete(Secret, (await recordsOf(cluster, root))[0].metadata);
    await pass("forgotten");

    expect(await recordsOf(cluster, root)).toHaveLength(1);
    expect(await passwordIn("forgotten")).toBe(password);
    expect(jobsMade("forgotten")).toEqual(["install"]);
  });
});

describe("hooks", () => {
  it("the install Job completes before the Deployment exists, and an upgrade runs only its own, once", async () => {
    const made = cluster.proxy.stall((call) => call.resource === "deployments" && call.isWrite);
    await cluster.apply([aFeaturesController("hooked")]);
    await made.reached;
    expect(conditionOf(await cluster.get(Job, at("install", "hooked")), "Complete")?.status).toBe("True");
    made.release();
    await cluster.waitFor(Controller, at("hooked"));
    expect(jobsMade("hooked")).toEqual(["install"]);

    await install(cluster, aFeaturesController("hooked", { tag: "1.19.0" }));
    await pass("hooked");
    expect(jobsMade("hooked")).toEqual(["install", "upgrade"]);
    expect(await imageOf(at("app", "hooked"))).toBe("nginx:1.19.0");
  });

  it("a failed upgrade Job leaves the objects as they were, until it is deleted and succeeds", async () => {
    const job = aHookJob("migrate", { "helm.sh/hook": "pre-upgrade" }, true);
    await cluster.apply([aChartMap("failing", [aPage("page", { tag: "{{ .Values.tag }}" }), job])]);
    const tagged = (tag: string) => aController("failing", { failing: [fromConfigMap("failing", { tag })] });
    const tag = async () => (await cluster.get(ConfigMap, at("page", "failing"))).data.tag;
    await install(cluster, tagged("old"));
    await install(cluster, tagged("new"), "Progressing");
    await endPodOf("migrate", "failing", "Failed");
    await cluster.waitFor(Controller, at("failing"), "HookFailed");
    await pass("failing");
    expect([await tag(), jobsMade("failing")]).toEqual(["old", ["migrate"]]);

    await cluster.delete(Job, at("migrate", "failing"), { propagationPolicy: "Background" });
    await endPodOf("migrate", "failing", "Succeeded");
    await cluster.waitFor(Controller, at("failing"));
    expect(await tag()).toBe("new");
  });

  it("run by weight and then name, around the objects, and outlast the release", async () => {
    const hook = (name: string, event: string, weight = "0", more = {}) =>
      aPage(name, {}, { "helm.sh/hook": event, "helm.sh/hook-weight": weight, ...more });
    const spent = { "helm.sh/hook-delete-policy": "hook-succeeded" };
    await cluster.apply([
      aChartMap("ordered", [
        hook("a-late", "pre-install", "10"),
        hook("c", "pre-install", "2"),
        aHookJob("b", { "helm.sh/hook": "pre-install", "helm.sh/hook-weight": "2" }),
        hook("z-first", "pre-install", "-1", spent),
        hook("after", "post-install"),
        hook("bye", "pre-delete"),
        hook("last", "post-delete"),
        hook("never", "test,pre-rollback"),
        aPage("page"),
      ]),
    ]);
    const writes = () =>
      cluster.proxy.calls
        .filter((call) => call.namespace === "ordered" && hasLanded(call))
        .map(({ method, name }) => (method === "DELETE" ? `-${name}` : name));
    await install(cluster, aController("ordered", { ordered: [fromConfigMap("ordered")] }));
    expect(writes()).toEqual(["z-first", "b", "c", "a-late", "-z-first", "page", "after"]);

    cluster.proxy.reset();
    await install(cluster, aController("ordered", {}));
    expect(writes()).toEqual(["bye", "-page", "last"]);
  });
});

it("a dry run matches dry-run.json and changes nothing, and nothing shows the password", async () => {
  await cluster.apply(example("features.yaml"), HOME);
  await cluster.waitFor(Controller, at("features"));
  await cluster.settled();
  const old = await passwordIn("features");
  cluster.dev.broker.transit = () => [];
  await cluster.apply([aFeaturesController("features", { extra: "", tag: "1.19.0" })]);
  cluster.proxy.reset();

  const dry = await cluster.reconcile("tenancy", `Controller/${HOME}/features?dryRun=true`);
  expect(dry.plan).toEqual(dataJson("tenancy/dry-run.json").cases[1].plan);
  expect(cluster.proxy.calls.filter(({ isWrite }) => isWrite)).toEqual([]);

  cluster.restoreTransit();
  const answers = [dry, await pass("features"), await cluster.waitFor(Controller, at("features"))];
  await cluster.delete(Secret, at("app", "features"));
  answers.push(await pass("features"));
  const shown = JSON.stringify([answers, cluster.logs, await cluster.list(Event)]);
  for (const password of [old, await passwordIn("features")]) {
    expect(shown).not.toContain(password);
    expect(shown).not.toContain(atob(password));
  }
});

describe("takeover", () => {
  /** The chart's objects, as another writer made them. */
  async function makeAs(fieldManager: string, namespace: string) {
    const labels = { app: "app" };
    const containers = [{ name: "app", image: "nginx:1.18.0" }];
    const metadata = at("app", namespace);
    const objects = [
      [Secret, { metadata, stringData: { password: "from before" } }],
      [
        Deployment,
        {
          metadata,
          spec: {
            replicas: 1,
            selector: { matchLabels: labels },
            template: { metadata: { labels }, spec: { containers } },
          },
        },
      ],
    ] as const;
    for (const [kind, body] of objects)
      await cluster.dev.plane.admin.call({
        method: "POST",
        path: objectPath(kind, metadata).replace(/\/app$/, ""),
        query: { fieldManager },
        body,
      });
    await cluster.until("its pod", async () => (await cluster.list(Pod, { namespace })).length > 0);
  }
  const uidsIn = async (namespace: string) =>
    (await Promise.all([Deployment, Secret, Pod].map((kind) => cluster.list(kind, { namespace }))))
      .flat()
      .map(({ metadata }) => metadata.uid);

  it("a second Controller with the same objects is a Conflict, and changes nothing", async () => {
    await install(cluster, hello("shared"));
    await cluster.settled();
    cluster.proxy.reset();

    const second = await install(
      cluster,
      aController("second", { shared: [aChart("hello", { replicas: "5" })] }, { adoptExisting: true }),
      "Conflict",
    );
    expect(entryOf(second, "shared").chartMessages[0].errorMessage).toContain(`Controller ${HOME}/shared`);
    await cluster.delete(Controller, at("second"));
    await gone(Controller, at("second"));
    expect(cluster.proxy.calls.filter((call) => call.isWrite && call.namespace === "shared")).toEqual([]);
  });

  it("the old operator's objects keep their uids, pods and passwords", async () => {
    await makeAs("multi-tenancy-operator", "old");
    const uids = await uidsIn("old");
    const controller = aFeaturesController("old");
    const held = await install(cluster, controller, "TakeoverHeld");
    expect(entryOf(held, "old").chartMessages[0].errorMessage).toContain("create ConfigMap extra");
    await cluster.patch(Controller, at("old"), { metadata: { annotations: { "lull.dev/takeover": "accept" } } });
    await cluster.waitFor(Controller, at("old"));

    expect(await uidsIn("old")).toEqual(uids);
    expect(atob(await passwordIn("old"))).toBe("from before");
    expect(jobsMade("old")).toEqual([]);
    for (const kind of [Secret, Deployment])
      expect(
        (await cluster.get(kind, at("app", "old"))).metadata.managedFields.map(({ manager }) => manager),
      ).not.toContain("multi-tenancy-operator");
  });

  it("hand-made objects are a Conflict until adoptExisting", async () => {
    await makeAs("kubectl-create", "handmade");
    const uids = await uidsIn("handmade");
    const controller = aFeaturesController("handmade");
    await install(cluster, controller, "Conflict");
    expect(await cluster.find(ConfigMap, at("extra", "handmade"))).toBeUndefined();

    await install(cluster, { ...controller, spec: { ...controller.spec, adoptExisting: true } });
    expect(await uidsIn("handmade")).toEqual(uids);
    expect(atob(await passwordIn("handmade"))).toBe("from before");
  });

  it("adopts the objects of a Controller that is gone, if asked to", async () => {
    await install(cluster, hello("heirs", {}, { deletionPolicy: "Orphan" }));
    await cluster.delete(Controller, at("heirs"));
    await gone(Controller, at("heirs"));
    const heir = (more: object) => aController("heir", { heirs: [aChart("hello")] }, more);

    await install(cluster, heir({}), "Conflict");
    await install(cluster, heir({ adoptExisting: true }));
    expect((await cluster.get(Deployment, at("heirs", "heirs"))).metadata.annotations["lull.dev/controller"]).toBe(
      `${HOME}/heir`,
    );
  });
});

describe("deletion", () => {
  const bindApplier = (home: string, namespace: string) =>
    cluster.kubectl(
      `create rolebinding applier -n ${namespace} --clusterrole=lull-tenancy-applier --serviceaccount=${home}:lull-applier`.split(
        " ",
      ),
    );

  it("a deleted Controller takes its objects along, and with Orphan they stay", async () => {
    const roots = await Promise.all([
      install(cluster, hello("deleted")),
      install(cluster, hello("orphaned", {}, { deletionPolicy: "Orphan" })),
    ]);
    for (const { metadata } of roots) await cluster.delete(Controller, metadata);
    for (const { metadata } of roots) await gone(Controller, metadata);

    expect(await cluster.list(Deployment, { namespace: "deleted" })).toEqual([]);
    expect(await cluster.list(Deployment, { namespace: "orphaned" })).toHaveLength(1);
    await expect.poll(() => recordsOf(cluster, roots[1])).toEqual([]);
  });

  it("a removed tenancy loses its objects and entry; its namespace goes only under Delete, if it was made for it", async () => {
    await cluster.apply([aChartMap("page", [aPage("page")])]);
    const tenancies = (...names: string[]) => Object.fromEntries(names.map((name) => [name, [fromConfigMap("page")]]));
    const isLeaving = async (name: string) =>
      isTerminating((await cluster.find(Namespace, { name })) ?? { metadata: { deletionTimestamp: "" } });
    await cluster.namespace("existed");
    await install(cluster, aController("removing", tenancies("stays", "goes", "existed", "listed")));
    await install(cluster, aController("neighbour", { listed: [] }));
    await cluster.settled();

    const root = await install(cluster, aController("removing", tenancies("goes", "existed", "listed")));
    expect(Object.keys(statesOf(root))).toEqual(["existed/page", "goes/page", "listed/page"]);
    expect(await cluster.find(ConfigMap, at("page", "stays"))).toBeUndefined();

    const emptied = await synced(cluster, aController("removing", {}, { namespaceDeletionPolicy: "Delete" }));
    expect(emptied.status.updatedTenancies).toEqual([]);
    expect(await Promise.all(["stays", "goes", "existed", "listed"].map(isLeaving))).toEqual([
      false,
      true,
      false,
      false,
    ]);
    await gone(Namespace, { name: "goes" });
    await cluster.settled();
  });

  it("a Controller keeps another's namespace only with a right or a release there", async () => {
    const names = ["squatted", "granted", "revoked"];
    const policy = { namespaceDeletionPolicy: "Delete" };
    await install(cluster, aController("maker", Object.fromEntries(names.map((name) => [name, []])), policy));
    await cluster.namespace("guest");
    for (const namespace of ["guest", "granted", "revoked"]) await bindApplier("guest", namespace);
    await cluster.settled();
    const tenancies = { squatted: [aChart("hello")], granted: [], revoked: [aChart("hello")] };
    const guest = await synced(cluster, aController("app", tenancies, {}, "guest"));
    expect(statesOf(guest)).toEqual({ "revoked/hello": "Applied", "squatted/hello": "Forbidden" });
    await cluster.kubectl("delete rolebinding applier -n revoked".split(" "));
    await cluster.reconcile("tenancy", "Controller/guest/app");

    await synced(cluster, aController("maker", {}, policy));
    await gone(Namespace, { name: "squatted" });
    for (const name of ["granted", "revoked"])
      expect(isTerminating(await cluster.get(Namespace, { name }))).toBe(false);
    await cluster.settled();
  });

  it("lets go of a tenancy whose namespace went first, with the applier's rights there", async () => {
    for (const namespace of ["crew", "crew-app"]) {
      await cluster.namespace(namespace);
      await bindApplier("crew", namespace);
    }
    await install(cluster, aController("app", { "crew-app": [aChart("hello")] }, {}, "crew"));
    await cluster.delete(Namespace, { name: "crew-app" });
    await gone(Namespace, { name: "crew-app" });
    await cluster.settled();

    const root = await install(cluster, aController("app", {}, {}, "crew"));
    expect(await recordsOf(cluster, root)).toEqual([]);
  });

  it("deleting the Controller's namespace, with its RBAC, completes, and the tenants' objects stay", async () => {
    await cluster.namespace("team");
    for (const namespace of ["team", "team-app"]) await bindApplier("team", namespace);
    await install(cluster, aController("app", { "team-app": [aChart("hello")] }, {}, "team"));

    await cluster.delete(Namespace, { name: "team" });
    await gone(Namespace, { name: "team" });
    expect(await cluster.list(Deployment, { namespace: "team-app" })).toHaveLength(1);
  });
});
