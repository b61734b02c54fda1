import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { conditionOf, Deployment, Namespace, Node, Secret } from "lull/kinds";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { Controller } from "../../../functions/tenancy/api.ts";
import { runGuide } from "../../support/guide.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { writeChart } from "./feature-charts.ts";
import { aFleet, anApp, appChart, imageOf, watchRollout } from "./fleet.ts";
import { aController, at, entryOf, example, forgetControllers, HOME, install, recordsOf } from "./objects.ts";
import { helmIn } from "./registries.ts";

const folder = mkdtempSync(join(tmpdir(), "lull-charts-"));
const cluster = useCluster({
  functions: "tenancy",
  simulate: true,
  // Each new namespace restarts the source, which loses events.
  catchUp: "2s",
  settings: { CHART_HOME: folder, LULL_PROTECTED_NAMESPACES: "pick-protected" },
  controllerManagerArgs: ["--kube-api-qps=500", "--kube-api-burst=500"],
});

const aNamespace = (name: string, labels = {}) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels } });
const lineOf = (root: Controller, namespace: string, index = 0) => entryOf(root, namespace).chartMessages[index];
const readyOf = (root: Controller) => conditionOf(root, "Ready");
const addPool = (pool: string) =>
  cluster.apply([{ apiVersion: "v1", kind: Node.kind, metadata: { name: pool, labels: { pool } } }]);

/** The image of the release `web` in each of these namespaces. */
async function imagesIn(...namespaces: string[]) {
  const found = await Promise.all(namespaces.map((namespace) => cluster.find(Deployment, at("web", namespace))));
  return found.map((each) => each && imageOf(each));
}

/** Waits until a Controller's status passes a test, for its present spec. */
function until(name: string, test: (root: Controller) => unknown) {
  return cluster.until(`Controller ${name} to pass ${test}`, async () => {
    const root = await cluster.get(Controller, at(name));
    if (root.status?.observedGeneration === root.metadata.generation && test(root)) return root;
    throw new Error(JSON.stringify(root.status));
  });
}

/** Runs one more pass, which would make any write that is still due. */
const passOf = (name: string) => cluster.reconcile("tenancy", `Controller/${HOME}/${name}`);

beforeAll(() => cluster.apply([...example("applier-rbac.yaml"), appChart]));
afterEach(() => forgetControllers(cluster));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

it("merges a tenancy's entry over spec.charts, and shows chart versions and counts", async () => {
  const tenancies = [
    { namespace: "merge-a" },
    {
      namespace: "merge-b",
      charts: [{ chartName: "app", releaseName: "web", values: { image: "own" } }, anApp("db", { image: "db" })],
    },
  ];
  const root = await install(cluster, aFleet("merge", [], { image: "v1", replicas: 2 }, { tenancies }));

  expect(await imagesIn("merge-a", "merge-b")).toEqual(["v1", "own"]);
  expect((await cluster.get(Deployment, at("web", "merge-b"))).spec.replicas).toBe(2);
  expect(entryOf(root, "merge-b").chartMessages).toMatchObject([
    { chartName: "app(db)", chartVersion: "1.0.0" },
    { chartName: "app(web)", chartVersion: "1.0.0" },
  ]);
  expect(await cluster.kubectl(["get", "controllers.multitenancy.dev", "merge", "-n", HOME])).toMatch(
    /READY +REASON +TENANCIES +UPDATED +AGE\nmerge +True +Ready +2 +2 /,
  );
});

it("follows namespaceSelector, and neither creates nor deletes its namespaces", async () => {
  const labels = { picked: "yes" };
  const more = { tenancies: undefined, namespaceSelector: { matchLabels: labels }, namespaceDeletionPolicy: "Delete" };
  const picking = (image: string) => aFleet("pick", [], { image, replicas: 0 }, more);
  await cluster.apply([aNamespace("pick-a", labels), aNamespace("pick-protected", labels)]);
  await install(cluster, picking("v1"));

  await cluster.apply([aNamespace("pick-b", labels), aNamespace("pick-c", labels)]);
  await until("pick", ({ status }) => status.updatedCount === 3);
  expect(await imagesIn("pick-a", "pick-b", "pick-c", "pick-protected")).toEqual(["v1", "v1", "v1", undefined]);

  await cluster.patch(Namespace, { name: "pick-a" }, { metadata: { labels: { picked: null } } });
  await cluster.delete(Namespace, { name: "pick-c" });
  await until("pick", ({ status }) => status.updatedTenancies.length === 1);
  expect(await recordsOf(cluster, await install(cluster, picking("v2")))).toHaveLength(1);
  expect(await imagesIn("pick-a", "pick-b")).toEqual(["v1", "v2"]);

  await cluster.delete(Controller, at("pick"));
  await cluster.until("the Controller to go", async () => !(await cluster.find(Controller, at("pick"))));
  expect(await imagesIn("pick-a", "pick-b")).toEqual(["v1", undefined]);
  expect(cluster.proxy.calls.filter(({ isWrite, resource }) => isWrite && resource === "namespaces")).toEqual([]);
});

