import { isTrue, type Kind, NetworkPolicy, ResourceQuota } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { toYaml } from "../../../cli/yaml.ts";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { TenantGateway } from "../../../functions/tenant-quota/gateway/api.ts";
import { TenantNetworkPolicy } from "../../../functions/tenant-quota/isolation/api.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { run, scratchFolder } from "../../support/lull.ts";
import { SEED, seeded, shuffled } from "../../support/seeded.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { writeFiles } from "../commands/kubeconfig-files.ts";
import { aBudget, aGateway, aNode, anEnvironment, anIsolation, aTenant, CPU, gone, NAME } from "./builders.ts";

const cluster = useCluster({
  functions: NAME,
  admission: true,
  simulate: true,
  proxy: false,
  settings: { LULL_TENANT_GRACE: "10s" },
});
const KINDS = [Tenant, TenantResourceQuota, TenantNetworkPolicy, Environment, TenantGateway] as Kind[];
const ROOM = { "limits.memory": "1Gi", "requests.cpu": "1", "requests.memory": "1Gi" };

const team = (name: string, size = 1) => [
  aTenant(name),
  aBudget(name, 4, { "limits.memory": "4Gi" }),
  anIsolation(name),
  ...["dev", "prod"].map((stage) =>
    anEnvironment(name, `${name}-${stage}`, 0, { resourceQuota: { ...ROOM, [CPU]: `${size}` } }),
  ),
  aGateway(name, name),
];
const tenTeams = (prefix: string) => Array.from({ length: 10 }, (_, i) => `${prefix}${i}`);

function kubectl(args: string[], input: string) {
  const { programs, kubeconfig } = cluster.dev.plane;
  const folder = scratchFolder();
  writeFiles(folder, { "team.yaml": input });
  const env = { KUBECONFIG: kubeconfig, KUBECACHEDIR: folder };
  return run(programs.kubectl, [...args, "-f", "team.yaml"], { cwd: folder, env });
}

async function helm(args: string[], objects: object[] = []) {
  const { programs, kubeconfig } = cluster.dev.plane;
  const cwd = scratchFolder();
  writeFiles(cwd, {
    "Chart.yaml": "{apiVersion: v2, name: team, version: 1.0.0}",
    "templates/team.yaml": toYaml(objects),
  });
  const { code, stderr } = await run(programs.helm, args, { cwd, env: { KUBECONFIG: kubeconfig, HOME: cwd } });
  expect(code, stderr).toBe(0);
}

/** Lists what keeps these teams from being isolated and Ready, with quotas of this size. */
async function faultsOf(teams: string[], size: number) {
  const roots = (await Promise.all(KINDS.map((kind) => cluster.list(kind)))).flat();
  const [policies, quotas] = [await cluster.list(NetworkPolicy), await cluster.list(ResourceQuota)];
  return teams.flatMap((name) => [
    ...team(name).flatMap(({ kind, metadata }) =>
      roots.some((root) => root.kind === kind && root.metadata.name === metadata.name && isTrue(root, "Ready"))
        ? []
        : `${kind} ${metadata.name} is not Ready`,
    ),
    ...[`${name}-dev`, `${name}-prod`].flatMap((namespace) => [
      ...(policies.some(({ metadata }) => metadata.namespace === namespace) ? [] : [`${namespace} is open`]),
      ...(quotas.some(({ metadata, spec }) => metadata.namespace === namespace && spec.hard[CPU] === `${size}`)
        ? []
        : [`${namespace} lacks its quota`]),
    ]),
  ]);
}

const settles = (teams: string[], size = 1) =>
  expect.poll(() => faultsOf(teams, size), { timeout: 240_000, interval: 1000 }).toEqual([]);

const random = seeded(SEED);
const applyWith =
  (...flags: string[]) =>
  (objects: object[]) =>
    cluster.kubectl(["apply", ...flags, "-f", "-"], toYaml(shuffled(objects, random)));

