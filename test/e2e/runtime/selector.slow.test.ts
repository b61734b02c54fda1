import * as k from "lull/kinds";
import { expect, it } from "vitest";
import { Machine, MachineDeployment, MachineSet } from "../../../functions/machine-deployment/api.ts";
import { NodeGroup } from "../../../functions/sites/group/api.ts";
import { NodeUnit } from "../../../functions/sites/unit/api.ts";
import { TenantResourceQuota } from "../../../functions/tenant-quota/budget/api.ts";
import { Environment } from "../../../functions/tenant-quota/environment/api.ts";
import { Tenant } from "../../../functions/tenant-quota/tenant/api.ts";
import { SYSTEM_NAMESPACE } from "../../../shared/api/install.ts";
import { create, remove } from "../../../shared/api/writes.ts";
import { parseSelector } from "../../../shared/kube/parse-selector.ts";
import { lull } from "../../support/lull.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { lullOn } from "../commands/use-lull.ts";

/* LULL_ROOT_SELECTOR, on one cluster. The tests run in order. */

const cluster = useCluster({
  functions: "machine-deployment,sites,tenant-quota",
  admission: true,
  proxy: false,
  install: { settings: { LULL_ROOT_SELECTOR: "trial in (a,b),!held" } },
});
const { json, run } = lullOn(cluster);

const CHOSEN = { trial: "a" };
const an = ({ apiVersion, kind, namespaced }: k.Kind<unknown>, name: string, labels: object, spec?: object) => ({
  apiVersion,
  kind,
  metadata: { name, labels, namespace: namespaced ? "default" : undefined },
  spec,
});
const label = (kind: k.Kind<unknown>, name: string, labels: object) =>
  cluster.patch(kind, { namespace: "default", name }, { metadata: { labels } });
const labelsOn = async (kind: k.Kind, name: string) => (await cluster.get(kind, { name })).metadata.labels;
const readyOf = (object: k.Obj) => k.conditionOf(object, "Ready");
const anEnvironment = (name: string, labels: object) =>
  an(Environment, name, labels, { tenant: "acme", project: "shop", namespace: name, deletePolicy: "delLabels" });

it("reconciles the selected roots, and writes nothing for the others", async () => {
  await cluster.apply([an(k.Node, "one", { store: "north" }), an(k.Node, "two", { store: "south" })]);
  await cluster.until("admission", () => cluster.apply([an(NodeUnit, "east", CHOSEN, { nodes: ["one"] })]));
  const [west] = await cluster.apply([an(NodeUnit, "west", { ...CHOSEN, held: "yes" }, { nodes: ["two"] })]);
  await cluster.waitFor(NodeUnit, { name: "east" });

  // The two singletons are the other roots.
  expect(await cluster.sweep("sites")).toMatchObject({ roots: 3, failed: 0 });
  expect(await cluster.reconcile("sites", "NodeUnit/west")).toMatchObject({ outcome: "unselected", writes: [] });
  expect((await cluster.get(NodeUnit, { name: "west" })).metadata).toEqual(west.metadata);
  expect([await labelsOn(k.Node, "one"), await labelsOn(k.Node, "two")]).toEqual([
    { store: "north", east: expect.any(String) },
    { store: "south" },
  ]);
  const files = await cluster.list(k.ConfigMap, { namespace: SYSTEM_NAMESPACE });
  expect(files.map(k.nameOf).filter((name) => name.startsWith("hosts-"))).toEqual(["hosts-east"]);

  const reasons = async (...flags: string[]) => (await json(["status", ...flags])).roots.map(({ reason }) => reason);
  expect([await reasons(), await reasons("--unready")]).toEqual([["Ready", "Unselected"], []]);
});

it("refuses an invalid root only if it is selected", async () => {
  const outcomeFor = async (labels: object) => {
    const spec = { setNode: { labels: { "lull.dev/mine": "x" } } };
    return (await cluster.dryRun(create(NodeUnit, an(NodeUnit, "bad", labels, spec)))).outcome;
  };
  await expect.poll(() => outcomeFor(CHOSEN)).toBe("refused");
  expect(await outcomeFor({})).toBe("done");
});

it("holds back a group's write to an unselected unit, until that is selected", async () => {
  await cluster.apply([an(NodeGroup, "stores", CHOSEN, { nodeUnits: ["east", "west"] })]);
  const group = await cluster.waitFor(NodeGroup, { name: "stores" }, "AwaitingSelection");
  expect(readyOf(group)?.message).toMatch(/: NodeUnit\/west$/);
  expect(await labelsOn(NodeUnit, "east")).toHaveProperty("stores");
  expect(await labelsOn(NodeUnit, "west")).not.toHaveProperty("stores");

  await label(NodeUnit, "west", { held: null });
  await cluster.waitFor(NodeGroup, { name: "stores" });
  await cluster.waitFor(NodeUnit, { name: "west" });
});

