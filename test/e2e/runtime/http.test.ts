import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { Event } from "lull/kinds";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { LOOPBACK } from "../../../cli/dev/loopback.ts";
import { LULL_BIN } from "../../../cli/paths.ts";
import { Bundle } from "../../../functions/bundle-state/api.ts";
import { aConfigMap, aDeployment, aSecret } from "../../../functions/bundle-state/testing/builders.ts";
import { identityOf } from "../../../shared/api/install.ts";
import { bundlesIn, FUNCTION } from "../../support/bundles.ts";
import { dataPath } from "../../support/data.ts";
import { useCluster } from "../../support/use-cluster.ts";

const cluster = useCluster({ functions: FUNCTION });
const { shopWith, mute } = bundlesIn(cluster);

const shop = { namespace: "demo", name: "shop" };
const ROOT = "ResourceBundleState/demo/shop";
const RECONCILE = `/reconcile/${ROOT}`;
const BINARY = {
  "ce-specversion": "1.0",
  "ce-id": "1",
  "ce-source": "curl",
  "ce-type": "dev.knative.apiserver.ref.update",
  "content-type": "application/json",
};
const about = (fields: object = {}) => JSON.stringify({ kind: "Secret", namespace: "demo", name: "db", ...fields });
const post = (path: string, headers: Record<string, string> = {}, body?: string) =>
  cluster.fetch(FUNCTION, path, { method: "POST", headers, body });
const ranShop = () =>
  cluster.proxy.calls.some(({ resource, name }) => resource === Bundle.plural && name === shop.name);

// The recorded deliveries are about these objects.
beforeAll(async () => {
  await shopWith([aSecret("db"), aDeployment("web", 0), aConfigMap("settings"), aConfigMap("code400-c")], "demo");
  await cluster.waitFor(Bundle, shop);
  await cluster.settled();
});

describe("events", () => {
  const lines = readFileSync(dataPath("knative/deliveries.jsonl"), "utf8").trim().split("\n");
  const deliveries = lines.map((line) => JSON.parse(line));
  const isDead = ({ name }: { name: string }) => name.startsWith("dead-letter");

  it.each(deliveries.filter((each) => !isDead(each)))("answers Knative's $name", async ({ headers, body }) => {
    cluster.proxy.calls = [];
    const response = await post("/", headers, body);

    expect([response.status, await response.text()]).toEqual([204, ""]);
    expect(ranShop()).toBe(headers["ce-kind"] !== "Node");
  });

  it.each(deliveries.filter(isDead))("takes note of Knative's $name", async ({ headers, body }) => {
    const response = await post("/dead-letter", headers, body);

    expect([response.status, await response.text()]).toEqual([204, ""]);
    await expect
      .poll(() => cluster.logs.find(({ msg }) => msg === "dead letter"))
      .toMatchObject({ level: "error", event: headers["ce-id"], roots: [ROOT] });
    expect(await cluster.list(Event, { namespace: "demo", fields: "reason=DeadLetter" })).toHaveLength(1);
  });

  it("answers a structured event from a person with counts alone", async () => {
    const event = { specversion: "1.0", id: "1", source: "curl", type: BINARY["ce-type"], data: JSON.parse(about()) };
    const response = await post("/", { "content-type": "application/cloudevents+json" }, JSON.stringify(event));

    expect(await response.json()).toEqual({ outcome: "done", roots: 1, changes: 0, deferred: 0, failed: 0 });
  });

  it("takes a root that is gone for success", async () => {
    const response = await post("/", BINARY, about({ kind: Bundle.kind, name: "gone" }));

    expect(await response.json()).toMatchObject({ outcome: "done", changes: 0 });
  });
});

