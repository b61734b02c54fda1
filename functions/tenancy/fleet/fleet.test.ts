import type { Write } from "lull";
import { conditionOf, Deployment, Namespace, Secret } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { preview } from "../preview/index.ts";
import { World } from "../testing/world.ts";

const valuesFrom = [{ kind: "ConfigMap", name: "image" }];
const aChart = (releaseName: string, more = {}) => ({ chartName: "app", releaseName, valuesFrom, ...more });
const listing = (...names: string[]) => names.map((namespace) => ({ namespace }));
const aFleet = (more = {}) => ({ charts: [aChart("web")], tenancies: listing("c", "a", "b"), ...more });
const lineOf = (world: World, namespace: string, index = 0) =>
  world.root.status.updatedTenancies.find((each) => each.namespace === namespace).chartMessages[index];
const isRecordWrite = (write?: Write) => write?.kind.kind === Secret.kind;

async function installed(spec: object) {
  const world = new World(spec);
  await world.settle();
  expect(world.ready.status, world.ready.message).toBe("True");
  world.revisions.length = world.peak = 0;
  return world;
}

async function failAt(world: World, image = "bad") {
  world.setImage(image);
  await world.settle();
  world.wait(601);
  await world.settle();
}

describe("a rollout", () => {
  it("is not staged without spec.rollout, and holds no first install with it", async () => {
    const plain = await installed(aFleet());
    plain.setImage("v2");
    await plain.deliver();
    expect(plain.peak).toBe(3);

    const staged = new World(aFleet({ rollout: {} }));
    await staged.deliver();
    expect(staged.peak).toBe(3);
  });

  it("follows a ConfigMap in list order, one at a time, and then writes nothing", async () => {
    const world = await installed(aFleet({ rollout: {} }));
    world.setImage("v2");
    await world.deliver();
    expect(world.root.status).toMatchObject({ tenancyCount: 3, updatedCount: 1 });
    expect(world.ready.status).toBe("False");
    expect(lineOf(world, "a")).toMatchObject({
      chartVersion: "1.0.0-v1",
      heldBecause: "it waits for its turn in the rollout",
    });

    await world.settle();
    expect(world.revisions).toEqual(["c/web v2", "a/web v2", "b/web v2"]);
    expect([world.peak, world.ready.status, world.root.status.updatedCount]).toEqual([1, "True", 3]);
    expect(world.root.status.rollout).toBeUndefined();
    expect(world.all(Secret).filter(({ data }) => data.lastReady)).toEqual([]);
    const { version } = world;
    await world.pass(["all"]);
    expect(world.version).toBe(version);
  });

  it("halts at the timeout, and starts again with the tenancy that failed", async () => {
    const override = (image: string) => [
      ...listing("c"),
      { namespace: "a", charts: [aChart("web", { values: { image } })] },
      ...listing("b"),
    ];
    const world = await installed(aFleet({ rollout: {} }));
    world.setSpec(aFleet({ rollout: {}, tenancies: override("bad") }));
    await failAt(world, "v2");
    expect(world.ready).toMatchObject({
      reason: "RolloutHalted",
      message: expect.stringContaining("at a: not ready after 600 s"),
    });
    expect(conditionOf(world.root, "RolledOut").reason).toBe("RolloutFailed");

    world.setSpec(aFleet({ rollout: {} }));
    world.setImage("v3");
    await world.settle();
    expect(world.revisions).toEqual(["c/web v2", "a/web bad", "a/web v3", "c/web v3", "b/web v3"]);
    expect([world.peak, world.ready.status]).toEqual([1, "True"]);
  });

  it("halts at once at a chart that does not render", async () => {
    const world = await installed(aFleet({ rollout: { onFailure: "Rollback" } }));
    world.setImage("broken");
    await world.settle();
    expect(world.ready.message).toContain("halted at c: app(web): the template is broken");
    world.setImage("v1");
    await world.settle();
    expect([world.revisions, world.ready.status]).toEqual([[], "True"]);
  });

  it("rolls back once, whatever passes follow, and needs no revision when the change is undone", async () => {
    const world = await installed(aFleet({ rollout: { onFailure: "Rollback" } }));
    await failAt(world);
    for (let sweeps = 0; sweeps < 3; sweeps++) {
      world.wait(601);
      world.causes.push("all");
      await world.settle();
    }
    expect(world.revisions).toEqual(["c/web bad", "c/web v1"]);
    expect(world.images["c/web"]).toBe("v1");
    expect(lineOf(world, "c")).toMatchObject({
      revision: 3,
      state: "Applied",
      heldBecause: "its tenancy was rolled back",
    });
    expect(conditionOf(world.root, "Stalled").reason).toBe("RolloutHalted");

    world.setImage("v1");
    await world.settle();
    expect([world.revisions.length, world.ready.status]).toEqual([2, "True"]);
  });

  it("rolls back past a revision that was never ready", async () => {
    const world = await installed(aFleet({ rollout: {} }));
    await failAt(world);
    world.setSpec(aFleet({ rollout: { onFailure: "Rollback" } }));
    await failAt(world, "bad too");
    expect(world.revisions).toEqual(["c/web bad", "c/web bad too", "c/web v1"]);
  });

  it("keeps its bound when the status is lost", async () => {
    const world = await installed(aFleet({ rollout: {} }));
    await failAt(world);
    world.put({ ...world.root, status: undefined });
    await world.settle();
    expect(world.revisions).toEqual(["c/web bad"]);
  });

  it("lets no stalled pass upgrade a tenancy after a halt", async () => {
    const tenancies = [{ namespace: "a", charts: [aChart("web", { values: { image: "v1" } })] }, ...listing("b")];
    const spec = aFleet({ rollout: { maxUnavailable: 2 }, tenancies });
    const world = await installed(spec);
    world.setSpec(JSON.parse(JSON.stringify(spec).replace("v1", "broken")));
    world.setImage("v2");
    while (!world.root.status.rollout) await world.pass(world.causes.splice(0));

    // The other replica has read both turns. It finds the halt when it reads the root again.
    const { root } = world;
    const failed = { ...root.status.rollout.a, phase: "Failed", failure: "broken" };
    const waiting = { ...root.status.rollout.b, phase: "Waiting", ticket: "later" };
    let reads = 0;
    await world.pass([], () => {
      if (++reads === 2) world.put({ ...root, status: { ...root.status, rollout: { a: failed, b: waiting } } });
    });
    await world.settle();
    expect([world.revisions, world.ready.reason]).toEqual([[], "RolloutHalted"]);
  });

  it("makes an upgrade that is in flight stale before its turn passes on", async () => {
    const world = await installed(aFleet({ rollout: {} }));
    world.setImage("v2");
    while (!world.root.status.rollout) await world.pass(world.causes.splice(0));
    let hasStalled = false;
    await world.pass([], async (write) => {
      if (hasStalled || !isRecordWrite(write)) return;
      hasStalled = true;
      const charts = [aChart("web", { values: { image: "v1" } })];
      world.setSpec(aFleet({ rollout: {}, tenancies: [{ namespace: "c", charts }, ...listing("a", "b")] }));
      await world.deliver();
    });
    expect([world.revisions, world.peak]).toEqual([["a/web v2"], 1]);
  });

  it("ends no turn while someone puts the old workload back", async () => {
    const world = await installed(aFleet({ rollout: {} }));
    const old = world.find(Deployment, "c", "web") as Deployment;
    world.setImage("v2");
    for (let passes = 0; passes < 6; passes++)
      await world.pass(["all"], () => {
        world.put(old);
        world.boot(world.find(Deployment, "c", "web") as Deployment);
      });
    expect(world.revisions).toEqual(["c/web v2"]);
  });

  it("is shown by a dry run, with what each release waits for", async () => {
    const world = await installed(aFleet({ rollout: {}, tenancies: [{ namespace: "a" }, { namespace: "b" }] }));
    world.setImage("v2");
    const spec = aFleet({ rollout: {}, tenancies: [{ namespace: "a" }, { namespace: "b", suspend: true }] });
    const { warnings } = await preview({ ...world.root, spec }, world.context(), "");
    expect(warnings).toEqual([
      "a/app(web): it waits for its turn in the rollout",
      "b/app(web): nothing is written, since the tenancy is suspended",
    ]);
  });
});

