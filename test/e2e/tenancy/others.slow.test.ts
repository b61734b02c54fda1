import {
  ClusterRole,
  ConfigMap,
  conditionOf,
  Deployment,
  Event,
  Ingress,
  isTerminating,
  Job,
  Namespace,
  Pod,
  Secret,
  Service,
} from "lull/kinds";
import { afterEach, beforeAll, describe, expect, it } from "vitest";
import { Controller } from "../../../functions/tenancy/api.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import { lose, restore } from "../../../testing/backup.ts";
import { startWebhook } from "../../../testing/webhook.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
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
  recordsOf,
  statesOf,
} from "./objects.ts";

/** A pass must take less than this, on a busy machine too, or its repeats are not counted. */
const RETRY_MS = 6000;

const cluster = useCluster({
  functions: "tenancy",
  simulate: true,
  admission: true,
  settings: { LULL_FIGHT_RETRY: `${RETRY_MS}ms` },
});

const SMALL = [1, 2, 3, 4, 5].map((n) => `small-${n}`);
const TENANTS = "big forged held earlier bodies ordinary fought mutated starved".split(" ");
const PASSWORD =
  "{ apiVersion: v1, kind: Secret, metadata: { name: password }, stringData: { password: {{ randAlphaNum 9 | quote }} } }";
const V = { v: "{{ .Values.v }}" };
const only = (when: string, object: object) => `{{ if ${when} }}\n${JSON.stringify(object)}\n{{ end }}`;

function aServer(container = {}, spec = {}, pod = {}) {
  const labels = { app: "server" };
  const containers = [{ name: "server", image: "nginx:1.27", ...container }];
  const template = { metadata: { labels }, spec: { containers, ...pod } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "server" },
    spec: { replicas: 1, selector: { matchLabels: labels }, template, ...spec },
  };
}

/** A Controller, its chart and its tenancy, all of one name. */
const named = (name: string, v = "1", more = {}) => aController(name, { [name]: [fromConfigMap(name, { v })] }, more);
const pass = (name: string, query = "") => cluster.reconcile("tenancy", `Controller/${HOME}/${name}${query}`);
const dataOf = async (name: string, namespace: string) => (await cluster.find(ConfigMap, at(name, namespace)))?.data;
const readyOf = async (name: string) => conditionOf(await cluster.get(Controller, at(name)), "Ready");
const writesTo = (namespace: string, resource: string) =>
  cluster.proxy.calls.filter((call) => call.isWrite && call.namespace === namespace && call.resource === resource);
const eventsOf = (name: string) => cluster.list(Event, { namespace: HOME, fields: `involvedObject.name=${name}` });
const warningsOf = async (name: string) =>
  (await eventsOf(name)).filter(({ type }) => type === "Warning").map(({ reason }) => reason);

async function countJobs(namespace: string) {
  const uids = new Set();
  await cluster.watch(Job, (_, { metadata }) => uids.add(metadata.uid), { namespace });
  return () => uids.size;
}

async function expectSettled(name: string) {
  await cluster.settled();
  expect((await pass(name)).writes).toEqual([]);
}

beforeAll(async () => {
  await cluster.apply([
    ...example("applier-rbac.yaml"),
    ...[...TENANTS, ...SMALL].map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  ]);
  // An aggregated ClusterRole needs every right.
  await cluster.kubectl(
    `create clusterrolebinding all --clusterrole=cluster-admin --serviceaccount=${HOME}:lull-applier`.split(" "),
  );
  await cluster.namespace();
});

afterEach(() => forgetControllers(cluster));

