import { expect, it } from "vitest";
import { runs, SEED, seeded } from "../../test/support/seeded.ts";
import { CLAIM_ANNOTATION, GATEWAY_NAMESPACE } from "./labels.ts";
import { aBudget, anEnvironment, aTenant, stored } from "./testing/builders.ts";
import { World } from "./testing/world.ts";

type Pick = <T>(items: T[]) => T;

const ISOLATION = "TenantNetworkPolicy";
const GATEWAY = "TenantGateway";
const [acme, edge] = [{ name: "acme" }, { name: "edge" }];
const NAMES = ["dev", "prod"];
const CHILDREN = [
  "Namespace",
  "ResourceQuota",
  "LimitRange",
  "NetworkPolicy",
  "IngressClass",
  "Deployment",
  "RoleBinding",
];
const ISOLATIONS = [
  { tenantIsolated: true },
  { tenantIsolated: false, projectNetworkPolicies: [{ name: "shop" }] },
  { tenantIsolated: false, environmentNetworkPolicies: NAMES.map((name) => ({ name })) },
  { tenantIsolated: true, environmentNetworkPolicies: [{ name: "prod" }] },
];

const childIn = (world: World, pick: Pick) => {
  const kind = pick(CHILDREN);
  return pick(world.objects.filter((each) => each.kind === kind));
};

const SLIPS: Record<string, (world: World, pick: Pick, id: string) => void> = {
  "mistypes a listed name"(world, pick) {
    const field = pick(["projectNetworkPolicies", "environmentNetworkPolicies"]);
    const [, ...rest] = world.find(ISOLATION, acme).spec[field] ?? [];
    world.patch(ISOLATION, acme, { spec: { [field]: [pick([{ name: "tpyo" }, {}]), ...rest] } });
  },
  "mistypes a gateway's tenant": (world, pick) =>
    world.patch(GATEWAY, edge, { spec: { tenant: pick(["amce", "acme"]) } }),
  "drops a field"(world, pick) {
    const [kind, at, fields] = pick([
      [ISOLATION, acme, ["tenantIsolated", "projectNetworkPolicies", "environmentNetworkPolicies"]],
      [GATEWAY, edge, ["replicas", "ingressClass", "type"]],
      ["Environment", { name: pick(NAMES) }, ["resourceQuotaName", "limitRangeName"]],
    ]);
    world.patch(kind, at, { spec: { [pick(fields)]: null } });
  },
  "copies an object"(world, pick, id) {
    const { metadata, ...content } = childIn(world, pick);
    const moves = metadata.namespace ? [{ namespace: pick([...NAMES, id]) }] : [];
    const place = { ...metadata, ...pick([{ name: id }, ...moves]) };
    if (!world.find(content.kind, place)) world.add({ ...content, metadata: place });
  },
  "removes marks"(world, pick) {
    const { kind, metadata } = childIn(world, pick);
    world.patch(kind, metadata, { metadata: pick([{ annotations: null }, { labels: null }]) });
  },
  "spoils a claim": (world, pick) =>
    world.patch(
      "Namespace",
      { name: pick(NAMES) },
      { metadata: { annotations: { [CLAIM_ANNOTATION]: pick([null, "other"]) } } },
    ),
};

/** What no slip may lower. */
const levelsOf = (world: World) => ({
  replicas: world.find("Deployment", { ...edge, namespace: GATEWAY_NAMESPACE }).spec.replicas,
  type: world.find("Service", { ...edge, namespace: GATEWAY_NAMESPACE }).spec.type,
  policies: NAMES.map((namespace) => world.find("NetworkPolicy", { namespace, name: "default" })?.spec),
  allocated: world.find("TenantResourceQuota", acme).status.allocated,
});

it("deletes and lowers nothing after slips, and then only what a rename gives up", async () => {
  for (let seed = SEED; seed < SEED + runs(8, 100); seed++) {
    const random = seeded(seed);
    const pick: Pick = (items) => items[Math.floor(random() * items.length)];
    const world = new World();
    const roots = [
      aTenant(),
      aBudget(10),
      stored(ISOLATION, "acme", { spec: pick(ISOLATIONS) }),
      stored(GATEWAY, "edge", { spec: { tenant: "acme", replicas: 3, ingressClass: "web", type: "LoadBalancer" } }),
      ...NAMES.map((name) => anEnvironment(name, 2, { resourceQuotaName: "q", limitRangeName: "l" })),
    ];
    for (const root of roots) world.add(root);
    await world.settle(random);
    const before = levelsOf(world);

    const made = [];
    for (let i = 0; i < 8; i++) {
      made.push(pick(Object.keys(SLIPS)));
      SLIPS[made[i]](world, pick, `copy-${i}`);
      if (random() < 0.5) await world.settle(random);
      expect(world.deleted, `seed ${seed}: ${made.join(", ")}`).toEqual([]);
    }
    await world.settle(random);
    const story = `seed ${seed}: ${made.join(", ")}`;
    expect([world.deleted, levelsOf(world)], story).toEqual([[], before]);

    world.patch("Environment", { name: "dev" }, { spec: { resourceQuotaName: "q2", limitRangeName: "l2" } });
    await world.settle(random);
    expect(world.deleted.sort(), story).toEqual(["LimitRange dev/l", "ResourceQuota dev/q"]);
  }
});
