import { conditionOf, controllerOf, Event, isTrue, type Kind, type Obj, placeOf } from "lull/kinds";
import { describe, expect, it, vi } from "vitest";
import { Machine, MachineDeployment, MachineSet, REVISION } from "../../../functions/machine-deployment/api.ts";
import { objectPath } from "../../../shared/kube/paths.ts";
import { lose, restore } from "../../../testing/backup.ts";
import { startWebhook } from "../../../testing/webhook.ts";
import { SEED, seeded, shuffled } from "../../support/seeded.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { aDeployment, aSet, FUNCTION, kubelet, NEVER_READY, NEW, OLD } from "./objects.ts";
import { type Pool, usePools } from "./pool.ts";

/* Without admission. */

const RETRY_MS = 3000;
vi.setConfig({ testTimeout: 240_000 });
const cluster = useCluster({ functions: FUNCTION, simulate: true, settings: { LULL_FIGHT_RETRY: `${RETRY_MS}ms` } });
const { poolOf, start } = usePools(cluster);

const messageOf = (root: Obj) => conditionOf(root, "Ready").message;
const eventsOf = ({ at }: Pool) => cluster.list(Event, { fields: `involvedObject.name=${at.name}` });
const reasonsOf = async (pool: Pool, pattern: RegExp) =>
  (await eventsOf(pool)).flatMap(({ reason, count = 1 }) => (pattern.test(reason) ? Array(count).fill(reason) : []));
const warningsOf = async (pool: Pool) => (await eventsOf(pool)).filter(({ type }) => type === "Warning");

/** Runs a second controller, which patches one object whenever `isDue`. `undone` has the time of each patch. */
async function startRival(kind: Kind<Obj>, target: Obj, isDue: (object) => unknown, body: object) {
  const [stopper, undone] = [new AbortController(), [] as number[]];
  const call = {
    ...{ method: "PATCH", path: objectPath(kind, placeOf(target)), query: { fieldManager: "rival" } },
    ...{ contentType: "application/merge-patch+json", body },
  };
  const react = (_change, object: Obj) => {
    if (object.metadata.uid !== target.metadata.uid || !isDue(object)) return;
    undone.push(Date.now());
    void cluster.dev.plane.admin.call(call);
  };
  await cluster.watch(kind, react, { signal: stopper.signal });
  await cluster.dev.plane.admin.call(call);
  return { undone, stop: () => stopper.abort() };
}

/** Waits for two more writes, and checks that they came no faster than one for each interval. */
async function expectSlowed(count: () => number) {
  const [before, since] = [count(), Date.now()];
  await cluster.until("two more tries", () => count() >= before + 2);
  expect(count() - before).toBeLessThanOrEqual(1 + (Date.now() - since) / RETRY_MS);
}