describe("bad input", () => {
  const { "ce-id": _id, ...noId } = BINARY;
  const pid = () => cluster.dev.serving.get(FUNCTION).running.get(0)?.child.pid;

  it.each([
    { name: "no ce-id", headers: noId, body: about(), cause: "ce-id is missing" },
    { name: "broken JSON", body: '{"kind": ', cause: "not valid JSON" },
    { name: "an unknown kind", body: about({ kind: "Gadget" }), cause: 'unknown kind "Gadget"' },
    { name: "a name with a slash", body: about({ name: "a/b" }), cause: '"a/b" is not a valid name' },
    { name: "the name ..", body: about({ name: ".." }), cause: '".." is not a valid name' },
    { name: "the namespace ..", body: about({ namespace: ".." }), cause: '".." is not a valid namespace' },
    { name: "a very long name", body: about({ name: "é".repeat(50_000) }), cause: "is not a valid name" },
    { name: "a 10 MiB body", body: "x".repeat(10 * 2 ** 20), status: 413, cause: "the limit is 4194304 bytes" },
    { name: "a slash in a path's name", path: `${RECONCILE}%2Fstatus`, cause: '"shop/status" is not a valid name' },
    { name: "a path that is not UTF-8", path: `${RECONCILE}%FF`, cause: "decode" },
    { name: "a kind that is no root", path: "/reconcile/Pod/demo/web", cause: "expected ResourceBundleState" },
    { name: "a misspelt dry run", path: `${RECONCILE}?dryrun=true`, cause: "did you mean dryRun=true" },
    { name: "an unknown route", path: "/reconcil", status: 404, cause: 'no route POST "/reconcil"' },
  ])("refuses $name, and lives on", async ({ path = "/", headers = BINARY, body, status = 400, cause }) => {
    await cluster.fetch(FUNCTION, "/health/readiness");
    const before = pid();
    const response = await post(path, headers, body);
    const answer = await response.text();

    expect([response.status, response.headers.get("content-type")]).toEqual([status, "application/problem+json"]);
    expect(JSON.parse(answer)).toMatchObject({ status, detail: expect.stringContaining(cause) });
    expect(Buffer.byteLength(answer)).toBeLessThanOrEqual(768);
    expect(cluster.proxy.calls).toEqual([]);
    expect((await cluster.fetch(FUNCTION, "/health/liveness")).status).toBe(200);
    expect(pid()).toBe(before);
  });

  it("tells a broker that an unknown kind is nothing to do", async () => {
    expect((await post("/", { ...BINARY, prefer: "reply" }, about({ kind: "Gadget" }))).status).toBe(204);
  });
});

describe("a pass by hand", () => {
  it("shows in a dry run what a real one then stores", async () => {
    const { lostFor } = mute();
    await cluster.apply([aConfigMap("unseen")], "demo");
    await lostFor("unseen");

    const dry = await cluster.reconcile(FUNCTION, `${ROOT}?dryRun=true`);
    expect(dry).toMatchObject({ root: ROOT, dryRun: true, statusChanges: true, status: { resourceCount: 5 } });
    expect(cluster.proxy.calls.filter(({ isWrite }) => isWrite)).toEqual([]);

    const real = await cluster.reconcile(FUNCTION, "resourcebundlestates/demo/shop");
    expect(real).toMatchObject({
      root: ROOT,
      outcome: "done",
      changes: 1,
      writes: [{ op: "status", outcome: "done" }],
    });
    expect((await cluster.get(Bundle, shop)).status).toEqual(dry.status);
    await lostFor(shop.name);
  });

  it.each(["", "?dryRun=true"])("says that a root is gone (%j)", async (query) => {
    expect(await cluster.reconcile(FUNCTION, `${ROOT}-2${query}`)).toMatchObject({ outcome: "gone" });
  });
});

describe("telemetry", () => {
  it("logs each pass with its event and its root", async () => {
    await post("/", { ...BINARY, "ce-id": "follow-me" }, about());

    await expect
      .poll(() => cluster.passes(ROOT))
      .toContainEqual({
        level: "info",
        time: expect.stringMatching(/^\d{4}-.*Z$/),
        function: FUNCTION,
        msg: "pass ended",
        root: ROOT,
        events: ["follow-me"],
        outcome: "done",
        changes: 0,
        reason: "AllReady",
        ms: expect.any(Number),
      });
  });

  it("counts passes under controller-runtime's names, and events by their answer", async () => {
    await cluster.kill(FUNCTION);
    await post("/", BINARY, about());
    await post("/", BINARY, "{");
    await post("/", BINARY, "x".repeat(5 * 2 ** 20));
    cluster.proxy.intercept(async (call, forward) => (call.resource === "jobs" ? undefined : forward()));
    await post("/", BINARY, about());

    const metrics = (await (await cluster.fetch(FUNCTION, "/metrics")).text()).split("\n");
    expect(metrics).toEqual(
      expect.arrayContaining([
        'controller_runtime_reconcile_total{controller="resourcebundlestate",result="success"} 1',
        'controller_runtime_reconcile_total{controller="resourcebundlestate",result="error"} 1',
        'controller_runtime_reconcile_errors_total{controller="resourcebundlestate"} 1',
        'controller_runtime_reconcile_time_seconds_count{controller="resourcebundlestate"} 2',
        'controller_runtime_active_workers{controller="resourcebundlestate"} 0',
        'lull_events_total{type="changed",code="200"} 1',
        'lull_events_total{type="changed",code="503"} 1',
        'lull_events_total{type="invalid",code="400"} 1',
        'lull_events_total{type="invalid",code="413"} 1',
        expect.stringMatching(/^rest_client_requests_total{method="GET",code="200"} \d+$/),
      ]),
    );
  });
});

