import { conditionOf, controllerReference } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { Ledger } from "./budget/ledger.ts";
import { specOf } from "./environment/api.ts";
import { wouldChange } from "./environment/watches.ts";
import { GENERATION_ANNOTATION, TAKEN_OVER_ANNOTATION } from "./labels.ts";
import { aBudget, anEnvironment, aTenant, CPU, stored } from "./testing/builders.ts";
import { accepted, leftInNamespace, policyOfKubeGems } from "./testing/kubegems.ts";
import { World } from "./testing/world.ts";

const GPU = "requests.nvidia.com/gpu";
const [dev, acme] = [{ name: "dev" }, { name: "acme" }];
const child = { namespace: "dev", name: "default" };
const PULL = { "application.kubegems.io/imagePullSecrets-default": "hub" };

/** KubeGems' tenant `acme` with the Environment `dev` of 4 CPUs. `edit` changes it before lull's first pass. */
async function takenOver(edit: (world: World) => void = () => {}) {
  const world = new World();
  const environment = anEnvironment("dev", 4, {}, { annotations: PULL });
  for (const each of [aTenant(), aBudget(10), { ...environment, spec: specOf(environment) }]) world.add(each);
  for (const each of leftInNamespace(world.find("Environment", dev))) world.add(each);
  world.add(stored("ServiceAccount", "default", { imagePullSecrets: [{ name: "hub" }] }, child));
  edit(world);
  const contents = () =>
    world.objects.flatMap(({ kind, metadata, spec, imagePullSecrets }) =>
      metadata.namespace ? [[kind, spec ?? imagePullSecrets]] : [],
    );
  const before = contents();
  const settle = () => world.settle(() => 0);
  const change = (...patch: Parameters<World["patch"]>) => {
    world.patch(...patch);
    return settle();
  };
  await settle();
  const readyOf = (kind: string, at: { name: string }) => conditionOf(world.find(kind, at), "Ready");
  return { world, before, contents, settle, change, readyOf };
}

const setHard = (hard: object) => (world: World) => world.patch("ResourceQuota", child, { spec: { hard } });
const countGpus = (world: World) => world.patch("TenantResourceQuota", acme, { spec: { hard: { [GPU]: "2" } } });
const hardIn = (world: World) => world.find("ResourceQuota", child).spec.hard;

