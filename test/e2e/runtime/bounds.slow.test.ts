import { once } from "node:events";
import { request } from "node:http";
import { conditionOf } from "lull/kinds";
import { expect, it, onTestFinished } from "vitest";
import { demoObjectsOf } from "../../../cli/dev/demo.ts";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { MachineSet } from "../../../functions/machine-deployment/api.ts";
import { inSystem, interestTriggerOf } from "../../../shared/api/install.ts";
import { Trigger } from "../../../shared/knative/kinds.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { failure } from "../../../testing/proxy.ts";
import { aBundle, aLargeService, createAll, times } from "../../bench/fixtures.ts";
import { useCluster } from "../../support/use-cluster.ts";

/* Each function runs with a heap that is smaller than the inputs. */

const NAME = "bundle-state";
const settings = { NODE_OPTIONS: "--max-old-space-size=48", LULL_PASS_MIB: "8", LULL_REQUIRE_TOKEN: "true" };
const cluster = useCluster({ functions: `${NAME},machine-deployment`, settings });

const PING = {
  "ce-specversion": "1.0",
  "ce-id": "1",
  "ce-source": "test",
  "ce-type": "dev.knative.sources.ping",
  "content-type": "application/json",
};
const post = (body: string) => cluster.fetch(NAME, "/", { method: "POST", headers: PING, body });
const pids = () => [...cluster.dev.serving.get(NAME).running.values()].map(({ child }) => child.pid);
const bearer = (token: string) => ({ authorization: `Bearer ${token.trim()}` });

/** Sends a request's head and some of its body straight to the function's process, and leaves it open. */
async function beginRequest(path: string, length: number, sent: number) {
  await cluster.fetch(NAME, "/health/liveness");
  const [{ port }] = cluster.dev.serving.get(NAME).running.values();
  const headers = { ...PING, "content-length": length };
  const sending = request({ host: "127.0.0.1", port, path, method: "POST", headers, agent: false }).on(
    "error",
    () => {},
  );
  onTestFinished(() => void sending.destroy());
  await new Promise((resolve) => sending.write(" ".repeat(sent), resolve));
  return sending;
}

