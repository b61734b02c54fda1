import { conditionOf, isTrue } from "lull/kinds";
import { describe, expect, it } from "vitest";
import { Fleet, image } from "../testing/fleet.ts";

const SITES = ["west", "east", "north"];
const start = (rollout: object | undefined = {}) => new Fleet(SITES, { rollout }).settle();

async function after(fleet: Fleet, spec: object, seconds = 0) {
  fleet.change(spec);
  await fleet.settle();
  fleet.wait(seconds);
  return fleet.settle();
}

it.each([
  { rollout: {}, peak: 1 },
  { rollout: { maxUnavailable: 2 }, peak: 2 },
  { rollout: { maxUnavailable: "100%" }, peak: 3 },
  { rollout: null, peak: 3 },
])("upgrades $peak at a time under $rollout, in the order of the placement", async ({ rollout, peak }) => {
  const fleet = await after(await start(), { rollout, ...image("v2") });

  expect(fleet.peak).toBe(peak);
  if (peak === 1) expect(fleet.upgrades).toEqual(["west v2", "east v2", "north v2"]);
  expect(fleet.images).toEqual(["v2", "v2", "v2"]);
  expect([fleet.ready.status, fleet.root.status.rollout]).toEqual(["True", undefined]);
  const marks = rollout ? ["lull.dev/hash", "lull.dev/template"] : ["lull.dev/hash"];
  const { annotations } = fleet.child("west").metadata;
  expect(Object.keys(annotations).filter((key) => annotations[key])).toEqual(marks);
});

describe("a bad image", () => {
  it("stops at the first site, and halts at the timeout", async () => {
    const fleet = await after(await start(), image("bad"), 599);
    expect(fleet.images).toEqual(["bad", "v1", "v1"]);
    expect(fleet.ready.reason).toBe("Progressing");
    expect(fleet.ready.message).toMatch(/^Waiting for web-west \(Unavailable/);

    await after(fleet, {}, 2);
    expect(fleet.ready).toMatchObject({ reason: "RolloutHalted", message: expect.stringContaining("halted at west") });
    expect(conditionOf(fleet.root, "RolledOut").reason).toBe("RolloutFailed");
    expect((await after(fleet, image("v3"))).upgrades).toEqual(["west bad", "west v3", "east v3", "north v3"]);
  });

  it("is rolled back to the last template that was ready", async () => {
    const fleet = await after(await start({ onFailure: "Rollback" }), image("bad"));
    await after(fleet, image("bad again"), 601);

    expect(fleet.upgrades).toEqual(["west bad", "west bad again", "west v1"]);
    expect(isTrue(fleet.root, "Stalled")).toBe(true);
    fleet.setOnline("west", false);
    expect((await fleet.settle()).images).toEqual(["v1", "v1", "v1"]);
  });

  it("is staged and rolled back if it comes together with spec.rollout", async () => {
    const fleet = await new Fleet(SITES, {}).settle();
    await after(fleet, { rollout: { onFailure: "Rollback" }, ...image("bad") }, 601);
    expect(fleet.upgrades).toEqual(["west bad", "west v1"]);
  });

  it("does not keep the sites that wait from being scaled and repaired", async () => {
    const fleet = await after(await start(), image("bad"), 601);
    fleet.edit(fleet.child("east"), { spec: image("edited") });
    await after(fleet, { replicas: 4 });

    expect(fleet.images).toEqual(["bad", "v1", "v1"]);
    expect(SITES.map((site) => fleet.child(site).spec.replicas)).toEqual([4, 4, 4]);
  });

  it("in an override stops at its own site", async () => {
    const overrides = [{ targets: ["east"], images: { main: "bad" } }];
    expect((await after(await start(), { ...image("v2"), overrides }, 601)).images).toEqual(["v2", "bad", "v1"]);
  });
});

it("halts at once if the API server refuses the first site's Deployment, and goes on when that ends", async () => {
  const fleet = await start();
  fleet.refuses = ({ metadata }) => (metadata.name === "web-west" ? "denied by policy" : undefined);
  await after(fleet, image("v2"));
  expect(fleet.ready).toMatchObject({ reason: "RolloutHalted", message: expect.stringContaining("denied by policy") });
  expect(fleet.upgrades).toEqual([]);

  fleet.refuses = () => undefined;
  expect((await fleet.settle()).ready.status).toBe("True");
});

it("changes no image when spec.rollout is added, and scales every site at once", async () => {
  const fleet = await after(await new Fleet(SITES, {}).settle(), { rollout: {} });
  fleet.change({ replicas: 2 });
  await fleet.pass();

  expect(SITES.map((site) => fleet.child(site).spec.replicas)).toEqual([2, 2, 2]);
  expect([fleet.upgrades, fleet.root.status.rollout]).toEqual([[], undefined]);
});

it("starts no site while it is paused, and lets no turn time out", async () => {
  const fleet = await start({ onFailure: "Rollback" });
  fleet.change(image("bad"));
  await fleet.pass();
  await after(fleet, { paused: true }, 9000);
  expect(fleet.upgrades).toEqual(["west bad"]);

  await after(fleet, image("v2"));
  expect(fleet.upgrades).toEqual(["west bad"]);
  expect((await after(fleet, { paused: null })).images).toEqual(["v2", "v2", "v2"]);
});

describe("an offline site", () => {
  it("is passed over and named, and gets its turn when it is back", async () => {
    const fleet = await start();
    fleet.setOnline("west", false);
    await after(fleet, image("v2"), 9000);

    expect(fleet.images).toEqual(["v1", "v2", "v2"]);
    expect(fleet.root.status.offlineSites).toEqual(["west"]);
    expect(fleet.ready).toMatchObject({ reason: "SitesOffline", message: "Deployments rolled out: 2. Offline: west" });
    expect(isTrue(fleet.root, "RolledOut")).toBe(true);

    fleet.setOnline("west", true);
    expect((await fleet.settle()).images).toEqual(["v2", "v2", "v2"]);
    expect([fleet.ready.status, fleet.root.status.offlineSites]).toEqual(["True", undefined]);
  });

  it("gives up the turn that it had", async () => {
    const fleet = await start();
    fleet.change(image("v2"));
    await fleet.pass();
    fleet.setOnline("west", false);
    await after(fleet, {}, 9000);
    expect([fleet.images, fleet.ready.reason]).toEqual([["v2", "v2", "v2"], "SitesOffline"]);
  });
});
