import { conditionOf, Node } from "lull/kinds";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { LOOPBACK } from "../../../cli/dev/loopback.ts";
import { Machine, SPARED } from "../../../functions/machine-deployment/api.ts";
import { listAlarms } from "../../../shared/knative/alarms.ts";
import { FRESH_ANSWER_MS } from "../../../shared/reconcile/timing.ts";
import type { ApiCall } from "../../../testing/proxy.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { aDeployment, FUNCTION, NEVER_READY } from "./objects.ts";
import { type Pool, usePools } from "./pool.ts";

vi.setConfig({ testTimeout: 240_000 });
const cluster = useCluster({ functions: FUNCTION, simulate: true });
const { poolOf, start } = usePools(cluster);

describe("one replica", () => {
  it("sleeps through changes to Nodes once it is complete, and leaves no alarm", async () => {
    const pool = await start("quiet");
    await cluster.settled();
    await cluster.sweep(FUNCTION);
    const name = (await pool.machines())[0].status.nodeRef.name;
    await cluster.settled();

    cluster.attempts = [];
    for (let beat = 0; beat < 100; beat++)
      await cluster.patch(Node, { name }, { metadata: { labels: { beat: `${beat}` } } });
    await cluster.settled();
    expect(cluster.attempts).toEqual([]);
    expect(await listAlarms(cluster.dev.applier.read, FUNCTION)).toEqual([]);
  });

  it("without admission, an invalid spec gets InvalidSpec and no other write", async () => {
    await cluster.apply([aDeployment("invalid", { selector: { matchLabels: { pool: "other" } } })]);
    const root = await poolOf("invalid").is("Ready", "InvalidSpec");
    await cluster.settled();

    expect(conditionOf(root, "Ready")?.message).toBe("spec.template.metadata.labels: must match spec.selector");
    const writes = cluster.proxy.calls.filter(({ isWrite }) => isWrite);
    expect(writes.map(({ name, subresource }) => `${name}/${subresource}`)).toEqual(["invalid/status"]);
    expect(await poolOf("invalid").sets()).toEqual([]);
  });
});