describe("an Environment", () => {
  it("changes nothing, and is Ready, if its children are as its spec says", async () => {
    const { before, contents, readyOf } = await takenOver();
    expect([contents(), readyOf("Environment", dev).reason]).toEqual([before, "Ready"]);
  });

  it.each([
    [`the quota of ${GPU}`, countGpus],
    [`the quota of ${CPU}`, setHard({ [CPU]: "6" })],
    [`the quota of ${CPU}`, setHard({ [CPU]: "2" })],
    ["the quota of requests.cpu", setHard({ "requests.cpu": null })],
    ["the quota of services.nodeports", setHard({ "services.nodeports": "1" })],
    [
      "the ResourceQuota's scopes",
      (world) => world.patch("ResourceQuota", child, { spec: { scopes: ["Terminating"] } }),
    ],
    ["the LimitRange's limits", (world) => world.patch("LimitRange", child, { spec: { limits: [] } })],
    [
      "the imagePullSecrets of ServiceAccount default",
      (world) => world.patch("ServiceAccount", child, { imagePullSecrets: [{ name: "hub" }, { name: "own" }] }),
    ],
  ])("holds %s until the takeover is accepted (%#)", async (field, edit) => {
    const { world, before, contents, change, readyOf } = await takenOver(edit);
    expect(contents()).toEqual(before);
    expect(readyOf("Environment", dev)).toMatchObject({
      reason: "TakeoverHeld",
      message: expect.stringContaining(field),
    });

    await change("Environment", dev, accepted);
    expect(contents()).not.toEqual(before);
    expect([readyOf("Environment", dev).reason, world.find("Environment", dev).status.held]).toEqual([
      "Ready",
      undefined,
    ]);
  });

  it.each([
    ["goes on through a change of another key", { [CPU]: "5" }, { [CPU]: "5" }, "TakeoverHeld"],
    ["ends when the spec asks for the key", { [GPU]: "1" }, { [CPU]: "4", [GPU]: "1" }, "Ready"],
    ["ends when the spec asks for none of it", { [GPU]: "0" }, { [CPU]: "4", [GPU]: "0" }, "Ready"],
    ["gives way to the budget", { [GPU]: "3" }, { [CPU]: "4", [GPU]: "0" }, "QuotaExceeded"],
  ])("has a hold that %s", async (_, resourceQuota, hard, reason) => {
    const { world, change, readyOf } = await takenOver(countGpus);
    await change("Environment", dev, { spec: { resourceQuota } });
    expect({ [CPU]: hardIn(world)[CPU], [GPU]: hardIn(world)[GPU] }).toEqual(hard);
    expect(readyOf("Environment", dev).reason).toBe(reason);
  });

  it("counts a held limit against the budget", async () => {
    const { world, settle, readyOf } = await takenOver(setHard({ [CPU]: "8" }));
    world.add(anEnvironment("new", 3));
    await settle();
    expect(world.find("Environment", dev).status.granted[CPU]).toBe("8");
    expect(readyOf("Environment", { name: "new" }).message).toBe("limits.cpu: need 3, tenant has 2 left");
  });

  it.each([countGpus, setHard({ [CPU]: "6" })])("is not woken by its budget for a held key (%#)", async (edit) => {
    const { world } = await takenOver(edit);
    expect(wouldChange(world.find("Environment", dev), new Ledger(world.find("TenantResourceQuota", acme)))).toBe(
      false,
    );
  });

  it("keeps its holds if the status is lost, as in a crash or a restore", async () => {
    const { before, contents, change, readyOf } = await takenOver(countGpus);
    await change("Environment", dev, { status: null });
    expect([contents(), readyOf("Environment", dev).reason]).toEqual([before, "TakeoverHeld"]);
  });

  it.each([
    ["without lull's annotations", async () => ({ [GENERATION_ANNOTATION]: null })],
    [
      "with the annotation of a real hold",
      async () => (await takenOver(setHard({ [CPU]: null }))).world.find("ResourceQuota", child).metadata.annotations,
    ],
  ])("undoes an edit that comes later, %s", async (_, annotationsOf) => {
    const { world, change, readyOf } = await takenOver();
    const ownerReferences = [controllerReference(world.find("Environment", dev))];
    world.patch("Namespace", dev, { metadata: { ownerReferences } });
    const metadata = { annotations: await annotationsOf() };
    await change("ResourceQuota", child, { metadata, spec: { hard: { [CPU]: null } } });
    expect([hardIn(world)[CPU], readyOf("Environment", dev).reason]).toEqual(["4", "Ready"]);
  });

  it.each(["9", null])("does not hold a held limit that is then set to %s", async (value) => {
    const { world, change } = await takenOver(setHard({ [CPU]: "6" }));
    await change("ResourceQuota", child, { spec: { hard: { [CPU]: value } } });
    expect(hardIn(world)[CPU]).toBe("4");
  });

  it("holds nothing of an earlier lull's, nor of a key that the budget gains later", async () => {
    const earlier = await takenOver((world) => {
      countGpus(world);
      world.patch("ResourceQuota", child, { metadata: { annotations: { [GENERATION_ANNOTATION]: "1" } } });
    });
    const later = await takenOver();
    countGpus(later.world);
    await later.settle();
    for (const { world } of [earlier, later]) {
      expect(hardIn(world)[GPU]).toBe("0");
      expect(world.find("ResourceQuota", child).metadata.annotations).not.toHaveProperty([TAKEN_OVER_ANNOTATION]);
    }
  });

  it.each([{ deletePolicy: "keep" }, { project: "" }])("runs with %j, and warns of it", async (spec) => {
    const { world, change, readyOf } = await takenOver((each) => each.patch("Environment", dev, { spec }));
    await change("ResourceQuota", child, { spec: { hard: { [CPU]: "9" } } });
    expect([hardIn(world)[CPU], readyOf("Environment", dev).reason]).toEqual(["4", "Ready"]);
    expect(conditionOf(world.find("Environment", dev), "SpecWarning").message).toContain(Object.keys(spec)[0]);
  });
});