describe("a tenant", () => {
  const replace = (verb: string, page: object, namespace: string) =>
    cluster.kubectl([verb, "-n", namespace, "-f", "-"], JSON.stringify(page));

  it("who strips or forges marks stops neither repair, upgrade nor removal", async () => {
    const names = ["stripped", "remade", "forged", "deleted", "kept"];
    const hook = aPage("hook", V, { "helm.sh/hook": "pre-install,pre-upgrade" });
    await cluster.apply([
      aChartMap("forged", [...names.map((name) => aPage(name, V)), hook]),
      aChartMap("neighbour", [aPage("theirs")]),
    ]);
    await install(cluster, aController("neighbour", { forged: [fromConfigMap("neighbour")] }));
    await install(cluster, named("forged"));
    const marksOf = async (name: string) => (await cluster.get(ConfigMap, at(name, "forged"))).metadata.annotations;
    const [ours, theirs] = [await marksOf("kept"), await marksOf("theirs")];
    const annotate = (name: string, annotations: object) =>
      cluster.patch(ConfigMap, at(name, "forged"), { metadata: { annotations } });
    const tamper = async () => {
      for (const name of ["stripped", "hook"]) await replace("replace", aPage(name, { v: "mine" }), "forged");
      await annotate("forged", theirs);
      await annotate("kept", { "helm.sh/resource-policy": "keep", "helm.sh/hook": "pre-install" });
      await annotate("theirs", ours);
    };
    const expectAll = async (v: string) =>
      expect(await Promise.all(names.map((name) => dataOf(name, "forged")))).toEqual(names.map(() => ({ v })));

    for (const v of ["1", "2"]) {
      await tamper();
      for (const name of ["remade", "deleted"]) await cluster.delete(ConfigMap, at(name, "forged"));
      await replace("create", aPage("remade", { v: "mine" }, v === "1" ? {} : theirs), "forged");
      await install(cluster, named("forged", v));
      expect(statesOf(await pass("forged"))).toEqual({ "forged/forged": "Applied" });
      await expectAll(v);
    }
    expect(await dataOf("hook", "forged")).toEqual({ v: "2" });

    await tamper();
    await install(cluster, aController("forged", {}));
    const left = await cluster.list(ConfigMap, { namespace: "forged" });
    expect(left.map(({ metadata }) => metadata.name).filter((name) => !name.startsWith("kube-"))).toEqual([
      "hook",
      "theirs",
    ]);
  });

  it("whose object is in the way, or is immutable, holds up only that one", async () => {
    await cluster.apply([
      aChartMap("held", [
        aPage("a-frozen", V),
        only('eq .Values.v "2"', aPage("b-taken", V)),
        aPage("c-{{ .Values.v }}", V),
        aPage("after", V, { "helm.sh/hook": "post-upgrade" }),
      ]),
    ]);
    await install(cluster, named("held"));
    const { annotations } = (await cluster.patch(ConfigMap, at("a-frozen", "held"), { immutable: true })).metadata;
    await replace("create", aPage("b-taken", { v: "mine" }), "held");

    await install(cluster, named("held", "2"), "Conflict");
    const names = ["a-frozen", "b-taken", "c-1", "c-2", "after"];
    const values = async () => (await Promise.all(names.map((name) => dataOf(name, "held")))).map((data) => data?.v);
    expect(await values()).toEqual(["1", "mine", undefined, "2", "2"]);

    await cluster.patch(ConfigMap, at("b-taken", "held"), { metadata: { annotations } });
    await install(cluster, aController("held", {}));
    expect(await values()).toEqual([undefined, "mine", undefined, undefined, "2"]);
  });
});

it("a record with no uids gets them, and nothing else is written", async () => {
  await cluster.apply([aChartMap("earlier", [aServer(), PASSWORD])]);
  const [{ metadata, data }] = await recordsOf(cluster, await install(cluster, named("earlier")));
  await cluster.settled();
  const { uids, runs, strangers, ...progress } = JSON.parse(atob(data.progress));
  await cluster.patch(Secret, metadata, { data: { progress: btoa(JSON.stringify(progress)) } });
  cluster.proxy.reset();

  await pass("earlier");
  expect(cluster.proxy.calls.filter(({ isWrite }) => isWrite).map(({ name }) => name)).toEqual([metadata.name]);
  expect(JSON.parse(atob((await cluster.get(Secret, metadata)).data.progress))).toMatchObject({ uids, revision: 1 });
});

