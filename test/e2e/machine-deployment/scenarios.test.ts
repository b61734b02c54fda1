import { readdirSync } from "node:fs";
import { conditionOf, controllerOf, Event, identityMark, isOwnedBy, keyOf, keyText, placeOf } from "lull/kinds";
import { beforeAll, describe, expect, it, vi } from "vitest";
import {
  DELETE_ANNOTATION,
  Machine,
  MachineDeployment,
  MachineSet,
  REVISION,
  REVISION_HISTORY,
  ROLLBACK_TO,
} from "../../../functions/machine-deployment/api.ts";
import { dataPath, hasUpstream, upstreamObjects, upstreamPath } from "../../support/data.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { aDeployment, aSet, FUNCTION, kubelet, NEVER_READY, NEW, NEWER, OLD, rolling } from "./objects.ts";
import { usePools } from "./pool.ts";

vi.setConfig({ testTimeout: 240_000, maxConcurrency: 7 });
const cluster = useCluster({ functions: FUNCTION, simulate: true, admission: true });
const { invariants, poolOf, start } = usePools(cluster);

beforeAll(async () => {
  for (const name of ["examples", "takeover"]) await cluster.namespace(name);
});

// Those that wait for an alarm come first, so that the others run meanwhile.
describe.concurrent("machine-deployment", () => {
  it("counts a Machine as available minReadySeconds after it is ready, woken by an alarm", async () => {
    const pool = await start("patient", { minReadySeconds: 20 });

    const readyAt = (await pool.machines()).map((each) => Date.parse(conditionOf(each, "Ready").lastTransitionTime));
    const availableAt = Date.parse(conditionOf(await pool.root(), "Available").lastTransitionTime);
    expect(availableAt - Math.max(...readyAt)).toBeGreaterThanOrEqual(20_000);
  });

  it("reports a missed deadline, and keeps the old Machines", async () => {
    const pool = await start("stuck", { progressDeadlineSeconds: 15 });
    await pool.change(kubelet(NEW, NEVER_READY));
    await pool.reaches([3, 1]);

    const root = await pool.is("Progressing", "ProgressDeadlineExceeded", 120_000);
    const failedAt = Date.parse(conditionOf(root, "Progressing").lastTransitionTime);
    expect(failedAt - Date.parse(root.status.lastProgressTime)).toBeGreaterThanOrEqual(15_000);
    expect(await pool.versions()).toEqual([OLD, OLD, OLD, NEW]);
    expect(conditionOf(root, "Available")?.status).toBe("True");
  });

  it.skipIf(!hasUpstream)("runs upstream's examples side by side, though their selectors overlap", async () => {
    const roots = readdirSync(upstreamPath("machine-deployment/examples"))
      .flatMap((file) => upstreamObjects(`machine-deployment/examples/${file}`))
      .filter(({ kind }) => kind.startsWith("Machine"))
      .map((root) => ({ ...root, metadata: { ...root.metadata, namespace: "examples" } }));
    expect(roots).toHaveLength(6);
    await cluster.apply(roots);

    for (const root of roots)
      await cluster.waitFor(root.kind === MachineSet.kind ? MachineSet : MachineDeployment, placeOf(root));
    const machines = await cluster.list(Machine, { namespace: "examples" });
    const sets = await cluster.list(MachineSet, { namespace: "examples" });
    expect(sets.map((set) => machines.filter((each) => isOwnedBy(each, set)).length).sort()).toEqual([
      1, 1, 1, 1, 1, 3,
    ]);
    for (const root of roots) expect((await cluster.reconcile(FUNCTION, keyText(keyOf(root)))).writes).toEqual([]);
  });

  it("rolls to a new template, rolls back, and keeps one old set", async () => {
    const pool = await start("roll");
    const fresh = await pool.root();
    expect(fresh.metadata.finalizers).toEqual(["foregroundDeletion"]);
    expect(fresh.status).toMatchObject({ replicas: 3, updatedReplicas: 3, unavailableReplicas: 0 });
    expect((await pool.reconcile()).writes).toEqual([]);

    await pool.change(kubelet(NEW));
    expect((await pool.is("Ready")).metadata.annotations?.[REVISION]).toBe("2");
    const [first] = await pool.reaches([0, 3]);
    expect(await pool.versions()).toEqual([NEW, NEW, NEW]);
    expect(pool.seen(Machine, "add")).toHaveLength(6);

    await pool.change({}, { annotations: { [ROLLBACK_TO]: "1" } });
    await cluster.until("revision 3", async () => (await pool.root()).metadata.annotations?.[REVISION] === "3");
    const restored = await pool.is("Ready");
    const [, reused] = await pool.reaches([0, 3]);
    expect(restored.spec.template).toEqual(fresh.spec.template);
    expect(reused.metadata).toMatchObject({ uid: first.metadata.uid, annotations: { [REVISION_HISTORY]: "1" } });
    expect(await pool.versions()).toEqual([OLD, OLD, OLD]);

    await pool.change({}, { annotations: { [ROLLBACK_TO]: "9" } });
    const fields = "involvedObject.name=roll,reason=RollbackRevisionNotFound,type=Warning";
    await cluster.until("the Warning", async () => (await cluster.list(Event, { fields })).length === 1);
    const { generation, annotations } = (await pool.root()).metadata;
    expect({ generation, annotations }).toEqual({
      generation: restored.metadata.generation,
      annotations: { [REVISION]: "3", ...identityMark("roll", fresh.metadata.uid) },
    });

    await pool.change(kubelet(NEWER));
    await pool.is("Ready");
    expect((await pool.sets()).map(({ metadata }) => metadata.annotations?.[REVISION])).toEqual(["3", "4"]);
  });

  it.each([
    { name: "surge", spec: {}, during: [OLD, OLD, OLD, NEW] },
    { name: "no-surge", spec: rolling(0, 1), during: [OLD, OLD, OLD] },
  ])("counts a terminating Machine against the ceiling ($name)", async ({ name, spec, during }) => {
    const pool = await start(name, spec);
    const release = await pool.hold();
    await pool.change(kubelet(NEW));
    await pool.terminating(1);
    await pool.reconcile();
    expect(await pool.versions()).toEqual(during);

    await release();
    await pool.is("Ready");
    expect(await pool.versions()).toEqual([NEW, NEW, NEW]);
  });

  it("gives a rise during a rollout to the new set, and spreads a fall", async () => {
    const pool = await start("spread", { replicas: 10, ...rolling(3, 2) });
    await pool.change(kubelet(NEW, NEVER_READY));
    await pool.reaches([8, 5]);
    await pool.change({ replicas: 15 });
    await pool.reaches([8, 10]);
    await pool.change({ replicas: 6 });
    await pool.reaches([4, 5]);
  });

  it("Recreate makes no new Machine while an old one exists", async () => {
    const pool = await start("recreate", { strategy: { type: "Recreate" } });
    const release = await pool.hold();
    await pool.change(kubelet(NEW));
    await pool.terminating(3);
    await release();
    await pool.is("Ready");

    const changes = pool.seen(Machine).flatMap(({ change }) => (change === "update" ? [] : [change]));
    expect(changes).toEqual(["add", "delete", "add"].flatMap((change) => [change, change, change]));
  });

  it("OnDelete replaces only what is deleted", async () => {
    const pool = await start("manual", { strategy: { type: "OnDelete" } });
    await pool.change(kubelet(NEW));
    await pool.is("Progressing", "WaitingForDelete");
    expect(await pool.versions()).toEqual([OLD, OLD, OLD]);

    const [machine] = await pool.machines();
    invariants.excuse(machine);
    await cluster.delete(Machine, placeOf(machine));
    await pool.reaches([2, 1]);
    expect(await pool.versions()).toEqual([OLD, OLD, NEW]);
  });

  it("scales but does not roll while paused", async () => {
    const pool = await start("paused");
    await pool.change({ paused: true });
    await pool.change(kubelet(NEW));
    await pool.change({ replicas: 5 });
    await pool.reaches([5]);
    await pool.is("Progressing", "DeploymentPaused");
    expect(await pool.versions()).toEqual(Array(5).fill(OLD));

    await pool.change({ paused: false });
    await pool.is("Ready", undefined, 120_000);
    expect(await pool.versions()).toEqual(Array(5).fill(NEW));
  });

  it("deletes the marked Machine before the unready one, on kubectl scale", async () => {
    const pool = await start("marked");
    const [unready, marked, other] = await pool.machines();
    await pool.annotate(unready, NEVER_READY);
    await pool.annotate(marked, { [DELETE_ANNOTATION]: "yes" });
    await pool.is("Available", "MinimumReplicasUnavailable");

    await cluster.kubectl(["scale", "md/marked", "--replicas=2"]);
    await pool.reaches([2]);
    await pool.reconcile();
    expect(await pool.liveNames()).toEqual([unready.metadata.name, other.metadata.name]);
  });

  it("keeps its size when a server-side apply gives up replicas, and lets the next apply take the field", async () => {
    const pool = await start("given-up", { replicas: 2 });
    const names = await pool.liveNames();
    await cluster.apply([aDeployment("given-up", { replicas: undefined })]);
    await cluster.until("replicas to be back", async () => (await pool.root()).spec.replicas !== undefined);
    await pool.reconcile();
    expect((await pool.root()).spec.replicas).toBe(2);
    expect(await pool.liveNames()).toEqual(names);

    const again = JSON.stringify(aDeployment("given-up", { replicas: 1 }));
    await cluster.kubectl(["apply", "--server-side", "-f", "-"], again);
    await pool.reaches([1]);
  });

  it("a lone set deletes its oldest Machine, and no second one while that terminates", async () => {
    const pool = poolOf("lone", "default", MachineSet);
    await cluster.apply([aSet("lone", { replicas: 1, deletePolicy: "Oldest" })]);
    await pool.is("Ready");
    const [oldest] = await pool.machines();
    await cluster.until("the next second", () => Date.now() >= Date.parse(oldest.metadata.creationTimestamp) + 1000);
    await cluster.kubectl(["scale", "ms/lone", "--replicas=3"]);
    await pool.is("Ready");

    await pool.hold();
    await pool.change({ replicas: 2 });
    expect(await pool.terminating(1)).toMatchObject([{ metadata: { uid: oldest.metadata.uid } }]);
    const others = await pool.liveNames();
    await pool.annotate(await cluster.get(Machine, { namespace: "default", name: others[0] }), NEVER_READY);
    await cluster.until("one ready", async () => (await pool.root()).status?.readyReplicas === 1);
    await pool.reconcile();
    expect(await pool.liveNames()).toEqual(others);
  });

  it("releases and replaces a relabelled Machine, and adopts it again", async () => {
    const pool = await start("relabel");
    const [machine] = await pool.machines();
    const label = (value: string) =>
      cluster.patch(Machine, placeOf(machine), { metadata: { labels: { pool: value } } });

    await label("aside");
    await cluster.until("a replacement", async () => (await pool.liveNames()).length === 3);
    expect(controllerOf(await cluster.get(Machine, placeOf(machine)))).toBeUndefined();

    await label("relabel");
    await cluster.until("one to go", async () => (await pool.machines()).length === 3);
    await pool.is("Ready");
    const [set] = await pool.sets();
    expect((await pool.machines()).map((each) => isOwnedBy(each, set))).toEqual([true, true, true]);
  });

  it("takes over upstream's objects without creating or deleting any", async () => {
    await cluster.kubectl(["create", "-n", "takeover", "-f", dataPath("machine-deployment/takeover.yaml")]);
    const pool = poolOf("workers", "takeover");
    await pool.is("Ready");
    const path = "/spec/template/spec/providerSpec/value/network";
    await cluster.patch(MachineDeployment, pool.at, [{ op: "add", path, value: null }]);
    const root = await pool.is("Ready");

    expect(root.metadata).toMatchObject({ generation: 2, annotations: { [REVISION]: "2" } });
    expect((await pool.reaches([0, 3])).map(({ metadata }) => metadata.finalizers)).toEqual([undefined, undefined]);
    expect([pool.seen(MachineSet, "add").length, pool.seen(Machine, "add").length]).toEqual([2, 3]);
    expect(await pool.liveNames()).toHaveLength(3);
  });

  it("a deleted MachineDeployment outlasts its Machines, and replaces none", async () => {
    const pool = await start("leaving");
    const release = await pool.hold();
    await cluster.delete(MachineDeployment, pool.at, { propagationPolicy: "Foreground" });
    await pool.terminating(3);
    await pool.reconcile();
    expect((await pool.root()).metadata.deletionTimestamp).toBeDefined();

    await release();
    await cluster.until("it to go", async () => !(await cluster.find(MachineDeployment, pool.at)));
    expect(await pool.machines()).toEqual([]);
    expect(pool.seen(Machine, "add")).toHaveLength(3);
  });

  it("counts the draining Machines of a set that was deleted", async () => {
    const pool = await start("unset");
    const release = await pool.hold();
    for (const machine of await pool.machines()) invariants.excuse(machine);
    await cluster.delete(MachineSet, placeOf((await pool.sets())[0]));
    await pool.terminating(3);
    await pool.reconcile();
    expect(await pool.machines()).toHaveLength(4);

    await release();
    expect((await pool.is("Ready")).status).toMatchObject({ replicas: 3, terminatingReplicas: 0 });
  });
});