describe("dependsOn", () => {
  const stack = (name: string, db: object, image: string, dependsOn: string[] = []) =>
    aController(name, { [name]: [anApp("db", db, { dependsOn }), anApp("web", { image }, { dependsOn: ["db"] })] });

  it("holds an install and an upgrade until the dependency is ready", async () => {
    for (const [before, image] of [
      [undefined, "v1"],
      ["v1", "v2"],
    ]) {
      await cluster.apply([stack("needs", { image, pool: `db-${image}` }, image)]);
      const root = await until("needs", (each) => lineOf(each, "needs").state === "Applied");
      await passOf("needs");
      expect(lineOf(root, "needs", 1).heldBecause).toBe("it waits for db to be ready");
      expect(await imagesIn("needs")).toEqual([before]);

      await addPool(`db-${image}`);
      await cluster.waitFor(Controller, at("needs"));
      expect(await imagesIn("needs")).toEqual([image]);
    }
  });

  it("is Invalid with a cycle", async () => {
    const root = await install(cluster, stack("cycle", { image: "db" }, "v1", ["web"]), "Invalid");
    expect(readyOf(root).message).toContain("a cycle among db, web");
    expect(await cluster.list(Deployment, { namespace: "cycle" })).toEqual([]);
  });
});

it("neither upgrades nor repairs a suspended tenancy, and still reports it", async () => {
  const pausing = (image: string, suspend: boolean) =>
    aFleet(
      "pause",
      [],
      { image },
      { rollout: {}, tenancies: [{ namespace: "pause-a", suspend }, { namespace: "pause-b" }] },
    );
  await install(cluster, pausing("v1", false));
  const root = await install(cluster, pausing("v2", true));
  expect(await imagesIn("pause-a", "pause-b")).toEqual(["v1", "v2"]);
  expect(root.status).toMatchObject({ tenancyCount: 2, updatedCount: 1 });
  expect(lineOf(root, "pause-a")).toMatchObject({ outdated: true, heldBecause: "the tenancy is suspended" });

  await cluster.delete(Deployment, at("web", "pause-a"));
  await until("pause", (each) => !entryOf(each, "pause-a").ready);
  await passOf("pause");
  expect(await imagesIn("pause-a")).toEqual([undefined]);

  await install(cluster, pausing("v2", false));
  expect(await imagesIn("pause-a")).toEqual(["v2"]);
});