it("a variable that is set twice, and a switch to Recreate, are previewed and applied, and then settle", async () => {
  const env = ["stock", "{{ .Values.v }}"].map((value) => ({ name: "MODE", value }));
  await cluster.apply([
    aChartMap("bodies", [
      only('ne .Values.v "3"', aServer({ env })),
      only('eq .Values.v "3"', aServer({ env }, { strategy: { type: "Recreate" } })),
    ]),
  ]);
  for (const v of ["1", "2", "3"]) {
    await cluster.settled();
    cluster.dev.broker.transit = () => [];
    await cluster.apply([named("bodies", v)]);
    expect((await pass("bodies", "?dryRun=true")).plan.releases).toMatchObject([
      { state: "Applied", objects: [{ action: v === "1" ? "create" : "update", checked: true }] },
    ]);
    cluster.restoreTransit();
    cluster.proxy.reset();
    await pass("bodies");
    const sent = writesTo("bodies", "deployments").filter(({ status }) => status < 300).length;
    await cluster.waitFor(Controller, at("bodies"));
    await expectSettled("bodies");
    expect(writesTo("bodies", "deployments").filter(({ status }) => status < 300)).toHaveLength(sent);

    const { spec } = await cluster.get(Deployment, at("server", "bodies"));
    expect(spec.template.spec.containers[0].env.map(({ value }) => value)).toEqual(["stock", v]);
    expect(spec.strategy.type).toBe(v === "3" ? "Recreate" : "RollingUpdate");
  }
  expect(await warningsOf("bodies")).toEqual([]);
});

