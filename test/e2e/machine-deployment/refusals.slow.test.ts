import { conditionOf, ResourceQuota } from "lull/kinds";
import { expect, it } from "vitest";
import { Machine } from "../../../functions/machine-deployment/api.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { aDeployment, FUNCTION } from "./objects.ts";
import { usePools } from "./pool.ts";

const cluster = useCluster({ functions: FUNCTION, simulate: true });
const { poolOf } = usePools(cluster);

it("reports a quota's refusal, and goes on by itself once the quota is lifted", { timeout: 240_000 }, async () => {
  await cluster.namespace("quota");
  const at = { namespace: "quota", name: "two" };
  const hard = { "count/machines.cluster.k8s.io": "2" };
  await cluster.apply([{ apiVersion: "v1", kind: "ResourceQuota", metadata: at, spec: { hard } }]);
  await cluster.until("the quota to count", async () => (await cluster.get(ResourceQuota, at)).status?.used);
  await cluster.apply([aDeployment("capped")], "quota");
  const pool = poolOf("capped", "quota");

  const refused = await pool.is("ReplicaFailure", "FailedCreate");
  expect(conditionOf(refused, "ReplicaFailure")?.message).toContain("exceeded quota");
  await cluster.until("two available", async () => (await pool.root()).status?.availableReplicas === 2);
  expect(await pool.machines()).toHaveLength(2);

  // From then on no event leads to another try, so only the alarm can.
  const isSpent = async () => Date.now() > Date.parse((await pool.root()).status.claim.at) + 30_000;
  await cluster.until("the claim's 30 s to pass", isSpent);
  await cluster.delete(ResourceQuota, at);
  expect(conditionOf(await pool.is("Ready", undefined, 150_000), "ReplicaFailure")).toBeUndefined();
  expect(pool.seen(Machine, "add")).toHaveLength(3);
});