describe("two replicas", () => {
  const service = () => cluster.dev.serving.get(FUNCTION);
  const isCreate = ({ method, resource }: ApiCall) => method === "POST" && resource === Machine.plural;
  const isDelete = ({ method, resource }: ApiCall) => method === "DELETE" && resource === Machine.plural;
  const isClaim = ({ subresource, body }: ApiCall) => subresource === "status" && body.includes('"claim"');

  beforeAll(() => {
    service().replicas = 2;
  });

  /** Starts both replicas and loses every event, so that the only passes are those that the test asks for. */
  async function takeControl() {
    cluster.dev.broker.transit = () => [];
    await cluster.settled();
    await cluster.until("two replicas", async () => {
      await cluster.fetch(FUNCTION, "/health/readiness");
      return service().running.size === 2;
    });
  }

  /** Resolves with whether the pass ended well. */
  async function passOn(replica: number, pool: Pool) {
    const url = `http://${LOOPBACK}:${service().running.get(replica)?.port}/reconcile/${pool.key}`;
    const response = await fetch(url, { method: "POST" });
    await response.text();
    return response.ok;
  }

  /** Waits for the provider, and then has the status say so. */
  function settle(pool: Pool, count: number) {
    return cluster.until(`${count} available Machines`, async () => {
      await passOn(1, pool);
      const { replicas, availableReplicas, terminatingReplicas, claim } = (await pool.root()).status ?? {};
      return replicas === count && availableReplicas === count && terminatingReplicas === 0 && !claim;
    });
  }

  it("a replica that stalled after its claim creates nothing once another has finished it", async () => {
    const pool = await start("stalled", { replicas: 0 });
    await takeControl();
    await pool.change({ replicas: 3 });
    const stall = cluster.proxy.stall(isClaim, "after");
    const stalled = passOn(0, pool);
    await stall.reached;

    await settle(pool, 3);
    await pool.change({ replicas: 0 });
    await settle(pool, 0);
    stall.release();
    await stalled;

    expect(cluster.proxy.calls.filter(isCreate).map(({ replica }) => replica)).toEqual([1, 1, 1]);
    expect(await pool.machines()).toEqual([]);
  });

  it("creates nothing for a claim that the spec has overtaken, whichever replica finds it", async () => {
    const pool = await start("overtaken", { replicas: 1 });
    await takeControl();
    await pool.change({ replicas: 10 });
    const stall = cluster.proxy.stall(isClaim, "after");
    const stalled = passOn(0, pool);
    await stall.reached;
    const freshUntil = Date.now() + FRESH_ANSWER_MS;

    cluster.proxy.calls = [];
    await pool.change({ replicas: 0 });
    await cluster.until("the claim's answer to be too old for a check", () => Date.now() > freshUntil);
    stall.release();
    await stalled;
    await passOn(1, pool);

    expect(cluster.proxy.calls.filter(isCreate)).toEqual([]);
    expect(await pool.liveNames()).toEqual([]);
  });

  it("fences a delete that is already on its way when another Machine turns unready", async () => {
    const pool = await start("fenced");
    await takeControl();
    await pool.change({ replicas: 2 });
    const stall = cluster.proxy.stall(isDelete);
    const stalled = passOn(0, pool);
    const late = await stall.reached;

    const sick = (await pool.machines()).find(({ metadata }) => metadata.name !== late.name);
    await pool.annotate(sick, NEVER_READY);
    await cluster.until("it to be unready", async () =>
      (await pool.machines()).some((each) => conditionOf(each, "Ready")?.status === "False"),
    );
    await settle(pool, 2);
    stall.release();
    await stalled;

    expect(await cluster.until("the late delete's answer", () => late.status)).toBe(409);
    expect(await pool.liveNames()).not.toContain(sick.metadata.name);
    const spared = await cluster.get(Machine, { namespace: "default", name: late.name });
    expect(spared.metadata.annotations).toHaveProperty([SPARED]);
  });

  it.each([
    { fate: "stalls", when: "before" },
    { fate: "dies", when: "after" },
  ] as const)("scales exactly, when one $fate $when each of its calls in turn", async ({ fate, when }) => {
    const pool = await start(fate, { replicas: 1 });
    await takeControl();
    let created = 1;

    /** False once the pass makes fewer calls than `step`. */
    async function scaleWithFault(replicas: number, step: number) {
      await pool.change({ replicas });
      let calls = 0;
      const stall = cluster.proxy.stall(({ replica }) => replica === 0 && ++calls === step, when);
      const first = passOn(0, pool);
      const reached = await Promise.race([stall.reached.then(() => true), first.then(() => false)]);
      await settle(pool, replicas);
      if (fate === "dies")
        cluster.proxy.intercept(async (call, forward) => (call.replica === 0 ? undefined : forward()));
      stall.release();
      await first;
      cluster.proxy.reset();
      expect(await pool.liveNames(), `call ${step} of scaling to ${replicas}`).toHaveLength(replicas);
      return reached;
    }

    let step = 0;
    for (let more = true; more; created += 2) {
      step++;
      more = [await scaleWithFault(3, step), await scaleWithFault(1, step)].includes(true);
    }
    expect(step).toBeGreaterThan(10);
    expect(pool.seen(Machine, "add")).toHaveLength(created);
  });

  it("creates exactly 20 Machines, though replicas are killed after their writes", async () => {
    const pool = await start("crashing", { replicas: 0 });
    const fatal = new Set([1, 2, 3, 7, 8, 14, 21]);
    let writes = 0;
    cluster.proxy.intercept(async (call, forward) => {
      const answer = await forward();
      const stored = call.isWrite && call.namespace === "default" && (answer?.status ?? 500) < 300;
      if (!stored || !fatal.delete(++writes)) return answer;
      await cluster.kill(FUNCTION, call.replica);
      return undefined;
    });

    await pool.change({ replicas: 20 });
    await pool.is("Ready", undefined, 200_000);
    expect([...fatal]).toEqual([]);
    expect(pool.seen(Machine, "add")).toHaveLength(20);
  });
});