describe("a fight", () => {
  it("is not seen in an ordinary chart", async () => {
    const role = (name: string, more: object, labels = {}) => ({
      apiVersion: ClusterRole.apiVersion,
      kind: "ClusterRole",
      metadata: { name, labels },
      ...more,
    });
    const part = { "example.com/part": "yes" };
    const ports = [{ port: 80, targetPort: "http" }];
    await cluster.apply([
      aChartMap("ordinary", [
        PASSWORD,
        role("whole", { aggregationRule: { clusterRoleSelectors: [{ matchLabels: part }] }, rules: [] }),
        role("part", { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }] }, part),
        {
          apiVersion: "v1",
          kind: "Service",
          metadata: { name: "web" },
          spec: { type: "NodePort", clusterIP: "", ports },
        },
        aServer({ resources: { limits: { cpu: 0.5, memory: "1024Mi" } } }),
        aPage("hook", {}, { "helm.sh/hook": "pre-install,pre-upgrade,post-upgrade" }),
      ]),
    ]);
    for (const v of "123456") await install(cluster, named("ordinary", v));
    await cluster.until("its rules", async () => (await cluster.get(ClusterRole, { name: "whole" })).rules?.length);
    cluster.proxy.reset();
    for (const replicas of [2, 3, 2, 3, 2, 3]) {
      await cluster.patch(Deployment, at("server", "ordinary"), { spec: { replicas } }, "scale");
      await pass("ordinary");
    }

    const root = await cluster.waitFor(Controller, at("ordinary"));
    await expectSettled("ordinary");
    const written = cluster.proxy.calls.filter(({ isWrite, headers }) => isWrite && headers["impersonate-user"]);
    expect(written.map(({ path }) => path)).toEqual([]);
    expect([root.status.contested, await warningsOf("ordinary")]).toEqual([undefined, []]);
    expect((await cluster.get(Service, at("web", "ordinary"))).spec.clusterIP).not.toBe("");
  });

  it("with a controller is reported and slowed, holds up nothing else, and ends", async () => {
    const later = {
      apiVersion: Ingress.apiVersion,
      kind: "Ingress",
      metadata: { name: "later" },
      spec: { defaultBackend: { service: { name: "web", port: { number: 80 } } } },
    };
    await cluster.apply([aChartMap("fought", [aServer(), later])]);
    await install(cluster, named("fought"));
    const place = at("server", "fought");
    const edit = () =>
      cluster.dev.plane.admin.call({
        method: "PATCH",
        path: objectPath(Deployment, place),
        query: { fieldManager: "image-pinner" },
        contentType: "application/json-patch+json",
        body: [{ op: "replace", path: "/spec/template/spec/containers/0/image", value: "nginx:1.0" }],
      });
    const imageOf = ({ spec }) => spec.template.spec.containers[0].image;
    const image = async () => imageOf(await cluster.get(Deployment, place));
    const applies = () => writesTo("fought", "deployments").filter(({ status }) => status === 200).length;
    cluster.proxy.reset();
    await edit();
    await expect.poll(image).toBe("nginx:1.27");

    const rival = new AbortController();
    await cluster.watch(Deployment, (_, live) => void (imageOf(live) !== "nginx:1.0" && edit()), {
      namespace: "fought",
      signal: rival.signal,
    });
    await edit();
    const root = await cluster.waitFor(Controller, at("fought"), "Contested");
    const [since, before] = [Date.now(), applies()];
    expect(before).toBeLessThanOrEqual(10);
    expect(conditionOf(root, "Ready").message).toMatch(/Deployment\/fought\/server: .*image.*image-pinner/);

    await cluster.delete(Ingress, at("later", "fought"));
    await pass("fought");
    expect(await cluster.find(Ingress, at("later", "fought"))).toBeDefined();
    await cluster.until("another try", () => applies() > before);
    expect(applies() - before).toBeLessThanOrEqual(1 + (Date.now() - since) / RETRY_MS);

    rival.abort();
    await expect.poll(async () => [(await readyOf("fought")).status, await image()]).toEqual(["True", "nginx:1.27"]);
    expect(new Set(await warningsOf("fought"))).toEqual(new Set(["Contested"]));
  });

  it("with a webhook holds up no object, prune or hook, runs no Job twice, and ends", async () => {
    const job = aHookJob("seed", {});
    await cluster.apply([
      aChartMap("mutated", [
        aPage("a-capped", { limit: "10" }),
        aPage("b-{{ .Values.v }}"),
        {
          ...job,
          metadata: { name: "seed", labels: { limit: "10" } },
          spec: { ...job.spec, ttlSecondsAfterFinished: 0 },
        },
        aHookJob("after", {
          "helm.sh/hook": "post-install,post-upgrade",
          "helm.sh/hook-delete-policy": "hook-succeeded",
        }),
      ]),
    ]);
    const jobs = await countJobs("mutated");
    const stop = await startWebhook(cluster, [ConfigMap, Job], ({ data, metadata }) => {
      for (const each of [data, metadata.labels]) if (each?.limit) each.limit = "5";
    });
    const applies = () => writesTo("mutated", "configmaps").filter(({ name }) => name === "a-capped").length;
    const since = Date.now();
    for (const v of [1, 2]) {
      await install(cluster, named("mutated", `${v}`), "Contested");
      await cluster.until("the Jobs to end", async () => {
        return jobs() === 2 * v && (await cluster.list(Job, { namespace: "mutated" })).length === 0;
      });
    }
    expect([await dataOf("b-1", "mutated"), await cluster.find(ConfigMap, at("b-2", "mutated"))]).toEqual([
      undefined,
      expect.anything(),
    ]);
    const before = applies();
    await cluster.until("another try", () => applies() > before);
    expect(applies()).toBeLessThanOrEqual(2 + (Date.now() - since) / RETRY_MS);
    expect((await readyOf("mutated")).message).toMatch(/ConfigMap\/mutated\/a-capped: data.limit .*webhook/);

    await stop();
    await expect.poll(() => dataOf("a-capped", "mutated")).toEqual({ limit: "10" });
    await cluster.waitFor(Controller, at("mutated"));
    expect(jobs()).toBe(4);
    expect(new Set(await warningsOf("mutated"))).toEqual(new Set(["Contested"]));
  });
});

