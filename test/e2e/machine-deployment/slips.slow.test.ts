import { conditionOf, controllerOf, Event, isTerminating, type Obj, placeOf } from "lull/kinds";
import { describe, expect, it, vi } from "vitest";
import {
  API_VERSION,
  DELETE_ANNOTATION,
  MAX_SIZE,
  Machine,
  MachineDeployment,
  MachineSet,
  MIN_SIZE,
} from "../../../functions/machine-deployment/api.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { aDeployment, aSet, FUNCTION, kubelet, NEVER_READY, NEW } from "./objects.ts";
import { type Pool, usePools } from "./pool.ts";
import { relabelOnCreate } from "./webhook.ts";

/* Without admission. */

vi.setConfig({ testTimeout: 240_000 });
const cluster = useCluster({ functions: FUNCTION, simulate: true });
const { invariants, poolOf, start } = usePools(cluster);

const apply = (object: object, ...flags: string[]) =>
  cluster.kubectl(["apply", ...flags, "-f", "-"], JSON.stringify(object));
const annotated = (root: Obj, annotations: object) => ({ ...root, metadata: { ...root.metadata, annotations } });
const eventOf = (name: string, reason: string) =>
  cluster.until(`a ${reason} Event`, async () => {
    const [event] = await cluster.list(Event, { fields: `involvedObject.name=${name},reason=${reason}` });
    return event;
  });

/** Waits for a pass to end, and gives the replicas as an autoscaler reads them. */
async function scaleOf(pool: Pool) {
  await pool.reconcile();
  const path = `/apis/${API_VERSION}/namespaces/default/${pool.kind.plural}/${pool.at.name}/scale`;
  return JSON.parse(await cluster.kubectl(["get", "--raw", path])).spec.replicas;
}

describe.concurrent("replicas that are left to an autoscaler", () => {
  const RANGE = { [MIN_SIZE]: "2", [MAX_SIZE]: "9" };

  it.each([
    { name: "md-client", kind: MachineDeployment, build: aDeployment, flags: [] },
    { name: "md-server", kind: MachineDeployment, build: aDeployment, flags: ["--server-side"] },
    { name: "ms-client", kind: MachineSet, build: aSet, flags: [] },
    { name: "ms-server", kind: MachineSet, build: aSet, flags: ["--server-side"] },
  ])("stay as they are, and can be declared and scaled again ($name)", async ({ name, kind, build, flags }) => {
    const pool = poolOf(name, "default", kind);
    const declare = (replicas?: number) => apply(annotated(build(name, { replicas }), RANGE), ...flags);
    await declare(3);
    await pool.is("Ready");
    const names = await pool.liveNames();

    await declare(undefined);
    expect(await scaleOf(pool)).toBe(3);
    expect(await pool.liveNames()).toEqual(names);

    await declare(4);
    expect(await scaleOf(pool)).toBe(4);
    await cluster.kubectl(["scale", `${kind.plural}/${name}`, "--replicas=5"]);
    await pool.reconcile();
    await declare(undefined);
    expect(await scaleOf(pool)).toBe(5);
    expect(pool.seen(Machine, "delete")).toEqual([]);
  });

  it.each([
    { name: "fresh", annotations: {}, replicas: 1, type: "Normal" },
    { name: "fresh-min", annotations: RANGE, replicas: 2, type: "Normal" },
    { name: "fresh-typo", annotations: { [MIN_SIZE]: "two" }, replicas: 1, type: "Warning" },
  ])("start at $replicas ($name)", async ({ name, annotations, replicas, type }) => {
    await apply(annotated(aDeployment(name, { replicas: undefined }), annotations));
    await poolOf(name).is("Ready");
    expect(await scaleOf(poolOf(name))).toBe(replicas);
    expect(await poolOf(name).machines()).toHaveLength(replicas);
    expect(await eventOf(name, "ReplicasDefaulted")).toMatchObject({ type });
  });
});

