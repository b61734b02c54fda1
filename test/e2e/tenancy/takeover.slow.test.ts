import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  ConfigMap,
  conditionOf,
  Deployment,
  isTrue,
  Job,
  Namespace,
  Pod,
  ReplicaSet,
  Secret,
  Service,
  StatefulSet,
  whyNotRolledOut,
} from "lull/kinds";
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { Controller } from "../../../functions/tenancy/api.ts";
import { hasUpstream, upstreamObjects, upstreamPath } from "../../support/data.ts";
import { asFormerCluster, takeOver } from "../../support/takeover.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { aChart, aController, at, entryOf, example, forgetControllers, HOME, install, recordsOf } from "./objects.ts";
import { mountChart, OPERATOR, operatorInstall, readChart, SHOP } from "./operator.ts";

const folder = mkdtempSync(join(tmpdir(), "lull-charts-"));
const cluster = useCluster({ functions: "tenancy", simulate: true, settings: { CHART_HOME: folder } });
const CHARTS_KINDS = [Secret, ConfigMap, Service, Deployment, StatefulSet, Job];
const ACCEPT = { annotations: { "lull.dev/takeover": "accept" } };

beforeAll(async () => {
  mountChart(join(folder, "shop"), SHOP);
  const names = ["foo", "bar", "kept", "held", "late", "crashes"];
  const namespaces = names.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } }));
  await cluster.apply([...example("applier-rbac.yaml"), ...namespaces]);
});
afterEach(() => forgetControllers(cluster));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const shop = (namespace: string, settings = {}, more = {}) =>
  aController(namespace, { [namespace]: [aChart("shop", settings)] }, more);
const lineOf = (root: Controller) => entryOf(root, root.metadata.name).chartMessages[0];
const webIn = (namespace: string) => cluster.get(Deployment, at("web", namespace));
const sync = (name: string) => cluster.reconcile("tenancy", `Controller/${HOME}/${name}`);

async function objectsIn(namespace: string, kinds = CHARTS_KINDS) {
  const lists = await Promise.all(kinds.map((kind) => cluster.list(kind, { namespace })));
  return lists.flat().filter(({ metadata }) => metadata.name !== "kube-root-ca.crt");
}

/** All but marks and status, by kind and name. */
async function runningIn(namespace: string) {
  const objects = await objectsIn(namespace, [...CHARTS_KINDS, Pod]);
  return Object.fromEntries(
    objects.map(({ metadata: { name, uid, labels }, status, ...content }) => [
      `${content.kind} ${name}`,
      { uid, labels, ...content },
    ]),
  );
}

function rolledOut(namespace: string) {
  return cluster.until(`the workloads in ${namespace}`, async () => {
    const workloads = await objectsIn(namespace, [Deployment, StatefulSet]);
    const jobs = await objectsIn(namespace, [Job]);
    return !workloads.some((each) => whyNotRolledOut(each)) && jobs.every((each) => isTrue(each, "Complete"));
  });
}

/** Leaves the chart as the operator has installed it, and as someone has scaled it since. */
async function operatorsShop(namespace: string) {
  const line = await operatorInstall(cluster, namespace, aChart("shop"), SHOP);
  await cluster.kubectl(["scale", "deployment/web", "--replicas=3", "-n", namespace]);
  await rolledOut(namespace);
  return line;
}

async function expectAdopted(namespace: string) {
  for (const { metadata } of await objectsIn(namespace)) {
    expect(metadata.annotations).toHaveProperty(["lull.dev/release"]);
    expect(metadata.managedFields.map(({ manager }) => manager)).not.toContain(OPERATOR);
  }
}

