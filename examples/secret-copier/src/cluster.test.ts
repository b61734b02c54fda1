import { Secret } from "lull/kinds";
import { useCluster } from "lull/testing";
import { expect, it } from "vitest";
import { Copy, Source } from "./api.ts";
import { aNamespace, aSource, HOME } from "./fixtures.ts";

const cluster = await useCluster();
const copies = async () =>
  (await cluster.list(Copy)).map(({ metadata, data }) => `${metadata.namespace} ${atob(data?.password ?? "")}`);
const expectCopies = (...wanted: string[]) => expect.poll(copies, { timeout: 60_000 }).toEqual(wanted);

it("follows the source, the namespaces and the copies, and leaves nothing behind", async () => {
  for (const name of [HOME.namespace, "billing", "shop"]) await cluster.namespace(name);
  await cluster.apply([aNamespace("shop", "sales"), aSource("team=sales", "one")]);
  await cluster.waitFor(Source, HOME);
  expect(await copies()).toEqual(["shop one"]);

  await cluster.apply([aNamespace("billing", "sales")]);
  await expectCopies("billing one", "shop one");
  await cluster.apply([aSource("team=sales", "two")]);
  await expectCopies("billing two", "shop two");
  await cluster.delete(Secret, { ...HOME, namespace: "shop" });
  await expectCopies("billing two", "shop two");
  await cluster.apply([aNamespace("shop", "support")]);
  await expectCopies("billing two");

  await cluster.apply([aSource("team=sales", "two", "false")]);
  await expectCopies();
  await cluster.until("the finalizer to go", async () => !(await cluster.get(Secret, HOME)).metadata.finalizers);
  expect(Object.keys((await cluster.get(Secret, HOME)).metadata.annotations ?? {})).toHaveLength(1);
});
