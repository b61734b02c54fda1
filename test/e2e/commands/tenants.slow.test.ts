import { beforeAll, expect, it } from "vitest";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  addEnvironment,
  addPod,
  addTenant,
  aGateway,
  aHabitable,
  CPU,
  enforcedAt,
  NAME,
} from "../tenant-quota/builders.ts";
import { lullOn } from "./use-lull.ts";

const cluster = useCluster({ functions: NAME });
const lull = lullOn(cluster);
const cellsOf = (text: string) => text.split("\n").map((line) => line.split(/ {2,}/));
const failure = (message: string) => ({ code: 1, stdout: "", stderr: `lull: ${message}\n` });

beforeAll(async () => {
  await Promise.all([addTenant(cluster, "acme", 8), addTenant(cluster, "bank", 2)]);
  await addEnvironment(cluster, aHabitable("acme", "acme-dev", 2));
  await addEnvironment(cluster, aHabitable("acme", "acme-prod", 4));
  await addEnvironment(cluster, aHabitable("bank", "bank-dev", 3), "QuotaExceeded");
  await enforcedAt(cluster, "acme-prod", 4);
  await addPod(cluster, "acme-prod", "web", 3);
  await cluster.settled();
  // A new namespace restarts the source, which may so have missed the change in use.
  await cluster.sweep(NAME);
  await cluster.settled();
});

it("shows every tenant, with no bars in a pipe", async () => {
  expect(cellsOf((await lull.text(["tenants"])).trimEnd())).toEqual([
    ["TENANT", "RESOURCE", "ENVIRONMENT", "BUDGET", "GRANTED", "USED", "FREE"],
    ["acme", CPU, "(all)", "8", "6", "3", "2"],
    ["acme", CPU, "acme-dev", "-", "2", "0", "-"],
    ["acme", CPU, "acme-prod", "-", "4", "3", "-"],
    ["bank", CPU, "(all)", "2", "0", "0", "2"],
    ["bank", CPU, "bank-dev", "-", "0", "0", "-"],
    [""],
    ["Environment bank-dev: QuotaExceeded: limits.cpu: need 3, tenant has 2 left"],
  ]);
});

it("shows one tenant as JSON", async () => {
  expect(await lull.json(["tenants", "acme"])).toMatchObject({
    forbidden: [],
    tenants: [
      {
        name: "acme",
        ready: "True",
        budget: { [CPU]: "8" },
        granted: { [CPU]: "6" },
        used: { [CPU]: "3" },
        free: { [CPU]: "2" },
        environments: [
          { name: "acme-dev", namespace: "acme-dev", requested: { [CPU]: "2" } },
          { name: "acme-prod", granted: { [CPU]: "4" }, used: { [CPU]: "3" } },
        ],
      },
    ],
  });
});

it("serves a member who may only get the tenant's own objects", async () => {
  const subject = `--serviceaccount=${SYSTEM_NAMESPACE}:member`;
  const names = ["acme", "acme-dev", "acme-prod"].map((name) => `--resource-name=${name}`);
  const kinds = [Tenant, TenantResourceQuota, Environment].map(({ plural }) => `--resource=${plural}`);
  await cluster.kubectl(["create", "serviceaccount", "member", "-n", SYSTEM_NAMESPACE]);
  await cluster.kubectl(["create", "clusterrole", "member", "--verb=get", ...kinds, ...names]);
  await cluster.kubectl(["create", "clusterrolebinding", "member", "--clusterrole=member", subject]);
  const view = (namespace: string) =>
    cluster.kubectl(["create", "rolebinding", "member", "-n", namespace, "--clusterrole=view", subject]);
  await view("acme-prod");
  const asMember = ["tenants", "--kubeconfig", await cluster.dev.plane.kubeconfigFor("member", "member.yaml")];

  await expect
    .poll(() => lull.text([...asMember, "acme"]))
    .toMatch(/You may not get: ResourceQuota\/acme-dev\/default\.\n$/);
  await view("acme-dev");
  const whole = await lull.json(["tenants", "acme"]);
  await expect.poll(() => lull.json([...asMember, "acme"])).toEqual(whole);
  expect(await lull.run(asMember)).toEqual(failure("you may not list tenants; name your tenant: lull tenants NAME"));
  expect(await lull.run([...asMember, "bank"])).toEqual(
    failure('you may not get Tenant "bank"; check the name, and that you are its admin or member'),
  );
});

it("shows granted and used in kubectl's columns", async () => {
  const columnsOf = async (...args: string[]) => {
    const [heading, row] = cellsOf(await cluster.kubectl(["get", ...args]));
    return Object.fromEntries(heading.map((name, i) => [name, row[i]]));
  };
  const used = { "CPU-USED": "3", "MEMORY-USED": "0" };

  await expect.poll(() => columnsOf("tquota", "acme")).toMatchObject({ CPU: "8", "CPU-ALLOCATED": "6", ...used });
  await expect
    .poll(() => columnsOf("tenv", "acme-prod"), { timeout: 90_000 })
    .toMatchObject({ "CPU-GRANTED": "4", ...used });
});

it("lists all five kinds in kubectl get lull", async () => {
  await cluster.apply([aGateway("acme", "edge")]);
  const listed = (await cluster.kubectl(["get", "lull", "-o", "name"])).split("\n");

  const expected = [
    "tenant/acme",
    "tenantresourcequota/acme",
    "tenantnetworkpolicy/acme",
    "environment/acme-dev",
    "tenantgateway/edge",
  ];
  expect(listed.map((name) => name.replace(".gems.kubegems.io", ""))).toEqual(expect.arrayContaining(expected));
});

it.each(["amce", "a/b", ""])("says that there is no tenant %j", async (name) => {
  expect(await lull.run(["tenants", name])).toEqual(failure(`Tenant "${name}" does not exist`));
});

it("says that a CRD is missing", async () => {
  await cluster.kubectl(["delete", "crd", "tenantresourcequotas.gems.kubegems.io", "--wait=false"]);
  await expect
    .poll(() => lull.run(["tenants", "acme"]))
    .toEqual(failure("this cluster has no TenantResourceQuota CRD; install the function tenant-quota"));
});