it.skipIf(!hasUpstream)("changes nothing but marks and status, as the plan has said", async () => {
  const [root] = upstreamObjects("tenancy/examples/example-controller.yaml") as Controller[];
  const [foo] = root.spec.tenancies;
  const chartMessages = [];
  for (const entry of foo.charts) {
    const files = readChart(upstreamPath(`tenancy/charts/${entry.chartName}`));
    mountChart(join(folder, entry.chartName), files);
    chartMessages.push(await operatorInstall(cluster, "foo", entry, files));
  }
  const lists = { replicationControllerStatus: [], podStatus: [] };
  const updatedTenancies = [
    { namespace: "bar", chartMessages: [await operatorsShop("bar")], ...lists },
    { namespace: "foo", chartMessages, ...lists },
  ];
  await rolledOut("foo");
  await asFormerCluster(cluster, "tenancy", upstreamObjects("tenancy/crds/controllers.v1.yaml"));
  const place = at(root.metadata.name);
  const spec = { tenancies: [foo, { namespace: "bar", charts: [aChart("shop")] }] };
  await cluster.apply([{ ...root, metadata: place, spec }]);
  await cluster.patch(Controller, place, { status: { updatedTenancies } }, "status");

  vi.stubEnv("CHART_HOME", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { plan, changes, unmarked } = await takeOver(cluster, "tenancy", {
    kinds: [Controller, Namespace, ...CHARTS_KINDS, ReplicaSet, Pod],
    ended: () => cluster.waitFor(Controller, place),
  });

  const records = await recordsOf(cluster, await cluster.get(Controller, place));
  expect(records).toHaveLength(3);
  expect(unmarked).toEqual(records.map(({ metadata }) => `create Secret/${HOME}/${metadata.name}`));
  expect(changes).toContain("change Deployment/bar/web /metadata/annotations/lull.dev~1release");
  expect(JSON.stringify(plan)).toContain("the next revision sets the chart's replicas on Deployment web");
  for (const namespace of ["foo", "bar"]) await expectAdopted(namespace);
  // The operator would update a release whose line in the status differs from the spec.
  const { status } = await cluster.get(Controller, place);
  expect(status.updatedTenancies).toMatchObject(updatedTenancies.map(({ chartMessages }) => ({ chartMessages })));
  const { password } = (await cluster.get(Secret, at("db", "bar"))).data;
  for (const form of [password, atob(password)])
    expect(JSON.stringify([plan, status, cluster.logs])).not.toContain(form);
});

it("keeps the live values through repairs, and Helm 2's through an upgrade and a lost record", async () => {
  await operatorsShop("kept");
  const before = await runningIn("kept");
  const { warnings } = lineOf(await install(cluster, shop("kept")));
  expect(warnings).toEqual(["the next revision sets the chart's replicas on Deployment web"]);
  await expectAdopted("kept");

  await cluster.delete(ConfigMap, at("app", "kept"));
  await cluster.patch(Secret, at("db", "kept"), { stringData: { password: "edited" } });
  await cluster.patch(Deployment, at("web", "kept"), { metadata: { annotations: { "lull.dev/revision": null } } });
  await sync("kept");
  const uid = expect.any(String);
  await expect
    .poll(() => runningIn("kept"))
    .toEqual({ ...before, "ConfigMap app": { ...before["ConfigMap app"], uid } });

  const upgraded = shop("kept", { tag: "2", debug: "" });
  expect(lineOf(await install(cluster, upgraded))).toMatchObject({ revision: 2, state: "Applied" });
  const { spec } = await webIn("kept");
  expect(spec).toMatchObject({ replicas: 1, selector: { matchLabels: { heritage: "Tiller" } } });
  expect(spec.template.spec.containers[0].image).toBe("web:2");
  expect(spec.template.spec.containers[0].env.map(({ name }) => name)).not.toContain("DEBUG");
  expect((await cluster.get(ConfigMap, at("app", "kept"))).data.release).toBe("default 0 true");
  expect((await cluster.get(Service, at("web", "kept"))).spec).toEqual(before["Service web"].spec);

  await forgetControllers(cluster);
  await cluster.until("the old Pods to go", async () => (await objectsIn("kept", [Pod])).length === 2);
  const orphaned = await runningIn("kept");
  await install(cluster, { ...shop("kept", { tag: "2", debug: "" }, { adoptExisting: true }), metadata: at("heir") });
  expect(await runningIn("kept")).toEqual(orphaned);
});

it("holds what the chart would change, and once that is accepted changes only what the plan shows", async () => {
  await operatorsShop("held");
  await cluster.delete(ConfigMap, at("cache", "held"));
  const before = await runningIn("held");
  const root = await install(cluster, shop("held", { port: "8080", debug: "" }), "TakeoverHeld");
  for (const named of ["create ConfigMap cache", "spec.ports", "containers[0].env of Deployment web"])
    expect(conditionOf(root, "Ready").message).toContain(named);
  expect(await runningIn("held")).toEqual(before);
  expect(JSON.stringify(await objectsIn("held"))).not.toContain("lull");

  cluster.dev.broker.transit = () => [];
  await cluster.settled();
  await cluster.patch(Controller, at("held"), { metadata: ACCEPT });
  const [planned] = (await cluster.reconcile("tenancy", `Controller/${HOME}/held?dryRun=true`)).plan.releases;
  const changed = planned.objects.filter(({ action, changes }) => action !== "adopt" || changes.length > 0);
  expect(planned.errorMessage).toBeUndefined();
  expect(changed.map(({ action, kind }) => `${action} ${kind}`)).toEqual([
    "create ConfigMap",
    "adopt Deployment",
    "adopt Service",
  ]);
  expect(changed[2].changes).toEqual([{ path: "/spec/ports/0/port" }, { path: "/spec/ports/0/targetPort" }]);
  expect(changed[1].changes.filter(({ path }) => !path.includes("/env/"))).toEqual([]);

  cluster.restoreTransit();
  await sync("held");
  await cluster.waitFor(Controller, at("held"));
  await expectAdopted("held");
  const [after, web, service] = [await runningIn("held"), before["Deployment web"], before["Service web"]];
  const [container] = web.spec.template.spec.containers;
  container.env = container.env.filter(({ name }) => name !== "DEBUG");
  Object.assign(service.spec.ports[0], { port: 8080, targetPort: 8080 });
  for (const name of ["Deployment web", "Service web", "Secret db", "ConfigMap app", "StatefulSet db"])
    expect(after[name]).toEqual(before[name]);
  expect(after).toHaveProperty(["ConfigMap cache"]);
});

it("takes over once the templates are mounted too, and gives a new tenancy Helm 4's values", async () => {
  await operatorsShop("late");
  const before = await runningIn("late");
  const isTop = ([path]: [string, string]) => !path.includes("/");
  mountChart(join(folder, "late"), Object.fromEntries(Object.entries(SHOP).filter(isTop)));
  await install(cluster, aController("late", { late: [aChart("late")] }));

  mountChart(join(folder, "whole"), SHOP);
  await cluster.settled();
  rmSync(join(folder, "late"), { recursive: true });
  renameSync(join(folder, "whole"), join(folder, "late"));
  await install(cluster, aController("late", { late: [aChart("late")], new: [aChart("shop")] }));
  await expectAdopted("late");
  expect(await runningIn("late")).toEqual(before);
  expect((await webIn("new")).spec.selector.matchLabels.heritage).toBe("Helm");
  expect((await cluster.get(ConfigMap, at("app", "new"))).data.release).toBe("new 1 true");
});

it("survives a crash after each kind of write", async () => {
  await operatorsShop("crashes");
  const before = await runningIn("crashes");
  const written = new Set<string>();
  cluster.proxy.intercept(async (call, forward) => {
    const answer = await forward();
    const { method, path, resource = "", body } = call;
    const id = `${method} ${path} ${/"managedFields"|"render"/.exec(String(body))?.[0]}`;
    const isChosen = ["services", "deployments"].includes(resource) || path.includes(`/${HOME}/secrets`);
    if (method === "GET" || !isChosen || written.has(id)) return answer;
    written.add(id);
    await cluster.kill("tenancy");
    return undefined;
  });
  await cluster.apply([{ ...shop("crashes", { port: "8080" }), metadata: { ...at("crashes"), ...ACCEPT } }]);
  await cluster.until(
    "the takeover",
    async () => {
      await sync("crashes");
      return lineOf(await cluster.get(Controller, at("crashes"))).state === "Applied";
    },
    100_000,
  );

  expect(written.size).toBeGreaterThanOrEqual(6);
  Object.assign(before["Service web"].spec.ports[0], { port: 8080, targetPort: 8080 });
  expect(await runningIn("crashes")).toEqual(before);
  await expectAdopted("crashes");
});