describe("suspend", () => {
  it("stops upgrades, repairs and removals, and the rollout passes the tenancy over", async () => {
    const charts = [aChart("web"), aChart("db")];
    const world = await installed(aFleet({ rollout: {}, charts }));
    world.setSpec(aFleet({ rollout: {}, tenancies: [{ namespace: "c", suspend: true }, ...listing("a", "b")] }));
    world.remove(world.find(Deployment, "c", "web"));
    world.setImage("v2");
    await world.settle();
    expect(world.images).toEqual({ "a/web": "v2", "b/web": "v2", "c/db": "v1" });
    expect(lineOf(world, "c", 1).heldBecause).toBe("the tenancy is suspended");

    world.setSpec(aFleet({ rollout: {} }));
    await world.settle();
    expect(world.images).toEqual({ "a/web": "v2", "b/web": "v2", "c/web": "v2" });
  });

  it("creates no namespace", async () => {
    const world = new World(aFleet({ tenancies: [{ namespace: "a", suspend: true }] }));
    await world.settle();
    expect(world.find(Namespace, undefined, "a")).toBeUndefined();
  });
});

describe("dependsOn", () => {
  const charts = [aChart("api", { dependsOn: ["db"] }), aChart("db")];

  it.each([[undefined], [{}]])("holds an install and an upgrade, under the rollout %j", async (rollout) => {
    const world = new World({ charts, tenancies: listing("a"), rollout });
    await world.deliver();
    expect(world.revisions).toEqual(["a/db v1"]);
    expect(lineOf(world, "a").heldBecause).toBe("it waits for db to be ready");
    await world.settle();
    world.setImage("v2");
    await world.deliver();
    expect(world.images).toEqual({ "a/db": "v2", "a/api": "v1" });
    await world.settle();
    expect([world.images["a/api"], world.ready.status]).toEqual(["v2", "True"]);
  });

  it("reports a cycle and a name that matches nothing, and installs the rest", async () => {
    const odd = [
      aChart("x", { dependsOn: ["y"] }),
      aChart("y", { dependsOn: ["x"] }),
      aChart("z", { dependsOn: ["bd"] }),
    ];
    const world = new World({ charts: [...charts, ...odd], tenancies: listing("a") });
    await world.settle();
    expect(Object.keys(world.images).sort()).toEqual(["a/api", "a/db"]);
    expect(world.ready).toMatchObject({ reason: "Invalid", message: expect.stringContaining("a cycle among x, y") });
    expect(conditionOf(world.root, "ResolvedRefs").message).toContain('there is no release "bd" in a');
  });
});