describe("a rollout", () => {
  it("goes in list order and then by name, within its bound, and holds no first install", async () => {
    const labels = { order: "yes" };
    const order = ["order-z", "order-y", "order-a", "order-b"];
    const more = { rollout: { maxUnavailable: "50%" }, namespaceSelector: { matchLabels: labels } };
    const ordered = (values: object, listed = order.slice(0, 2)) => aFleet("order", listed, values, more);
    await cluster.apply([aNamespace("order-b", labels), aNamespace("order-a", labels)]);
    const rollout = await watchRollout(cluster, order);
    await install(cluster, ordered({ image: "v1" }));

    await cluster.apply([ordered({ image: "v2", pool: "order" }, ["order-z", "order-y", "order-new"])]);
    const root = await until("order", ({ status }) => status.updatedCount === 3);
    await passOf("order");
    expect(await imagesIn(...order, "order-new")).toEqual(["v2", "v2", "v1", "v1", "v2"]);
    expect(lineOf(root, "order-a").heldBecause).toBe("it waits for its turn in the rollout");

    await addPool("order");
    expect((await cluster.waitFor(Controller, at("order"))).status.rollout).toBeUndefined();
    expect((await rollout.history()).peak).toBe(2);

    more.rollout.maxUnavailable = "1%";
    const next = await watchRollout(cluster, order);
    await install(cluster, ordered({ image: "v3", replicas: 0 }));
    expect(await next.history()).toEqual({ peak: 1, upgrades: order.map((name) => `${name} v3`) });
  });

  it("halts at a failure, and gives a new spec to the failed tenancy first", async () => {
    const names = ["halt-a", "halt-b", "halt-c"];
    const halting = (image: string, replicas: number) => {
      const charts = [{ chartName: "app", releaseName: "web", values: { replicas } }];
      const tenancies = names.map((namespace) => ({ namespace, ...(namespace === "halt-b" && { charts }) }));
      return aFleet("halt", [], { image, replicas: 0 }, { rollout: {}, tenancies });
    };
    const rollout = await watchRollout(cluster, names);
    await install(cluster, halting("v1", 0));
    const root = await install(cluster, halting("v2", -1), "RolloutHalted");
    await passOf("halt");
    expect(readyOf(root).message).toMatch(/halted at halt-b: .*spec\.replicas.*1 of 3 tenancies are updated/);
    expect(conditionOf(root, "RolledOut").status).toBe("False");

    await install(cluster, halting("v3", 0));
    const upgrades = ["halt-a v2", "halt-b v2", "halt-b v3", "halt-a v3", "halt-c v3"];
    expect(await rollout.history()).toEqual({ peak: 1, upgrades });
  });

  it("halts at the timeout, goes on once the tenancy is ready, and rolls back if asked to", async () => {
    const names = ["late-a", "late-b"];
    const late = (values: object, onFailure: string) =>
      aFleet("late", names, values, { rollout: { timeoutSeconds: 2, onFailure } });
    const rollout = await watchRollout(cluster, names);
    await install(cluster, late({ image: "v1" }, "Halt"));
    const halted = await install(cluster, late({ image: "v2", pool: "late" }, "Halt"), "RolloutHalted");
    expect(readyOf(halted).message).toContain("halted at late-a: not ready after 2 s");
    await addPool("late");
    await cluster.waitFor(Controller, at("late"));

    await cluster.apply([late({ image: "v3", pool: "none" }, "Rollback")]);
    const root = await until("late", (each) => lineOf(each, "late-a").revision === 4 && entryOf(each, "late-a").ready);
    await passOf("late");
    expect(readyOf(root)).toMatchObject({ reason: "RolloutHalted", message: expect.stringContaining("rolled back") });
    expect(conditionOf(root, "Stalled").status).toBe("True");
    expect(await imagesIn(...names)).toEqual(["v2", "v2"]);

    await install(cluster, late({ image: "v2", pool: "late" }, "Rollback"));
    const upgrades = ["late-a v2", "late-b v2", "late-a v3", "late-a v2"];
    expect(await rollout.history()).toEqual({ peak: 1, upgrades });
  });

  it("adopts Helm releases at once unless they are suspended, and stages the upgrade that follows", async () => {
    const names = ["helm-a", "helm-b", "helm-c"];
    writeChart(join(folder, "web"), { "templates/all.yaml": appChart.data["templates__all.yaml"] });
    for (const name of names)
      await helmIn(cluster, folder, "install", "web", "./web", "-n", name, "--create-namespace", "--set=image=v1");
    const controller = aController(
      "helm",
      {},
      {
        adoptExisting: true,
        rollout: {},
        charts: [{ chartName: "web", releaseName: "web", values: { image: "v2", pool: "helm" } }],
        tenancies: names.map((namespace) => ({ namespace, suspend: namespace === "helm-c" })),
      },
    );
    Object.assign(controller.metadata, { annotations: { "lull.dev/takeover": "accept" } });
    await cluster.apply([controller]);
    await until("helm", (root) => root.status.updatedCount === 1 && lineOf(root, "helm-b").state === "Applied");
    await passOf("helm");
    expect(await imagesIn(...names)).toEqual(["v2", "v1", "v1"]);
    const history = await cluster.list(Secret, { labels: { matchLabels: { owner: "helm" } } });
    expect(history.map(({ metadata }) => metadata.namespace)).toEqual(["helm-c"]);

    await addPool("helm");
    await until("helm", ({ status }) => status.updatedCount === 2);
    expect(await imagesIn(...names)).toEqual(["v2", "v2", "v1"]);
  });
});

it("runs the guide", async () => {
  const images: string[] = [];
  const after = async () => images.push((await imagesIn("canary", "shop-eu", "shop-us")).join(" "));
  await runGuide("docs/guides/upgrade-a-fleet.md", cluster, { after });

  const all = (tag: string) => `nginx:${tag} nginx:${tag} nginx:${tag}`;
  expect(images.slice(1)).toEqual([all("1.27"), all("1.27"), all("1.28"), all("1.28"), all("1.29")]);
});
