import { ClusterRole, ConfigMap, Pod, Secret } from "lull/kinds";
import { expect, it } from "vitest";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { aConfigMap, aPod, aSecret } from "../../../functions/bundle-state/testing/builders.ts";
import { identityOf } from "../../../shared/api/install.ts";
import { bundlesIn, FUNCTION, summaryOf } from "../../support/bundles.ts";
import { dataJson } from "../../support/data.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { itRunsOneBundleAmong } from "./many-bundles.ts";

const cluster = useCluster({ functions: FUNCTION });
const { shows, answered, shopWith, mute } = bundlesIn(cluster);

const numbered = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, i) => `${prefix}-${String(i).padStart(3, "0")}`);
/** Gives many short annotations, since a bundle shows no long one. */
const notes = (character: string, count: number) =>
  Object.fromEntries(numbered("note", count).map((key) => [key, character.repeat(250)]));
const eventAbout = (namespace: string, name: string) =>
  cluster.event(FUNCTION, { type: "dev.knative.apiserver.ref.update", kind: ConfigMap.kind, namespace, name });

it("shows stubs while whole entries would be too large", async () => {
  const names = numbered("pod", 60);
  const annotations = notes("x", 80);
  const shop = await shopWith(names.map((name) => aPod(name, { annotations })));

  const cut = await shows(shop, { truncated: true, resourceCount: 60, readyCount: 0 });
  expect(cut.status?.podStatuses).toEqual(names.map((name) => ({ apiVersion: "v1", kind: "Pod", metadata: { name } })));
  expect(cut.status?.notReady?.map(({ name }) => name)).toEqual(names.slice(0, 50));

  for (const name of names.slice(30)) await cluster.delete(Pod, { ...shop, name });
  const whole = await shows(shop, { truncated: false, resourceCount: 30 });
  expect(whole.status?.podStatuses?.map(({ metadata }) => metadata.annotations)).toEqual(Array(30).fill(annotations));
});

it("counts a character as the API server stores it", async () => {
  const shop = await shopWith(["a", "b"].map((name) => aPod(name, { annotations: notes("<", 400) })));

  await shows(shop, { truncated: true, members: ["Pod/a", "Pod/b"] });
});

it("writes nothing for a repeated event, a sweep, or a change to data", async () => {
  const shop = await shopWith([aConfigMap("page"), aPod("web")]);
  const page = { ...shop, name: "page" };
  const before = await shows(shop, { resourceCount: 2 });
  cluster.proxy.calls = [];

  expect(await (await eventAbout(shop.namespace, "page")).json()).toMatchObject({ roots: 1, changes: 0 });
  expect(await cluster.sweep(FUNCTION)).toMatchObject({ changes: 0 });
  await cluster.patch(ConfigMap, page, { data: { greeting: "goodbye" } });
  await answered(page, "update");

  expect(cluster.proxy.calls.filter(({ isWrite, resource }) => isWrite && resource === Bundle.plural)).toEqual([]);
  expect((await cluster.get(Bundle, shop)).metadata.resourceVersion).toBe(before.metadata.resourceVersion);
});

it("keeps the status while one list is forbidden, and catches up by the retry", async () => {
  const shop = await shopWith([aConfigMap("old")]);
  const role = { name: identityOf(FUNCTION) };
  const { rules = [] } = await cluster.get(ClusterRole, role);
  await cluster.patch(ClusterRole, role, { rules: rules.filter(({ resources }) => !resources?.includes("jobs")) });
  try {
    await expect.poll(async () => (await eventAbout(shop.namespace, "old")).status).toBe(503);
    await cluster.apply([aConfigMap("new")], shop.namespace);
    await answered({ ...shop, name: "new" }, "add", 503);
    expect(summaryOf(await cluster.get(Bundle, shop)).members).toEqual(["ConfigMap/old"]);
  } finally {
    await cluster.patch(ClusterRole, role, { rules });
  }

  await shows(shop, { members: ["ConfigMap/new", "ConfigMap/old"] });
});

it("drops a member that vanished between the lists and the write", async () => {
  const shop = await shopWith([]);
  const brief = { ...shop, name: "brief" };
  const write = cluster.proxy.stall(({ subresource, body }) => subresource === "status" && body.includes('"brief"'));
  await cluster.apply([aConfigMap("brief")], shop.namespace);
  const call = await write.reached;

  // No status names it yet, so the event of its deletion finds no bundle.
  await cluster.delete(ConfigMap, brief);
  await answered(brief, "delete");
  write.release();

  await expect.poll(() => call.status).toBe(200);
  await shows(shop, { members: [], resourceCount: 0 });
});

it("replaces the status that ONAP's monitor left, and leaves members alone when deleted", async () => {
  const shop = await shopWith([aPod("web"), aSecret("sec1")]);
  const { lostFor } = mute();
  await cluster.kill(FUNCTION);
  const old = await cluster.patch(Bundle, shop, dataJson("bundle-state/upstream-status.json"), "status");
  expect(JSON.stringify(old.status)).toMatch(/long-gone.*example-only/);
  await lostFor(shop.name);
  cluster.restoreTransit();

  await cluster.sweep(FUNCTION);
  const { status } = await shows(shop, { members: ["Pod/web", "Secret/sec1"] });
  expect(status?.secretStatuses?.[0]?.metadata).not.toHaveProperty("annotations");

  await cluster.delete(Bundle, shop);
  await answered(shop, "delete");
  expect(await cluster.find(Bundle, shop)).toBeUndefined();
  expect((await cluster.get(Pod, { ...shop, name: "web" })).metadata).not.toHaveProperty("deletionTimestamp");
  expect((await cluster.get(Secret, { ...shop, name: "sec1" })).metadata).not.toHaveProperty("ownerReferences");
});

// This is last, since every later sweep would have these bundles to run.
itRunsOneBundleAmong(cluster, 20);
