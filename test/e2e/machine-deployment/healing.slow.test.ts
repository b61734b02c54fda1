import { conditionOf, Event, Node, nameOf } from "lull/kinds";
import { describe, expect, it } from "vitest";
import {
  API_VERSION,
  DELETE_POLICY,
  Machine,
  MachineSet,
  STARTUP_TIMEOUT,
  UNHEALTHY_AFTER,
} from "../../../functions/machine-deployment/api.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { FUNCTION, kubelet, NEW, setNodeReady } from "./objects.ts";
import { type Pool, usePools } from "./pool.ts";

const cluster = useCluster({ functions: FUNCTION, simulate: true, admission: true });
const { start } = usePools(cluster);
const HEALING = "RemediationAllowed";

async function healed(name: string, spec: object = {}, annotations: object = { [UNHEALTHY_AFTER]: "3s" }) {
  const pool = await start(name, spec);
  await pool.change({}, { annotations });
  await pool.is(HEALING);
  await pool.reconcile();
  return pool;
}

async function replaced(pool: Pool, ...machines: Machine[]) {
  const isLeft = async () => (await pool.machines()).some((each) => machines.map(nameOf).includes(nameOf(each)));
  await cluster.until("the Machines to go", async () => !(await isLeft()));
  await pool.is("Ready");
}

describe.concurrent("a dead Machine", () => {
  it("is replaced when its Node is not Ready, with no sweep, and an Event says why", async ({ expect }) => {
    const pool = await healed("unready");
    const [dead, ...others] = await pool.machines();
    await setNodeReady(cluster, dead, "Unknown");
    await replaced(pool, dead);

    expect(await pool.liveNames()).toEqual(expect.arrayContaining(others.map(nameOf)));
    const events = () => cluster.list(Event, { fields: "involvedObject.name=unready,reason=Deleted" });
    await expect
      .poll(events)
      .toMatchObject([{ message: expect.stringContaining("the 3s of lull.dev/unhealthy-after") }]);
  });

  it("is replaced when its Node is gone", async ({ expect }) => {
    const pool = await healed("gone");
    const [dead] = await pool.machines();
    await cluster.delete(Node, { name: dead.status.nodeRef.name });
    await replaced(pool, dead);
    expect(pool.seen(Machine, "add")).toHaveLength(4);
  });

  it("stays while too many are not ready, and goes once the others are back", async ({ expect }) => {
    const pool = await healed("outage");
    const [back, dead] = await pool.machines();
    await pool.change({ paused: true });
    for (const machine of [back, dead]) await setNodeReady(cluster, machine, "Unknown", new Date(0));
    await pool.is(HEALING, "DeploymentPaused");
    await pool.change({ paused: false });
    await pool.is(HEALING, "TooManyUnhealthy");
    expect(await pool.liveNames()).toHaveLength(3);

    await setNodeReady(cluster, back, "True");
    await replaced(pool, dead);
    expect(await pool.liveNames()).toContain(nameOf(back));
  });

  it("is replaced less and less often if it never gets a Node", async ({ expect }) => {
    const pool = await healed("no-boot", { replicas: 1 }, { [STARTUP_TIMEOUT]: "10s" });
    const [working] = await pool.machines();
    await pool.change(kubelet(NEW, { "lull.dev/simulate": "no-node" }));

    const root = await pool.is(HEALING, "BackingOff", 110_000);
    expect(root.status.healing.series.failures).toBeGreaterThan(0);
    expect(await pool.liveNames()).toContain(nameOf(working));
  });
});

describe("under Kubermatic's habits", () => {
  const apply = (object: object) => cluster.kubectl(["apply", "-f", "-"], JSON.stringify(object));

  it("a Machine without spec.metadata is refused", async () => {
    const machine = { apiVersion: API_VERSION, kind: Machine.kind, metadata: { name: "bare" }, spec: {} };
    await expect(apply(machine)).rejects.toThrow("doc is missing path");
  });

  it("the delete policy is dropped from the spec, and works as an annotation", async () => {
    const pool = await start("policy", { strategy: { rollingUpdate: { deletePolicy: "Oldest" } } });
    expect((await pool.root()).spec.strategy.rollingUpdate).toEqual({});
    await pool.change({}, { annotations: { [DELETE_POLICY]: "Newest" } });
    await expect.poll(async () => (await pool.sets())[0].spec.deletePolicy).toBe("Newest");
  });

  it("a Machine of an old set boots only once that set is current again", async () => {
    const pool = await start("old", { replicas: 1, strategy: { type: "OnDelete" } });
    const { template } = (await pool.root()).spec;
    await pool.change(kubelet(NEW));
    await pool.is("Progressing", "WaitingForDelete");
    await pool.change({ paused: true, replicas: 2 });
    const nodeless = async () => (await pool.machines()).filter((each) => each.metadata.finalizers && !each.status);
    await expect.poll(nodeless).toHaveLength(1);
    await cluster.settled();
    expect(await nodeless()).toHaveLength(1);

    await pool.change({ template });
    await expect.poll(nodeless).toEqual([]);
  });

  it("a pool with a long minReadySeconds is admitted", async () => {
    const pool = await start("slow-start", { replicas: 0, minReadySeconds: 600 });
    expect(conditionOf(await pool.root(), "Ready").status).toBe("True");
  });
});

it("reports an annotation that cannot be read, until it is mended", async () => {
  const pool = await start("typo", { replicas: 1 });
  await pool.change({}, { annotations: { [UNHEALTHY_AFTER]: "5min" } });
  expect(conditionOf(await pool.is("InvalidAnnotation"), "InvalidAnnotation").message).toContain('"5min"');
  await pool.change({}, { annotations: { [UNHEALTHY_AFTER]: "5m" } });
  expect(conditionOf(await pool.is(HEALING), "InvalidAnnotation")).toBeUndefined();
});

it("shows a pool's updated Machines, a set's revision and a Machine's readiness", async () => {
  const pool = await start("columns", { replicas: 2 });
  const cellOf = async (plural: string, name: string, column: string) => {
    const [heading, row] = (await cluster.kubectl(["get", plural, name])).split("\n");
    return row.slice(heading.indexOf(column)).split(" ")[0];
  };
  expect(await cellOf("md", "columns", "UP-TO-DATE")).toBe("2");
  expect(await cellOf(MachineSet.plural, nameOf((await pool.sets())[0]), "REVISION")).toBe("1");
  expect(await cellOf(Machine.plural, (await pool.liveNames())[0], "READY")).toBe("True");
});