describe("the status", () => {
  it("passes up a workload's and a Pod's own reason, and records the rollout", async () => {
    await cluster.apply([
      aChartMap("starved", [
        only('ne .Values.v "pull"', aServer()).replace('"replicas":1', '"replicas":{{ .Values.v }}'),
        only(
          'eq .Values.v "pull"',
          aServer({}, { strategy: { type: "Recreate" } }, { nodeSelector: { pool: "none" } }),
        ),
      ]),
    ]);
    await cluster.kubectl("create quota few -n starved --hard=pods=1".split(" "));
    await install(cluster, named("starved"));
    const message = async () => (await readyOf("starved")).message;

    await install(cluster, named("starved", "2"), "WorkloadsNotReady");
    await expect.poll(message).toMatch(/in starved, Deployment server: ReplicaFailure: exceeded quota: few/);
    await cluster.waitFor(Controller, at("starved"), "RolloutFailed", "RolledOut");

    await cluster.kubectl("delete quota few -n starved".split(" "));
    await install(cluster, named("starved", "pull"), "WorkloadsNotReady");
    const pod = await cluster.until("its Pod", async () =>
      (await cluster.list(Pod, { namespace: "starved" })).find(({ spec }) => spec.nodeSelector),
    );
    const state = { waiting: { reason: "ImagePullBackOff" } };
    const containerStatuses = [
      { name: "server", image: "nginx:1.27", imageID: "", ready: false, restartCount: 0, state },
    ];
    await cluster.patch(Pod, pod.metadata, { status: { containerStatuses } }, "status");
    await expect.poll(message).toMatch(/Deployment server: ImagePullBackOff: .*nginx:1.27/);

    await install(cluster, named("starved", "1"));
    expect((await eventsOf("starved")).map(({ reason }) => reason)).toEqual(
      expect.arrayContaining(["RolloutStarted", "RolloutFailed", "RolloutComplete"]),
    );
  });

  it("names a missing chart and a missing namespace, of which admission warns", async () => {
    const controller = aController("mistyped", { held: [fromConfigMap("shpo"), { chartName: "helo" }], wset: [] });
    Object.assign(controller.spec.tenancies[1], { createNamespace: false });
    const missing = 'spec.tenancies[1].namespace: there is no Namespace "wset"';
    await expect(
      cluster.kubectl(["apply", "--warnings-as-errors", "-f", "-"], JSON.stringify(controller)),
    ).rejects.toThrow(missing);

    const root = await cluster.waitFor(Controller, at("mistyped"), "SourceError");
    expect(conditionOf(root, "Stalled")).toBeUndefined();
    expect(conditionOf(root, "ResolvedRefs").message.split("; ")).toEqual([
      'spec.tenancies[0].charts[0].source.configMap.name: there is no ConfigMap "shpo"',
      'spec.tenancies[0].charts[1].chartName: there is no chart "helo"',
      missing,
    ]);
    await cluster.patch(Controller, at("mistyped"), { spec: null });
    await cluster.waitFor(Controller, at("mistyped"), "Invalid", "Stalled");
    await install(cluster, aController("mistyped", {}));
    await cluster.waitFor(Controller, at("mistyped"), "Resolved", "ResolvedRefs");
  });
});

it("300 objects at 100 ms a write are each applied once, after five small tenancies", {
  timeout: 330_000,
}, async () => {
  const many = `{{ range until 300 }}\n---\n${JSON.stringify(aPage("o-{{ . }}", { a: "b" }))}\n{{ end }}`;
  await cluster.apply([aChartMap("big", [many]), aChartMap("small", [aPage("page")])]);
  const stop = await startWebhook(cluster, [ConfigMap], () => new Promise((resolve) => setTimeout(resolve, 100)));
  const seen = [];
  await cluster.watch(Controller, (_, root) => seen.push(Object.values(statesOf(root)).join()), { namespace: HOME });
  const tenancies = Object.fromEntries(SMALL.map((name) => [name, [fromConfigMap("small")]]));
  await install(cluster, aController("big", { big: [fromConfigMap("big")], ...tenancies }), undefined, 300_000);
  const [applies, saves] = [writesTo("big", "configmaps").length, writesTo(HOME, "secrets").length];
  await stop();

  expect(seen).toContain(["Progressing", ...SMALL.map(() => "Applied")].join());
  expect(applies + saves).toBeLessThanOrEqual(360);
});