describe("a fight", () => {
  const patchesOf = ({ metadata }: Obj) =>
    cluster.proxy.calls.filter(
      ({ isWrite, name, subresource, status }) => isWrite && name === metadata.name && !subresource && status === 200,
    ).length;

  it("over a set's replicas is slowed and reported, and costs no Machine", async () => {
    const pool = await start("downscaled", { replicas: 2 });
    const [set] = await pool.sets();
    await cluster.patch(MachineSet, placeOf(set), { spec: { replicas: 1 } });
    await pool.reaches([2]);
    expect(await warningsOf(pool)).toEqual([]);

    const rival = await startRival(MachineSet, set, ({ spec }) => spec.replicas !== 0, { spec: { replicas: 0 } });
    expect(messageOf(await pool.is("Ready", "Contested"))).toBe(
      `MachineSet/default/${set.metadata.name}: spec.replicas does not stay as lull writes it, because of rival`,
    );
    expect(patchesOf(set)).toBeLessThanOrEqual(10);
    await expectSlowed(() => patchesOf(set));

    rival.stop();
    await pool.is("Ready");
    await pool.reaches([2]);
    expect(await reasonsOf(pool, /Contested|Deleted/)).toEqual(["Contested"]);
    expect(pool.seen(Machine, "add")).toHaveLength(2);
  });

  it("over a Machine's owner is slowed and reported, and adds no Machine", async () => {
    const pool = await start("disowned", { replicas: 1 });
    const [machine] = await pool.machines();
    const rival = await startRival(Machine, machine, controllerOf, { metadata: { ownerReferences: null } });
    expect(messageOf(await pool.is("Ready", "Contested"))).toContain(`${machine.metadata.name}: metadata.ownerRef`);
    expect(patchesOf(machine)).toBeLessThanOrEqual(10);
    await expectSlowed(() => patchesOf(machine));

    rival.stop();
    await pool.is("Ready");
    expect(await reasonsOf(pool, /Contested|Deleted/)).toEqual(["Contested"]);
    expect(pool.seen(Machine, "add")).toHaveLength(1);
  });

  it("does not begin over a Machine's labels, which lull leaves as they are", async () => {
    const pool = await start("relabelled", { replicas: 1 });
    const [machine] = await pool.machines();
    const labels = { pool: "aside" };
    const isDue = ({ metadata }) => metadata.labels.pool !== labels.pool;
    const rival = await startRival(Machine, machine, isDue, { metadata: { labels } });
    await cluster.until("a replacement", async () => (await pool.machines()).some(({ status }) => status));
    await pool.reconcile();
    await pool.is("Ready");
    rival.stop();
    expect([patchesOf(machine), await warningsOf(pool)]).toEqual([1, []]);
  });

  it("with a webhook slows creates if it changes a Machine, and not if it only adds", async () => {
    let isChanging = false;
    const stop = await startWebhook(cluster, [Machine], ({ metadata, spec }, { operation }) => {
      if (operation !== "CREATE") return;
      // As Kubermatic's does, it fills in defaults, drops empty values and writes the keys in another order.
      const { cloudProvider } = spec.providerSpec.value;
      spec.providerSpec.value = { operatingSystem: "ubuntu", network: { ipFamily: "IPv4" }, cloudProvider };
      spec.metadata = { name: metadata.name, creationTimestamp: null };
      if (isChanging) spec.versions.kubelet = NEW;
    });
    const { template } = aDeployment("hooked").spec;
    Object.assign(template.spec.providerSpec.value, { sshPublicKeys: [], caPublicKey: "" });
    const pool = await start("hooked", { replicas: 2, template });
    expect(await warningsOf(pool)).toEqual([]);

    isChanging = true;
    await pool.change({ replicas: 12 });
    const changed = () => pool.seen(Machine, "add").filter(({ object }) => object.spec.versions.kubelet !== OLD).length;
    expect(messageOf(await pool.is("Ready", "Contested"))).toMatch(
      /^Machine\/default\/hooked-.*: spec.versions.kubelet does not stay .* a mutating webhook/,
    );
    await cluster.until("the first", changed);
    expect(changed()).toBeLessThanOrEqual(2);
    await expectSlowed(changed);

    await stop();
    await pool.is("Ready", undefined, 25_000);
    expect(pool.seen(Machine, "add")).toHaveLength(12);
    expect(await reasonsOf(pool, /Contested|Deleted|Failed/)).toEqual(["Contested"]);
  });
});