it("selects the roots that a selected root makes", async () => {
  await cluster.apply([
    an(NodeGroup, "found", { trial: "b", other: "label" }, { autoFindNodeKeys: ["store"] }),
    an(Tenant, "acme", CHOSEN, { admin: ["ann"] }),
  ]);
  const unit = await cluster.waitFor(NodeUnit, { name: "north" });
  expect([unit.metadata.labels?.trial, unit.metadata.labels?.other]).toEqual(["b", undefined]);
  await cluster.waitFor(TenantResourceQuota, { name: "acme" });
});

it("lets a MachineSet follow its MachineDeployment", async () => {
  const aPool = (name: string, labels: object) => {
    const template = { metadata: { labels: { pool: name } }, spec: { providerSpec: { value: {} } } };
    return an(MachineDeployment, name, labels, { replicas: 1, selector: { matchLabels: { pool: name } }, template });
  };
  const counts = async () => {
    await cluster.sweep("machine-deployment");
    return [(await cluster.list(MachineSet)).length, (await cluster.list(Machine)).length];
  };
  const reasonOfSet = async () =>
    (await json(["status", "-n", "default"])).roots.find(({ kind }) => kind === MachineSet.kind).reason;
  await cluster.apply([aPool("chosen", CHOSEN), aPool("other", {})]);
  await expect.poll(counts).toEqual([1, 1]);
  expect(await reasonOfSet()).not.toBe("Unselected");

  await label(MachineDeployment, "chosen", { trial: null });
  await cluster.settled();
  const [set] = await cluster.list(MachineSet);
  await cluster.patch(MachineSet, k.placeOf(set), { metadata: { labels: CHOSEN }, spec: { replicas: 2 } });
  expect(await counts()).toEqual([1, 1]);
  expect((await cluster.get(MachineSet, k.placeOf(set))).spec.replicas).toBe(2);
  expect(await reasonOfSet()).toBe("Unselected");
});

it("guards the namespace of a selected Environment only, and deletes no unselected one with its Tenant", async () => {
  const at = { name: "acme-dev" };
  await cluster.apply([anEnvironment(at.name, CHOSEN)]);
  await cluster.waitFor(Environment, at);
  const deletion = async () =>
    (await cluster.dryRun(remove(k.Namespace, await cluster.get(k.Namespace, at), "a test"))).outcome;
  await expect.poll(deletion).toBe("refused");
  await label(Environment, at.name, { trial: null });
  expect(await deletion()).toBe("done");

  await cluster.delete(Tenant, { name: "acme" });
  const tenant = await cluster.waitFor(Tenant, { name: "acme" }, "AwaitingSelection");
  expect(readyOf(tenant)?.message).toMatch(/: Environment\/acme-dev$/);
  expect(k.isTerminating(await cluster.get(Environment, at))).toBe(false);
});

it("keeps the finalizer of a root that has stopped matching, and says so", async () => {
  await cluster.delete(Environment, { name: "acme-dev" });
  await cluster.sweep("tenant-quota");
  const [root] = (await json(["status", "--unready", "environment/acme-dev"])).roots;
  expect(root).toMatchObject({ reason: "Deleting", message: expect.stringContaining("LULL_ROOT_SELECTOR") });

  await cluster.settled();
  const results = JSON.parse((await run(["doctor", "--probe", "-o", "json"])).stdout);
  expect(results.find(({ check }) => check === "selector")).toMatchObject({
    summary: expect.stringMatching(/selects \d+ of \d+ roots$/),
    warnings: [{ fault: expect.stringMatching(/^Environment\/acme-dev is being deleted/) }],
  });
  expect(results.filter(({ check }) => check.startsWith("probe")).map(({ ok }) => ok)).toEqual([true, true, true]);

  await label(Environment, "acme-dev", CHOSEN);
  await cluster.until("the Environment to go", async () => !(await cluster.find(Environment, { name: "acme-dev" })));
});

it("takes an unselected root while admission is down", async () => {
  await cluster.dev.admission?.child.stop(0);
  await expect(cluster.apply([an(NodeUnit, "late", CHOSEN, {})])).rejects.toThrow(/failed calling webhook/);
  expect(await cluster.apply([an(NodeUnit, "late", {}, {})])).toHaveLength(1);
});

it("selects what the API server selects", async () => {
  const all = await cluster.list(NodeUnit);
  for (const text of ["trial=a", "trial != a", "trial notin (b, c),stores", "!trial", "trial==b,trial=a", "trial="]) {
    const names = await cluster.kubectl(["get", "nodeunits", "-l", text, "-o", "jsonpath={.items[*].metadata.name}"]);
    const selected = all.filter(({ metadata }) => k.matches(parseSelector(text), metadata.labels));
    expect(selected.map(k.nameOf).join(" "), text).toBe(names);
  }
});

it("refuses a selector that is none", async () => {
  expect(await lull(["manifests", "--set", "LULL_ROOT_SELECTOR=trial in a"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^lull: LULL_ROOT_SELECTOR: "trial in a" is not key=value, /),
  });
});