const WAYS = {
  apply: applyWith(),
  server: applyWith("--server-side"),
  async kustomize(objects: object[]) {
    const folder = scratchFolder();
    writeFiles(folder, { "kustomization.yaml": "resources: [team.yaml]", "team.yaml": toYaml(objects) });
    await cluster.kubectl(["apply", "-k", folder]);
  },
  // Flux tries a whole set before it applies any of it.
  async tried(objects: object[]) {
    await applyWith("--dry-run=server")(objects);
    await applyWith("--server-side", "--dry-run=server")(objects);
    await WAYS.server(objects);
  },
  helm: (objects) => helm(["upgrade", "--install", objects[0].metadata.name, "."], objects),
};

describe("ten teams", { timeout: 600_000 }, () => {
  it.each(Object.keys(WAYS))("are isolated and Ready by way of %s, and take an upgrade", async (way) => {
    await cluster.apply([aNode("only", ["10.244.0.0/24"])]);
    const teams = tenTeams(way);
    for (const name of teams) await WAYS[way](team(name));
    await settles(teams);

    await WAYS[way](team(teams[0], 2));
    await settles([teams[0]], 2);
  });

  it("can be taken away by Helm and by kubectl", async () => {
    await helm(["uninstall", "helm0"]);
    await cluster.kubectl(["delete", "--ignore-not-found", "-f", "-"], toYaml(team("apply0")));
    for (const { kind, metadata } of [...team("helm0"), ...team("apply0")])
      await gone(
        cluster,
        KINDS.find((each) => each.kind === kind),
        metadata.name,
      );
    expect(await cluster.list(ResourceQuota, { namespace: "helm0-dev" })).toEqual([]);
  });
});

it("makes a missing budget and policy after the grace, and a later file applies over them in any order", async () => {
  const late = { name: "late" };
  const [{ metadata }] = await cluster.apply([aTenant("late")]);
  await cluster.waitFor(Tenant, late);
  for (const kind of [TenantResourceQuota, TenantNetworkPolicy] as Kind[]) {
    const { creationTimestamp, managedFields } = (await cluster.get(kind, late)).metadata;
    expect(Date.parse(creationTimestamp) - Date.parse(metadata.creationTimestamp)).toBeGreaterThanOrEqual(10_000);
    expect(JSON.stringify(managedFields)).not.toContain("f:spec");
  }

  await cluster.kubectl(["apply", "--server-side", "-f", "-"], toYaml(team("late").reverse()));
  await settles(["late"]);
});

it("gives up the fields of a budget that an earlier lull made, so that a server-side apply works", async () => {
  await cluster.kubectl(["create", "--field-manager=lull-tenant-quota", "-f", "-"], toYaml([aBudget("early", 0)]));
  await cluster.apply([aTenant("early")]);
  await cluster.waitFor(Tenant, { name: "early" });
  await cluster.kubectl(["apply", "--server-side", "-f", "-"], toYaml([aBudget("early", 3)]));
  expect((await cluster.get(TenantResourceQuota, { name: "early" })).spec.hard[CPU]).toBe("3");
});

it.each([
  ["spec.tenant: Tenant nobody does not exist", anEnvironment("nobody", "e", 1)],
  ["spec.tenant: TenantResourceQuota nobody does not exist", anEnvironment("nobody", "e", 1)],
  ["spec.tenant: Tenant nobody does not exist", aGateway("nobody", "g")],
  ["no Pod can fit; raise limits.memory, requests.cpu, requests.memory", anEnvironment("late", "e", 1)],
  [
    "no Pod can fit; raise limits.cpu",
    anEnvironment("late", "e", 0, {
      resourceQuota: { ...ROOM, [CPU]: "100m" },
      limitRange: [{ type: "Container", min: { cpu: "200m" } }],
    }),
  ],
])("only warns that %s", async (warning, object) => {
  const { code, stderr } = await kubectl(["create", "--dry-run=server"], toYaml([object]));
  expect([code, stderr]).toEqual([0, expect.stringContaining(warning)]);
});

it("does not warn of an Environment that has room", async () => {
  const roomy = anEnvironment("late", "e", 0, { resourceQuota: { ...ROOM, [CPU]: "1" } });
  expect(await kubectl(["create", "--dry-run=server"], toYaml([roomy]))).toMatchObject({ code: 0, stderr: "" });
});