describe("a TenantNetworkPolicy", () => {
  const KIND = "TenantNetworkPolicy";
  const aNode = (name: string, ...podCIDRs: string[]) => stored("Node", name, { spec: { podCIDRs } });
  const isolating =
    (hasPolicy: boolean, finalizers = ["finalizer.gems.kubegems.io/networkpolicy"]) =>
    (world: World) => {
      world.add(stored(KIND, "acme", { spec: { projectNetworkPolicies: [{ name: "shop" }] } }, { finalizers }));
      for (const node of [aNode("a", "10.1.0.0/24"), aNode("b", "10.2.0.0/24")]) world.add(node);
      const policy = policyOfKubeGems(world.find("Environment", dev), ["project"], ["10.2.0.0/24", "10.1.0.0/24"]);
      if (hasPolicy) world.add(policy);
    };
  const rulesIn = (world: World) => world.find("NetworkPolicy", child)?.spec.ingress;
  const isLulls = (world: World) => JSON.stringify(rulesIn(world) ?? []).includes("DoesNotExist");

  it.each([
    ["KubeGems' policy", true, "in the NetworkPolicy of dev"],
    ["a namespace without a policy", false, "isolate dev"],
  ])("holds %s until the takeover is accepted", async (_, hasPolicy, text) => {
    const { world, before, contents, change, readyOf } = await takenOver(isolating(hasPolicy));
    expect([contents(), world.find(KIND, acme).status.isolatedNamespaces]).toEqual([before, Number(hasPolicy)]);
    expect(readyOf(KIND, acme)).toMatchObject({ reason: "TakeoverHeld", message: expect.stringContaining(text) });

    await change(KIND, acme, accepted);
    expect([isLulls(world), readyOf(KIND, acme).reason]).toEqual([true, "Ready"]);
  });

  it("shuts a new Node's Pods out of a held policy", async () => {
    const { world, settle, readyOf } = await takenOver(isolating(true));
    world.add(aNode("c", "10.3.0.0/24", "fd00::/64"));
    await settle();
    expect(rulesIn(world)[0].from[0].ipBlock.except).toEqual(["10.2.0.0/24", "10.1.0.0/24", "10.3.0.0/24"]);
    expect([isLulls(world), readyOf(KIND, acme).reason]).toEqual([false, "TakeoverHeld"]);
  });

  it.each([
    ["the boundary changes", KIND, acme, { spec: { environmentNetworkPolicies: [dev] } }],
    ["the policy is opened", "NetworkPolicy", child, { spec: { ingress: [{}] } }],
  ])("ends a hold when %s", async (_, kind, at, body) => {
    const { world, change, readyOf } = await takenOver(isolating(true));
    await change(kind, at, body);
    expect([isLulls(world), readyOf(KIND, acme).reason]).toEqual([true, "Ready"]);
  });

  it("isolates a later Environment at once", async () => {
    const { world, settle } = await takenOver(isolating(true));
    world.add(anEnvironment("new", 1));
    await settle();
    expect(world.find("NetworkPolicy", { ...child, namespace: "new" })).toBeDefined();
    expect(Object.keys(world.find(KIND, acme).status.held)).toEqual(["dev"]);
  });

  it("holds nothing if KubeGems never had it", async () => {
    const { world, readyOf } = await takenOver(isolating(true, []));
    expect([isLulls(world), readyOf(KIND, acme).reason]).toEqual([true, "Ready"]);
  });
});
