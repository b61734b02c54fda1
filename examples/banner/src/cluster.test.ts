import { ConfigMap } from "lull/kinds";
import { useCluster } from "lull/testing";
import { expect, it } from "vitest";
import { Banner } from "./api.ts";

// This is a real API server, and the function has only the rights that its declaration gives it.
const cluster = await useCluster();

it("keeps a page in step with its Banner", async () => {
  const at = { namespace: await cluster.namespace(), name: "welcome" };
  const text = async () => (await cluster.find(ConfigMap, at))?.data?.text;

  await cluster.apply([{ apiVersion: Banner.apiVersion, kind: Banner.kind, metadata: at, spec: { text: "hello" } }]);
  await cluster.waitFor(Banner, at);
  expect(await text()).toBe("hello");

  await cluster.patch(ConfigMap, at, { data: { text: "defaced" } });
  await cluster.until("the page to be repaired", async () => (await text()) === "hello");

  await cluster.patch(Banner, at, { spec: { text: " " } });
  await cluster.waitFor(Banner, at, "InvalidSpec");
  expect(await text()).toBe("hello");
});
