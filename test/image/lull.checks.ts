import { readdirSync, readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { ConfigMap, Secret } from "lull/kinds";
import { expect, it } from "vitest";
import { demoObjectsOf, prepareDemo } from "../../cli/dev/demo.ts";
import { answerTo, freePort } from "../../cli/dev/loopback.ts";
import { packagePath } from "../../cli/paths.ts";
import { FUNCTIONS } from "../../cli/registry.ts";
import { Controller } from "../../functions/tenancy/api.ts";
import { NOTICES_FILE } from "../../scripts/bill/notices.ts";
import { rootKinds } from "../../shared/api/define.ts";
import { inSystem } from "../../shared/api/install.ts";
import { ADMISSION, ADMISSION_HOST, TLS_SECRET } from "../../shared/server/admission/names.ts";
import { aChart, aController } from "../e2e/tenancy/objects.ts";
import { useCluster } from "../support/use-cluster.ts";
import { Container, subject } from "./container.ts";
import { containerOf, podsIn } from "./pod.ts";

/* The stand-in for Knative starts each process as a container, from the manifests that the image itself prints. */

const FUNCTION_NAMES = FUNCTIONS.map(({ name }) => name);
const SERVERS = [...FUNCTION_NAMES, ADMISSION];

function filesIn(folder: string) {
  const path = packagePath(`functions/tenancy/examples/charts/${folder}`);
  const files = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(files.map(({ name }) => [name, readFileSync(join(path, name), "utf8")]));
}

const configMaps = {
  hello: filesIn("hello"),
  "hello-templates": filesIn("hello/templates"),
  greedy: { "Chart.yaml": "apiVersion: v2\nname: greedy\nversion: 1.0.0\n" },
  "greedy-templates": { "all.yaml": "{{ $all := until 200000000 }}" },
};
const flags = Object.keys(configMaps).flatMap((name) => ["--mount-chart", `${name.replace("-", "/")}=${name}`]);
const printer = new Container({ args: ["manifests", ...flags], readOnlyRoot: true });
if ((await printer.run()) !== 0) throw new Error(printer.output);
const pods = podsIn(printer.output);

const podOf = (name: string, env?: Record<string, string>) =>
  containerOf(pods[name], { plane: cluster.dev.plane, configMaps, env });

/** The latest container of each server. */
const started: Record<string, { container: Container; port: number }> = {};
const cluster = useCluster({
  functions: FUNCTION_NAMES.join(","),
  admission: true,
  simulate: true,
  proxy: false,
  async commandFor(name, { PORT, K_REVISION }) {
    const container = await podOf(name, { PORT, ...(K_REVISION && { K_REVISION }) });
    started[name] = { container, port: Number(PORT) };
    return container.command;
  },
});

async function awake(name: string) {
  if (name !== ADMISSION) await cluster.fetch(name, "/health/readiness");
  return started[name];
}

/** Calls a server's own port, as a kubelet or the API server does. */
async function call(name: string, host: string, path: string, body?: string) {
  const options = { host, port: (await awake(name)).port, path, method: body ? "POST" : "GET", agent: false };
  if (name !== ADMISSION) return answerTo(http.request(options), body);
  const ca = atob((await cluster.get(Secret, inSystem(TLS_SECRET))).data["ca.crt"]);
  return answerTo(https.request({ ...options, ca, servername: ADMISSION_HOST }), body);
}

it("has the licences of the Go modules in helm", () => {
  expect(readFileSync(join(subject.root, "opt/lull/dist", NOTICES_FILE), "utf8")).toMatch(/^-- k8s\.io\/client-go\//m);
});

it.each(SERVERS)("runs %s as PID 1 and user 65532, with a read-only root and its memory limit", async (name) => {
  const { container } = await awake(name);
  expect(container.proc("cmdline").split("\0")).toEqual(["node", "/usr/local/bin/lull", "serve", name, ""]);
  expect(container.proc("status")).toMatch(/^NSpid:.*\t1$/m);
  expect(container.proc("status")).toMatch(/^Uid:(\t65532){4}$/m);
  expect(container.proc("mounts")).toMatch(/^\S+ \/ \S+ ro,/m);
  expect(container.memory().limit).toBe(name === "tenancy" ? 512 : 256);
});

it.each(SERVERS)("has %s answer on IPv4 and on IPv6", async (name) => {
  for (const host of ["127.0.0.1", "::1"]) expect((await call(name, host, "/health/readiness")).status, host).toBe(200);
});

it("makes every root of the demo Ready, and renders its chart with helm", async () => {
  const crashes: string[][] = [];
  cluster.dev.serving.on("crash", (...crash) => crashes.push(crash));
  await prepareDemo(cluster.dev);
  await cluster.settled();
  for (const fn of FUNCTIONS) {
    const objects = demoObjectsOf(fn);
    for (const object of objects) await cluster.until(`${object.kind} to be accepted`, () => cluster.apply([object]));
    const roots = objects.flatMap(({ kind, metadata }) =>
      rootKinds(fn).flatMap((each) => (each.kind === kind ? [{ kind: each, metadata }] : [])),
    );
    expect(roots, fn.name).not.toEqual([]);
    for (const { kind, metadata } of roots) await cluster.waitFor(kind, metadata);
  }
  expect(JSON.stringify(await cluster.list(ConfigMap, { namespace: "hello-live" }))).toContain("Welcome");
  expect(crashes).toEqual([]);
  for (const name of SERVERS) console.log(`${name} peaked at ${started[name].container.memory().peak} MiB`);
});

it("stops a template that takes too much memory before the kernel does", async () => {
  const { container } = await awake("tenancy");
  const root = aController("greedy", { "hello-staging": [aChart("greedy")] }, {}, "hello-team");
  await cluster.apply(demoObjectsOf(FUNCTIONS.find(({ name }) => name === "tenancy")));
  await cluster.apply([root]);
  const status = async () => JSON.stringify((await cluster.get(Controller, root.metadata)).status);
  await expect.poll(status).toContain("RenderFailed");
  expect(await status()).toContain("helm needed more memory");
  const { peak, limit } = container.memory();
  console.log(`tenancy peaked at ${peak} MiB`);
  expect(peak).toBeLessThan(limit);
  await cluster.delete(Controller, root.metadata);
});

it("converts for the API server", async () => {
  const metadata = { name: "converted" };
  await cluster.apply([
    { apiVersion: "site.superedge.io/v1alpha2", kind: "NodeUnit", metadata, spec: { nodes: ["a"] } },
  ]);
  const { items } = JSON.parse(await cluster.kubectl(["get", "nodeunits.v1alpha1.site.superedge.io", "-o", "json"]));
  expect(items).toContainEqual(
    expect.objectContaining({ apiVersion: "site.superedge.io/v1alpha1", metadata: expect.objectContaining(metadata) }),
  );
});

/** One character beyond Latin-1 doubles the memory that a text takes. */
function conversionOf(mebibytes: number, noteLength = 2000) {
  const metadata = { name: "unit", annotations: { note: `€${"x".repeat(noteLength)}` } };
  const unit = { apiVersion: "site.superedge.io/v1alpha2", kind: "NodeUnit", metadata, spec: { nodes: ["a", "b"] } };
  const objects = Array(Math.floor((mebibytes * 2 ** 20) / (Buffer.byteLength(JSON.stringify(unit)) + 1))).fill(unit);
  return JSON.stringify({ request: { uid: "1", desiredAPIVersion: "site.superedge.io/v1alpha1", objects } });
}

it("keeps the admission server alive through the largest conversions, and past them", async () => {
  const { container } = started[ADMISSION];
  const convert = (body: string) => call(ADMISSION, "127.0.0.1", "/convert", body);
  const largest = conversionOf(15.9);
  for (let round = 0; round < 5; round++)
    expect(JSON.parse(String((await convert(largest)).body)).response.result).toEqual({ status: "Success" });

  // It may close the connection of a body that it refuses, before the sender has read the answer.
  const outcome = (body: string) =>
    convert(body).then(
      ({ status }) => status,
      ({ code }) => code,
    );
  expect(await outcome(conversionOf(30))).toBeOneOf([413, "EPIPE", "ECONNRESET"]);
  expect(await outcome(conversionOf(15.9, 15.8 * 2 ** 20))).toBe(413);
  for (const body of [largest, largest, conversionOf(15.9, 3.9 * 2 ** 20)])
    for (const each of await Promise.all(Array(8).fill(body).map(outcome)))
      expect(each).toBeOneOf([200, 503, "EPIPE", "ECONNRESET"]);

  expect((await convert(largest)).status).toBe(200);
  console.log(`admission peaked at ${container.memory().peak} MiB`);
});

/** Sends SIGTERM to a new container once it has logged this, and expects a clean end. */
async function expectToStop(container: Container, message: string) {
  let status: number | undefined;
  void container.run().then((code) => {
    status = code;
  });
  await expect.poll(() => container.output).toContain(`"msg":"${message}"`);
  container.signal("SIGTERM");
  await expect.poll(() => status).toBe(0);
}

it.each(SERVERS)("ends %s at SIGTERM", async (name) => {
  await expectToStop(await podOf(name, name === ADMISSION ? {} : { PORT: String(await freePort()) }), "listening");
});

it("ends the admission server at SIGTERM while it waits for a certificate", async () => {
  const noApiServer = { KUBERNETES_SERVICE_PORT: String(await freePort()) };
  await expectToStop(await podOf(ADMISSION, noApiServer), "could not check the certificate");
});