describe("namespaceSelector", () => {
  const labels = { fleet: "yes" };
  const selecting = (more = {}) => ({
    charts: [aChart("web")],
    namespaceSelector: { matchLabels: labels },
    namespaceDeletionPolicy: "Delete",
    ...more,
  });

  async function selected() {
    const world = await installed(selecting());
    for (const name of ["b", "a", "kube-system"]) world.add(Namespace, { name, labels });
    await world.settle();
    expect(world.images).toEqual({ "a/web": "v1", "b/web": "v1" });
    return world;
  }

  it("leaves the objects of a namespace that stops matching, and takes them back", async () => {
    const world = await selected();
    world.add(Namespace, { name: "a" });
    world.setImage("v2");
    await world.settle();
    expect(world.images).toEqual({ "a/web": "v1", "b/web": "v2" });
    expect([world.all(Secret).length, world.root.status.tenancyCount, world.ready.status]).toEqual([1, 1, "True"]);
    world.add(Namespace, { name: "a", labels });
    await world.settle();
    expect(world.images["a/web"]).toBe("v2");
  });

  it("leaves them also when the selector and the status are gone", async () => {
    const world = await selected();
    world.put({ ...world.root, spec: { charts: [aChart("web")], tenancies: [] }, status: undefined });
    await world.settle();
    expect([Object.keys(world.images).length, world.all(Secret)]).toEqual([2, []]);
  });

  it("does not bring back a deleted namespace, or delete one that it once created", async () => {
    const world = await installed(selecting({ tenancies: listing("a") }));
    const own = world.find(Namespace, undefined, "a");
    world.put({ ...own, metadata: { ...own.metadata, labels } });
    world.add(Namespace, { name: "b", labels });
    world.setSpec(selecting());
    await world.settle();
    world.put(own);
    world.remove(world.find(Namespace, undefined, "b"));
    await world.settle();
    expect(world.all(Namespace).map(({ metadata }) => metadata.name)).toEqual(["home", "a"]);
    expect(world.images["a/web"]).toBe("v1");
  });

  it("keeps its tenancies while the applier may not list namespaces", async () => {
    const world = await selected();
    world.mayListNamespaces = false;
    await world.pass(["all"]);
    expect([world.ready.reason, world.all(Secret).length]).toEqual(["Forbidden", 2]);
  });

  it("removes its releases with the Controller", async () => {
    const world = await selected();
    world.put({ ...world.root, metadata: { ...world.root.metadata, deletionTimestamp: "2030-01-01T00:00:00Z" } });
    await world.pass([]);
    expect([world.images, world.all(Namespace).length]).toEqual([{}, 4]);
  });
});

it.each([
  ["spec.tenancies", { charts: [aChart("web")] }, ["a/db", "a/web"]],
  ["spec.charts", { tenancies: [{ namespace: "a", charts: [aChart("db")] }] }, ["a/db", "a/web"]],
  ["the tenancy's charts", { charts: [aChart("web")], tenancies: listing("a") }, ["a/db", "a/web"]],
  ["nothing", { charts: [], tenancies: [{ namespace: "a", charts: [] }] }, []],
])("removes a release only for a list that is there, when %s is dropped", async (_, spec, left) => {
  const world = await installed({ charts: [aChart("web")], tenancies: [{ namespace: "a", charts: [aChart("db")] }] });
  world.setSpec(spec);
  await world.settle();
  expect(Object.keys(world.images).sort()).toEqual(left);
});
