import { apply, create, patch, remove, removeUnchanged, type Write } from "lull";
import { ConfigMap, metadataOf } from "lull/kinds";
import { expect, it } from "vitest";
import { sendWrite } from "../../../shared/reconcile/send-write.ts";
import { useCluster } from "../../support/use-cluster.ts";

const cluster = useCluster({ functions: "bundle-state" });
const page = (name: string, text: string): ConfigMap => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace: "default", name },
  data: { text },
});
const outcomeOf = async (write: Write) => (await sendWrite(cluster.dev.plane.admin, write)).outcome;
const textOf = async (name: string) => (await cluster.find(ConfigMap, { namespace: "default", name }))?.data?.text;

it("applies over nothing seen only if there is nothing", async () => {
  expect(await outcomeOf(apply(ConfigMap, page("a", "mine"), undefined))).toBe("done");
  expect(await outcomeOf(apply(ConfigMap, page("a", "late"), undefined))).toBe("stale");
  expect(await textOf("a")).toBe("mine");
});

it("finds every write stale once the object has changed", async () => {
  const [seen] = await cluster.apply([page("b", "old")]);
  await cluster.apply([page("b", "new")]);

  for (const write of [
    create(ConfigMap, page("b", "late")),
    apply(ConfigMap, page("b", "late"), seen),
    patch(ConfigMap, seen, { data: { text: "late" } }),
    patch(ConfigMap, seen, [{ op: "replace", path: "/data/text", value: "late" }]),
    removeUnchanged(ConfigMap, seen, "a test"),
  ]) {
    expect(await outcomeOf(write), write.op).toBe("stale");
  }
  expect(await textOf("b")).toBe("new");
});

it("neither brings back a deleted object nor deletes its successor", async () => {
  const [seen] = await cluster.apply([page("c", "old")]);
  await cluster.delete(ConfigMap, seen.metadata);
  expect(await outcomeOf(apply(ConfigMap, page("c", "late"), seen))).toBe("stale");

  await cluster.apply([page("c", "new")]);
  expect(await outcomeOf(remove(ConfigMap, seen, "a test"))).toBe("stale");
  expect(await textOf("c")).toBe("new");
});

it("keeps only the metadata of what it patched as metadataOf(kind)", async () => {
  const [seen] = await cluster.apply([page("e", "old")]);
  const { object } = await sendWrite(
    cluster.dev.plane.admin,
    patch(metadataOf(ConfigMap), seen, { data: { text: "new" } }),
  );
  const { managedFields: _fields, ...metadata } = (await cluster.get(ConfigMap, seen.metadata)).metadata;

  expect(object).toEqual({ apiVersion: "v1", kind: "ConfigMap", metadata });
  expect(await textOf("e")).toBe("new");
});

it("stores nothing in a dry run", async () => {
  const [seen] = await cluster.apply([page("d", "old")]);
  for (const write of [patch(ConfigMap, seen, { data: { text: "new" } }), remove(ConfigMap, seen, "a test")]) {
    expect((await cluster.dryRun(write)).outcome).toBe("done");
  }
  expect(await textOf("d")).toBe("old");
});

it.each([
  { name: "an invalid object", body: page("Not_A_Name", "x") },
  { name: "a name that would change the path", body: page("../x", "x") },
  { name: "an object that is too large", body: page("large", "x".repeat(2 ** 21)) },
])("reports $name as refused", async ({ body }) => {
  expect(await outcomeOf(create(ConfigMap, body))).toBe("refused");
});