function gate() {
  let resolve = () => {};
  const promise = new Promise<void>((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

it("reads a list that is larger than its heap", async () => {
  const namespace = await cluster.namespace();
  // One such character makes V8 hold the whole text at two bytes a character.
  const annotations = { note: `é💤${"x".repeat(250_000)}` };
  const aMember = (i: number) => ({ namespace, name: `m-${i}`, labels: { app: "big" }, annotations });
  await createAll(
    cluster,
    times(120).map((i) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: aMember(i) })),
  );
  await cluster.apply([aBundle(namespace, "big")]);

  expect((await cluster.waitFor(Bundle, { namespace, name: "big" })).status.resourceCount).toBe(120);
  await cluster.delete(Bundle, { namespace, name: "big" });
});

it("fails a root that selects more than a pass may keep, and no other", async () => {
  const namespace = await cluster.namespace();
  const services = times(60).map((i) => aLargeService(namespace, `s-${i}`, { app: "big", few: String(i < 12) }));
  await createAll(cluster, services);
  await cluster.settled();
  const before = pids();
  // Each of these fits by itself, and together they would not fit in the heap.
  const spec = { selector: { matchLabels: { few: "true" } } };
  const others = times(12).map((i) => ({ ...aBundle(namespace, `b-${i}`), spec }));
  await createAll(cluster, [aBundle(namespace, "big"), ...others]);

  const big = await cluster.waitFor(Bundle, { namespace, name: "big" }, "TooLarge");
  expect(conditionOf(big, "Ready").message).toMatch(`over 8 MiB of memory, with the services in ${namespace}`);
  for (const { metadata } of others) expect((await cluster.waitFor(Bundle, metadata)).status.resourceCount).toBe(12);
  expect(pids()).toEqual(before);

  await cluster.patch(Bundle, big.metadata, { spec });
  await cluster.waitFor(Bundle, big.metadata);
  for (const { metadata } of [big, ...others]) await cluster.delete(Bundle, metadata);
});

it("refuses bodies that would fill its heap once parsed, and lives on", async () => {
  await post("{}");
  const before = pids();
  const answers = await Promise.all(times(6).map(() => post(`[${"{},".repeat(1_300_000)}{}]`)));

  expect(answers.map(({ status }) => status)).toEqual(Array(6).fill(413));
  expect((await answers[0].json()).detail).toContain("once it is parsed");
  expect([(await post("{}")).status, pids()]).toEqual([200, before]);
});

it("takes a small event while large bodies fill their room, and a large one once they have gone", async () => {
  const large = `{}${" ".repeat(2 ** 22 - 2)}`;
  const open = await mapLimit(times(16), 1, () => beginRequest("/", 2 ** 22, 2 ** 22 - 2 ** 17));

  await expect.poll(async () => (await post(large)).status).toBe(503);
  expect((await post("{}")).status).toBe(200);
  for (const sending of open) sending.destroy();
  await expect.poll(async () => (await post(large)).status).toBe(200);
});

it("asks for a token before it reads a review", async () => {
  const [answer] = await once(await beginRequest("/admission", 2 ** 22, 10), "response");
  expect(answer.statusCode).toBe(401);
});

it("takes a token for the audience lull, and none for another", async () => {
  await cluster.kubectl("create clusterrole bundler --verb=update --resource=resourcebundlestates".split(" "));
  await cluster.kubectl("create rolebinding bundler --clusterrole=bundler --serviceaccount=default:default".split(" "));
  const statusFor = async (audience: string) => {
    const headers = bearer(await cluster.kubectl(["create", "token", "default", "--audience", audience]));
    return (await cluster.fetch(NAME, "/reconcile/ResourceBundleState/default/none", { method: "POST", headers }))
      .status;
  };

  await expect.poll(() => statusFor("lull")).toBe(200);
  expect(await statusFor("other")).toBe(401);
});

it("runs passes while junk tokens wait to be checked, and turns the excess away", async () => {
  const namespace = await cluster.namespace();
  const { promise: released, resolve: release } = gate();
  let [reviews, refused] = [0, 0];
  cluster.proxy.intercept(async (call, forward) => {
    if (call.resource === "tokenreviews" && ++reviews) await released;
    return forward();
  });
  const asking = times(300).map(async (i) => {
    const { status } = await cluster.fetch(NAME, "/reconcile/rbs/a/b", {
      method: "POST",
      headers: bearer(`junk-${i}`),
    });
    if (status === 503) refused++;
  });
  await expect.poll(() => refused).toBeGreaterThan(0);

  await cluster.apply([aBundle(namespace, "small")]);
  await cluster.waitFor(Bundle, { namespace, name: "small" }, "NoMembers");
  // A review that has waited 10 s is given up, and the next takes its place.
  expect(reviews).toBeLessThan(32);
  release();
  await Promise.all(asking);
});

it("shows a MachineDeployment's plan to nobody who may update only its MachineSet", async () => {
  const fn = cluster.dev.options.install.functions.find(({ name }) => name === "machine-deployment");
  const namespace = await cluster.namespace("demo-machines");
  await cluster.apply(demoObjectsOf(fn));
  const set = await cluster.until("a set", async () => (await cluster.list(MachineSet, { namespace }))[0]);
  const create = (command: string) => cluster.kubectl(["-n", namespace, "create", ...command.split(" ")]);
  await create("serviceaccount setter");
  await create("role setter --verb=update --resource=machinesets.cluster.k8s.io");
  await create(`rolebinding setter --role=setter --serviceaccount=${namespace}:setter`);
  const headers = bearer(await create("token setter"));

  const path = `/reconcile/MachineSet/${namespace}/${set.metadata.name}?dryRun=true`;
  await expect
    .poll(async () => (await (await cluster.fetch(fn.name, path, { method: "POST", headers })).json()).detail)
    .toContain("may not update machinedeployments");
});

it("reconciles a root whose filter the API server refuses, and widens that at the next sweep", async () => {
  const namespace = await cluster.namespace();
  const filter = async () =>
    JSON.stringify((await cluster.get(Trigger, inSystem(interestTriggerOf(NAME)))).spec.filters);
  const stop = cluster.proxy.intercept(async (call, forward) =>
    call.isWrite && call.resource === "triggers" ? failure(500, "etcdserver: request is too large") : forward(),
  );
  await cluster.apply([aBundle(namespace, "late")]);

  await cluster.waitFor(Bundle, { namespace, name: "late" }, "NoMembers");
  expect(await filter()).not.toContain(`'${namespace}'`);
  stop();
  await cluster.sweep(NAME);
  expect(await filter()).toContain(`'${namespace}'`);
});

it("starts another namespace's pass while one namespace's are all stuck", async () => {
  const [greedy, other] = [await cluster.namespace(), await cluster.namespace()];
  const { promise: released, resolve: release } = gate();
  const stuck = new Set<string | undefined>();
  cluster.proxy.intercept(async (call, forward) => {
    if (call.namespace === greedy && call.resource === Bundle.plural && call.name && stuck.add(call.name))
      await released;
    return forward();
  });
  await createAll(
    cluster,
    times(30).map((i) => aBundle(greedy, `b-${i}`)),
  );
  await expect.poll(() => stuck.size).toBeGreaterThanOrEqual(12);

  await cluster.apply([aBundle(other, "small")]);
  await cluster.waitFor(Bundle, { namespace: other, name: "small" }, "NoMembers");
  // Had it waited for a slot, the stuck passes would have failed first.
  expect(cluster.passes().filter(({ root }) => String(root).includes(`/${greedy}/`))).toEqual([]);
  release();
});