describe("admission", () => {
  const apply = (object: object) => cluster.kubectl(["apply", "-f", "-"], JSON.stringify(object));
  const elsewhere = { selector: { matchLabels: { pool: "other" } } };

  it.each([
    ["spec.template.metadata.labels: must match spec.selector", aDeployment("bad", elsewhere)],
    ["spec.template.metadata.labels: must match spec.selector", aSet("bad", elsewhere)],
    ["spec.selector: must not be empty", aDeployment("bad", { selector: {} })],
    ["spec.strategy.rollingUpdate.maxSurge: must be a number", aDeployment("bad", rolling("lots", 0))],
    ["spec.strategy.rollingUpdate.maxUnavailable: must not be 0", aDeployment("bad", rolling(0, 0))],
    ["spec.replicas: Invalid value", aDeployment("bad", { replicas: -1 })],
    ["spec.strategy.type: Unsupported value", aDeployment("bad", { strategy: { type: "Sideways" } })],
  ])("kubectl apply is refused with %s", async (message, object) => {
    await expect(apply(object)).rejects.toThrow(message);
  });

  it("refuses a changed selector, and an update that makes the spec invalid", async () => {
    const pool = await start("fixed", { replicas: 0 });
    await expect(pool.change(elsewhere)).rejects.toThrow(/spec\.selector: .*is immutable/);
    await expect(pool.change(rolling(1, "101%"))).rejects.toThrow("maxUnavailable: must not be over 100%");
  });
});
