import { expect, it } from "vitest";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import type { TestCluster } from "../../support/cluster.ts";
import { addNodes, aNode, at, aUnit } from "./objects.ts";

export function itSurvivesACrash(cluster: TestCluster, count: number) {
  it(`a unit of ${count} Nodes survives a crash, and patches each Node once`, { timeout: 300_000 }, async () => {
    const names = Array.from({ length: count }, (_, i) => `big-${i}`);
    // Their events are of no use to a unit that does not exist yet.
    cluster.dev.broker.transit = () => [];
    await addNodes(
      cluster,
      names.map((name) => aNode(name, { fleet: "big" })),
    );
    await cluster.settled();
    cluster.restoreTransit();
    const patched = () =>
      cluster.proxy.calls.filter(({ resource, isWrite, status }) => resource === "nodes" && isWrite && status === 200);
    const midway = cluster.proxy.stall(
      ({ resource, isWrite }) => resource === "nodes" && isWrite && patched().length >= count / 2,
      "after",
    );

    await cluster.apply([aUnit("big", { selector: { matchLabels: { fleet: "big" } } })]);
    await midway.reached;
    await cluster.kill("sites");
    midway.release();
    const big = await cluster.waitFor(NodeUnit, at("big"), undefined, "Ready", 240_000);

    expect(big.status?.readyRate).toBe(`${count}/${count}`);
    expect(
      patched()
        .map(({ name }) => name)
        .sort(),
    ).toEqual(names.sort());
    // The broker gives up on an answer after 60 s. Only the crash may have cost one.
    expect(cluster.attempts.filter(({ status, ms }) => status === 0 && ms >= 59_000)).toEqual([]);
  });
}