describe("lull serve", () => {
  /** A process of its own, beside the one that the stand-in runs. */
  async function serve(settings: Record<string, string> = {}) {
    const server = cluster.proxy.urlFor(FUNCTION, 1);
    const KUBECONFIG = await cluster.dev.plane.kubeconfigFor(identityOf(FUNCTION), "serve.kubeconfig", server);
    const env = { KUBECONFIG, HOST: LOOPBACK, PORT: "0", LULL_CATCH_UP: "12h", ...settings };
    const child = spawn(process.execPath, [LULL_BIN, "serve", FUNCTION], { env });
    onTestFinished(() => void child.kill("SIGKILL"));
    const lines: Record<string, unknown>[] = [];
    createInterface({ input: child.stdout }).on("line", (line) => lines.push(JSON.parse(line)));
    const logged = (message: string) => cluster.until(message, () => lines.find(({ msg }) => msg === message));
    const post = async (path: string, init: RequestInit = {}) =>
      fetch(`http://${LOOPBACK}:${(await logged("listening")).port}${path}`, { method: "POST", ...init });
    return { child, exit: once(child, "exit"), stderr: text(child.stderr), lines, logged, post };
  }

  it.each([
    ["PORT", "http", 'PORT: "http" is not a whole number from 0 to 65535'],
    ["LULL_CATCH_UP", "soon", 'LULL_CATCH_UP: "soon" is not a duration such as 15s or 10m'],
    ["BUNDLE_CSR_NAMESPACES", "a,B_", 'BUNDLE_CSR_NAMESPACES: "B_" is not a namespace name'],
  ])("does not start with %s=%s", async (name, value, cause) => {
    const { exit, stderr } = await serve({ [name]: value });

    expect(await stderr).toBe(`lull: ${cause}\n`);
    expect(await exit).toEqual([1, null]);
  });

  it("shows a root only to a token that may update it", async () => {
    const inDemo = (command: string) => cluster.kubectl(["-n", "demo", "create", ...command.split(" ")]);
    await inDemo("serviceaccount editor");
    await inDemo("role editor --verb=update --resource=resourcebundlestates --resource-name=shop");
    await inDemo("rolebinding editor --role=editor --serviceaccount=demo:editor");
    const [editor, other] = [(await inDemo("token editor")).trim(), (await inDemo("token default")).trim()];
    const { post, lines } = await serve({ LULL_REQUIRE_TOKEN: "true" });
    const ask = async (token?: string, path = `${RECONCILE}?dryRun=true`) => {
      const response = await post(path, { headers: token ? { authorization: `Bearer ${token}` } : {} });
      return [response.status, (await response.json()).detail];
    };

    expect(await ask()).toEqual([401, "this route needs a bearer token in the Authorization header"]);
    expect(await ask("made-up")).toEqual([401, "the API server does not accept this bearer token"]);
    expect(await ask(other, RECONCILE)).toEqual([
      403,
      "system:serviceaccount:demo:default may not update resourcebundlestates in demo",
    ]);
    expect(await ask(editor, `${RECONCILE}-2`)).toEqual([403, expect.stringContaining("may not update")]);
    expect(ranShop()).toBe(false);
    await expect.poll(() => ask(editor)).toEqual([200, undefined]);
    expect((await post("/", { headers: BINARY, body: about() })).status).toBe(200);
    expect(JSON.stringify(lines)).not.toContain(other);
  });

  it("answers the request under way before it stops on SIGTERM", async () => {
    const { child, exit, logged, post } = await serve();
    const list = cluster.proxy.stall(({ replica, resource }) => replica === 1 && resource === "pods");
    const answer = post(RECONCILE);
    await list.reached;

    child.kill("SIGTERM");
    await logged("stopping");
    await expect
      .poll(() =>
        post("/").then(
          () => "taken",
          () => "refused",
        ),
      )
      .toBe("refused");
    list.release();

    expect(await (await answer).json()).toMatchObject({ root: ROOT, outcome: "done" });
    expect(await exit).toEqual([0, null]);
  });
});