describe.concurrent("a scale-down", () => {
  const inSet = async (pool: Pool, set: Obj) =>
    (await pool.machines()).find((each) => !isTerminating(each) && controllerOf(each)?.uid === set.metadata.uid);

  it("takes the marked old Machine under OnDelete, and says why", async () => {
    const pool = await start("drained", { strategy: { type: "OnDelete" } });
    await pool.change(kubelet(NEW));
    await pool.is("Progressing", "WaitingForDelete");
    const [first] = await pool.machines();
    invariants.excuse(first);
    await cluster.delete(Machine, placeOf(first));
    const [old] = await pool.reaches([2, 1]);

    const marked = await inSet(pool, old);
    const others = (await pool.liveNames()).filter((name) => name !== marked.metadata.name);
    await pool.annotate(marked, { [DELETE_ANNOTATION]: "yes" });
    await cluster.kubectl(["scale", "md/drained", "--replicas=2"]);
    await pool.reconcile();
    expect(await pool.liveNames()).toEqual(others);
    expect((await eventOf("drained", "Deleted")).message).toMatch(/spec.replicas is 2, .* is marked with/);
  });

  it("takes the marked new Machine of a stuck rollout before any other", async () => {
    const pool = await start("stuck");
    await pool.change(kubelet(NEW, NEVER_READY));
    const marked = await inSet(pool, (await pool.reaches([3, 1]))[1]);
    await pool.annotate(marked, { [DELETE_ANNOTATION]: "yes" });
    await cluster.kubectl(["scale", "md/stuck", "--replicas=2"]);

    const isLeaving = ({ change, object }) => change === "delete" || isTerminating(object);
    const first = await cluster.until("a delete", () => pool.seen(Machine).find(isLeaving));
    expect(first.object.metadata.name).toBe(marked.metadata.name);
  });
});

it("leaves copies of its children alone, also when it is deleted", async () => {
  const pool = await start("copied", { replicas: 1 });
  const [[set], [machine]] = [await pool.sets(), await pool.machines()];
  const copy = (original: Obj, name: string, change: object = {}) => {
    const { labels, annotations, ownerReferences } = original.metadata;
    const metadata = { name, labels, annotations, ownerReferences, finalizers: ["example.com/hold"] };
    return cluster.kubectl(["create", "-f", "-"], JSON.stringify({ ...original, metadata, ...change }));
  };
  await copy(set, "set-copy", { spec: { ...set.spec, replicas: 0 } });
  await copy(machine, "machine-copy", { status: {} });
  const copies = async () => [
    await cluster.get(MachineSet, { namespace: "default", name: "set-copy" }),
    await cluster.get(Machine, { namespace: "default", name: "machine-copy" }),
  ];
  await cluster.until("both to be released", async () => !(await copies()).some(controllerOf));
  await pool.reconcile();
  expect(await pool.liveNames()).toEqual([machine.metadata.name, "machine-copy"]);

  await cluster.delete(MachineDeployment, pool.at, { propagationPolicy: "Foreground" });
  await cluster.until("it to go", async () => !(await cluster.find(MachineDeployment, pool.at)));
  expect((await copies()).map(isTerminating)).toEqual([false, false]);
});

describe("Machines that are relabelled", () => {
  const machinesOf = async (name: string) =>
    (await cluster.list(Machine, { namespace: "default" })).filter(({ metadata }) =>
      metadata.name.startsWith(`${name}-`),
    );
  const label = (machine: Obj, pool: string) =>
    cluster.patch(Machine, placeOf(machine), { metadata: { labels: { pool } } });

  it("on their way in stop further creates, until the labels are restored", async () => {
    const pool = await start("altered", { replicas: 1 });
    const removeWebhook = await relabelOnCreate(cluster, "altered", "other");
    await pool.change({ replicas: 2 });
    const failed = await pool.is("ReplicaFailure", "SelectorMismatch");
    await removeWebhook();
    await cluster.kill(FUNCTION);
    await pool.change({ replicas: 3 });
    await pool.reconcile();
    const machines = await machinesOf("altered");
    expect(machines).toHaveLength(2);

    const held = machines.find(({ metadata }) => metadata.labels.pool !== "altered");
    expect(conditionOf(failed, "ReplicaFailure").message).toContain(held.metadata.name);
    await label(held, "altered");
    expect(conditionOf(await pool.is("Ready"), "ReplicaFailure")).toBeUndefined();
    expect(await machinesOf("altered")).toHaveLength(3);
  });

  it("by a controller, once each is ready, stop further creates", async () => {
    const pool = await start("chased", { replicas: 1 });
    await cluster.until("a ReplicaFailure", async () => {
      for (const machine of await pool.machines()) if (machine.status?.nodeRef) await label(machine, "elsewhere");
      return conditionOf(await pool.root(), "ReplicaFailure")?.reason === "SelectorMismatch";
    });
    const { length } = await machinesOf("chased");
    await pool.reconcile();
    expect(await machinesOf("chased")).toHaveLength(length);
    expect((await pool.root()).status.heldMachines).toHaveLength(1);
  });
});