it("a restore in any order changes nothing, and keeps what the status knew", { timeout: 240_000 }, async () => {
  const job = aHookJob("seed", {});
  await cluster.apply([
    aChartMap("orphan", [aPage("page")]),
    aChartMap("restored", [
      PASSWORD,
      aServer(),
      only('eq .Values.v "1"', aPage("page", { ...V, extra: "x" })),
      only('ne .Values.v "1"', aPage("page", V)),
      only('eq .Values.v "1"', aPage("old")),
      { ...job, spec: { ...job.spec, ttlSecondsAfterFinished: 0 } },
      aHookJob("setup", { "helm.sh/hook": "pre-install,pre-upgrade", "helm.sh/hook-delete-policy": "hook-succeeded" }),
    ]),
  ]);
  const DELETE = { namespaceDeletionPolicy: "Delete" };
  const controller = (v: string, more = {}) =>
    aController("restored", { restored: [fromConfigMap("restored", { v })], ...more }, DELETE);
  /** A new namespace costs events, so this asks for passes as a catch-up would. */
  const settle = () =>
    cluster.until("Ready", async () => conditionOf(await pass("restored"), "Ready").status === "True");
  const jobs = await countJobs("restored");
  await cluster.apply([controller("1", { orphans: [fromConfigMap("orphan", {}, { deletionPolicy: "Orphan" })] })]);
  await settle();
  await cluster.apply([controller("1", { orphans: [] })]);
  await settle();
  await expect.poll(() => cluster.list(Job, { namespace: "restored" })).toEqual([]);

  const kinds = [Controller, Secret, Namespace, ConfigMap, Deployment];
  async function backUp() {
    const root = await cluster.get(Controller, at("restored"));
    const lists = await Promise.all(
      [Secret, ConfigMap, Deployment].map((kind) => cluster.list(kind, { namespace: "restored" })),
    );
    const objects = lists.flat().filter(({ metadata }) => metadata.annotations?.["lull.dev/release"]);
    return [root, ...(await recordsOf(cluster, root)), ...objects];
  }
  const contentOf = ({ kind, metadata, data, spec }) => [kind, metadata.name, data?.render ?? data, spec];
  const expected = (await backUp()).map(contentOf);

  for (const order of [
    [0, 1, 2, 3, 4, 5],
    [5, 4, 3, 2, 1, 0],
    [3, 0, 5, 2, 4, 1],
  ]) {
    const backup = await backUp();
    expect(backup).toHaveLength(order.length);
    await lose(cluster, kinds, backup);
    // A restored Namespace is no longer known by its field manager.
    for (const name of ["restored", "orphans"])
      await cluster.patch(Namespace, { name }, { metadata: { managedFields: [{}] } });
    cluster.proxy.reset();
    for (const index of order) {
      expect(await restore(cluster, kinds, [backup[index]])).toEqual([]);
      if (await cluster.find(Controller, at("restored"))) await pass("restored");
    }
    await settle();

    const root = await cluster.get(Controller, at("restored"));
    expect((await backUp()).map(contentOf)).toEqual(expected);
    expect(entryOf(root, "restored")).toMatchObject({ ownsNamespace: true, chartMessages: [{ revision: 1 }] });
    expect(entryOf(root, "orphans")).toMatchObject({ ownsNamespace: true, holdsOrphans: true });
    const asApplier = cluster.proxy.calls.filter(({ isWrite, headers }) => isWrite && headers["impersonate-user"]);
    expect(asApplier.filter(({ method, status }) => method === "DELETE" || status === 201)).toEqual([]);
    expect(jobs()).toBe(2);
  }

  await cluster.apply([controller("2", { orphans: [] })]);
  await settle();
  expect([await dataOf("page", "restored"), await cluster.find(ConfigMap, at("old", "restored"))]).toEqual([
    { v: "2" },
    undefined,
  ]);
  await install(cluster, aController("restored", {}, DELETE));
  const isLeaving = async (name: string) =>
    isTerminating((await cluster.find(Namespace, { name })) ?? { metadata: { deletionTimestamp: "gone" } });
  expect([await isLeaving("restored"), await isLeaving("orphans")]).toEqual([true, false]);
});