describe.concurrent("health", () => {
  it("records a rollout's start, failure and end, and names the Machine that holds it up", async () => {
    const pool = await start("reported", { replicas: 1 });
    const counts = async () => {
      const reasons = await reasonsOf(pool, /^Rollout/);
      return ["Started", "Failed", "Complete"].map((end) => reasons.filter((each) => each.endsWith(end)).length);
    };
    const reach = (wanted: number[]) => cluster.until(`${wanted}`, async () => `${await counts()}` === `${wanted}`);
    await reach([1, 0, 1]);
    await pool.change({ replicas: 2 });
    await pool.is("Ready");
    expect(await counts()).toEqual([1, 0, 1]);

    await pool.change({ ...kubelet(NEW, NEVER_READY), progressDeadlineSeconds: 2 });
    await pool.reaches([2, 1]);
    const stuck = (await pool.machines()).find(({ spec }) => spec.versions.kubelet === NEW);
    await cluster.patch(Machine, placeOf(stuck), { status: { errorReason: "CreateError", errorMessage: "no image" } });
    const named = `Not ready: ${stuck.metadata.name} (CreateError: no image)`;
    await cluster.until("its error", async () => messageOf(await pool.root()).endsWith(named));
    await reach([2, 1, 1]);
    expect((await warningsOf(pool))[0].message).toContain("ProgressDeadlineExceeded");

    await pool.change({ ...kubelet(OLD, null), progressDeadlineSeconds: 600 });
    await pool.is("Ready");
    await reach([3, 1, 2]);
  });

  it("calls an invalid spec Stalled, also in a set that has an owner", async () => {
    await cluster.apply([aDeployment("invalid", { selector: { matchLabels: { pool: "other" } } })]);
    await poolOf("invalid").is("Stalled", "InvalidSpec");

    const [set] = await (await start("mistyped", { replicas: 0 })).sets();
    await cluster.patch(MachineSet, placeOf(set), { spec: { template: { metadata: { labels: { pool: "other" } } } } });
    await cluster.waitFor(MachineSet, placeOf(set), "InvalidSpec", "Stalled");
  });
});

describe("a restore", () => {
  const namespace = "restored";
  const KINDS = [MachineDeployment, MachineSet, Machine] as Kind<Obj>[];
  const listAll = async () => (await Promise.all(KINDS.map((kind) => cluster.list(kind, { namespace })))).flat();
  const shapeOf = (object) => ({
    name: object.metadata.name,
    owner: controllerOf(object)?.name,
    revision: object.metadata.annotations?.[REVISION],
    spec: object.spec,
    isReady: isTrue(object, "Ready"),
  });
  const [steady, rolling] = ["steady", "rolling"].map((name) => poolOf(name, namespace));
  const lone = poolOf("lone", namespace, MachineSet);
  let backup: Obj[];

  it("starts from a finished rollout, a stuck one and a lone set, whose selectors overlap", async () => {
    await cluster.namespace(namespace);
    const selector = { matchLabels: { team: "a" } };
    const roots = [aDeployment("steady", { replicas: 1 }), aDeployment("rolling", { replicas: 2 }), aSet("lone")];
    for (const { spec } of roots) Object.assign(spec.template.metadata.labels, selector.matchLabels);
    for (const { spec } of roots) spec.selector = selector;
    roots[2].spec.replicas = 1;
    await cluster.apply(roots, namespace);
    for (const pool of [steady, rolling, lone]) await pool.is("Ready");
    await steady.change(kubelet(NEW));
    await rolling.change(kubelet(NEW, NEVER_READY));
    await steady.is("Ready");
    await rolling.reaches([2, 1]);
    await cluster.settled();
    backup = await listAll();
    expect(backup).toHaveLength(12);
  });

  it.each([
    { order: "roots first", arrange: (objects: Obj[]) => objects },
    { order: "children first", arrange: (objects: Obj[]) => objects.toReversed() },
    { order: "shuffled", arrange: (objects: Obj[]) => shuffled(objects, seeded(SEED)) },
  ])("with $order adds, deletes and resizes nothing", async ({ arrange }) => {
    await lose(cluster, KINDS, await listAll());
    expect(await listAll()).toEqual([]);
    cluster.proxy.calls = [];
    expect(await restore(cluster, KINDS, arrange(backup))).toEqual([]);

    await expect.poll(async () => (await listAll()).map(shapeOf), { timeout: 30_000 }).toEqual(backup.map(shapeOf));
    await rolling.reconcile();
    await rolling.is("Ready", "NotComplete");
    const writes = cluster.proxy.calls.filter(({ isWrite, resource }) => isWrite && resource.startsWith("machine"));
    expect(writes.filter(({ method }) => method === "POST" || method === "DELETE")).toEqual([]);
    expect(
      (await listAll())
        .filter(({ metadata }) => metadata.generation > 1 && metadata.labels?.pool)
        .map(({ kind }) => kind),
    ).not.toContain(MachineSet.kind);
  });
});
