import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { ConfigMap, Event } from "lull/kinds";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { LOOPBACK, listenOnLoopback } from "../../../cli/dev/loopback.ts";
import { Controller } from "../../../functions/tenancy/api.ts";
import { loopbackCertificate } from "../../support/certificate.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  aChart,
  aChartMap,
  aController,
  aPage,
  at,
  entryOf,
  example,
  forgetControllers,
  fromConfigMap,
  HOME,
  install,
  synced,
} from "./objects.ts";
import { helmIn } from "./registries.ts";

type Route = string | Buffer | ((request: IncomingMessage, response: ServerResponse) => void);

/** A server with a table of paths. It notes each request's Authorization header. */
async function serve(tls?: { key: string; cert: string }) {
  const routes: Record<string, Route> = {};
  const logins: (string | undefined)[] = [];
  const answer = (request: IncomingMessage, response: ServerResponse) => {
    logins.push(request.headers.authorization);
    const route = routes[request.url.split("?")[0]];
    if (typeof route === "function") route(request, response);
    else response.writeHead(route ? 200 : 404).end(route);
  };
  const server = tls ? createSecureServer(tls, answer) : createServer(answer);
  const host = `${LOOPBACK}:${await listenOnLoopback(server)}`;
  afterAll(() => server.close().closeAllConnections());
  return { host, url: `${tls ? "https" : "http"}://${host}`, routes, logins };
}

const { key, cert } = await loopbackCertificate("charts.test");
const [listed, downloads, unlisted, secure] = [await serve(), await serve(), await serve(), await serve({ key, cert })];
/** This proxy leads every tunnel to the secure server. */
const proxy = createServer().on("connect", (_, client) => {
  const server = connect(Number(new URL(secure.url).port), LOOPBACK);
  client.write("HTTP/1.1 200 OK\r\n\r\n");
  pipeline(client, server, client, () => {});
});
afterAll(() => void proxy.close());
const folder = mkdtempSync(join(tmpdir(), "lull-charts-"));
const cluster = useCluster({
  functions: "tenancy",
  settings: {
    LULL_CHART_REPOSITORIES: `${listed.url}/ok,oci://${listed.host}/ok,${secure.url},https://charts.test`,
    HTTPS_PROXY: `http://${LOOPBACK}:${await listenOnLoopback(proxy)}`,
    LULL_CHART_DOWNLOAD_HOSTS: downloads.host,
    LULL_LOG_LEVEL: "debug",
  },
});

const BASIC = `Basic ${Buffer.from("me:open sesame").toString("base64")}`;
const redirect =
  (location: string): Route =>
  (_, response) =>
    response.writeHead(302, { location }).end();
const indexOf = (link: string) => `apiVersion: v1\nentries:\n  web:\n  - urls:\n    - ${link}\n    version: 1.0.0\n`;
const aSecret = (name: string, stringData: object) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: at(name),
  stringData,
});
const from = (releaseName: string, url: string, secret?: string) =>
  aChart(
    "web",
    {},
    { releaseName, source: { repository: { url, version: "1.0.0", secretRef: secret && { name: secret } } } },
  );
const outcomesOf = (root: Controller, namespace: string) =>
  entryOf(root, namespace).chartMessages.map(({ state, errorMessage }) => errorMessage ?? state);
const guarded =
  (expected: string, content: Route, challenge = "Basic"): Route =>
  (request, response) => {
    if (request.headers.authorization !== expected) response.writeHead(401, { "www-authenticate": challenge }).end();
    else if (typeof content === "function") content(request, response);
    else response.end(content);
  };

async function packaged(schema = {}) {
  mkdirSync(join(folder, "web/templates"), { recursive: true });
  writeFileSync(join(folder, "web/Chart.yaml"), "apiVersion: v2\nname: web\nversion: 1.0.0\n");
  writeFileSync(join(folder, "web/values.schema.json"), JSON.stringify(schema));
  writeFileSync(join(folder, "web/templates/page.yaml"), JSON.stringify(aPage("{{ .Release.Name }}")));
  await helmIn(cluster, folder, "package", "web");
  return readFileSync(join(folder, "web-1.0.0.tgz"));
}

let archive: Buffer;
beforeAll(async () => {
  archive = await packaged();
  listed.routes["/ok/web.tgz"] = downloads.routes["/web.tgz"] = unlisted.routes["/web.tgz"] = archive;
  const names = "links schemas private stranger values leaks".split(" ");
  await cluster.apply([
    ...example("applier-rbac.yaml"),
    ...names.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  ]);
  await cluster.namespace("large");
});
afterEach(() => forgetControllers(cluster));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

it("finds a chart in an index of 30 MB", async () => {
  const entry = (i: number) =>
    `  - description: ${"text ".repeat(40)}\n    urls:\n    - no.tgz\n    version: 2.0.${i}\n`;
  const others = Array.from({ length: 120_000 }, (_, i) => entry(i)).join("");
  listed.routes["/ok/large/index.yaml"] = indexOf("../web.tgz").replace("  web:\n", `  web:\n${others}`);
  expect(listed.routes["/ok/large/index.yaml"].length).toBeGreaterThan(30e6);

  await install(cluster, aController("large", { large: [from("a", `${listed.url}/ok/large`)] }));
});

it("follows redirects and index entries only to listed repositories and download hosts", async () => {
  Object.assign(listed.routes, {
    "/ok/a/index.yaml": indexOf(`${downloads.url}/moved`),
    "/ok/b/index.yaml": indexOf(`${unlisted.url}/web.tgz`),
    "/ok/c/index.yaml": redirect(`${unlisted.url}/index.yaml?token=hidden`),
    "/ok/d/index.yaml": indexOf("/other/web.tgz"),
    "/ok/e/index.yaml": indexOf(`file://${folder}/web-1.0.0.tgz`),
    "/ok/f/index.yaml": redirect("index.yaml"),
    "/ok/g/index.yaml": "<html>Sign in</html>",
  });
  downloads.routes["/moved"] = redirect("/web.tgz");
  const charts = [..."abcdefg"].map((name) => from(name, `${listed.url}/ok/${name}`));

  expect(outcomesOf(await synced(cluster, aController("links", { links: charts })), "links")).toEqual([
    "Applied",
    expect.stringContaining(`add ${unlisted.host} to LULL_CHART_DOWNLOAD_HOSTS`),
    expect.stringContaining(`${unlisted.url}/index.yaml, which is not allowed`),
    expect.stringContaining("/other/web.tgz, which is not allowed"),
    expect.stringMatching(/file:.*which is not allowed/),
    expect.stringContaining("redirects more than 10 times"),
    expect.stringContaining("is no index"),
  ]);
  expect(unlisted.logins).toEqual([]);

  listed.routes["/ok/a/index.yaml"] = listed.routes["/ok/b/index.yaml"];
  await cluster.delete(ConfigMap, at("a", "links"));
  await cluster.sweep("tenancy");
  await cluster.until("the stored release to be repaired", () => cluster.find(ConfigMap, at("a", "links")));
});

it("checks a schema, unless it refers to a URL or a file", async () => {
  writeFileSync(join(folder, "private.json"), '{"const": "private text"}');
  const schemas = {
    a: { $ref: `${unlisted.url}/schema.json` },
    b: { $ref: `file://${folder}/private.json` },
    c: { required: ["size"] },
  };
  for (const [name, schema] of Object.entries(schemas)) {
    listed.routes[`/ok/${name}/index.yaml`] = indexOf("web.tgz");
    listed.routes[`/ok/${name}/web.tgz`] = await packaged(schema);
  }
  const root = await synced(
    cluster,
    aController("schemas", { schemas: [..."abc"].map((name) => from(name, `${listed.url}/ok/${name}`)) }),
  );

  const skipped = { state: "Applied", warnings: [expect.stringContaining("is not checked")] };
  expect(entryOf(root, "schemas").chartMessages).toMatchObject([
    skipped,
    skipped,
    { errorMessage: expect.stringContaining("size") },
  ]);
  expect(unlisted.logins).toEqual([]);
});

it("sends credentials only to the repository's host, and shares no chart with another Controller", async () => {
  const digest = `sha256:${createHash("sha256").update(archive).digest("hex")}`;
  const layers = [{ mediaType: "application/vnd.cncf.helm.chart.content.v1.tar+gzip", digest }];
  const bearer = `Bearer realm="${listed.url}/token",service="charts"`;
  Object.assign(listed.routes, {
    "/ok/private/index.yaml": guarded(BASIC, indexOf("web.tgz")),
    "/ok/private/web.tgz": guarded(BASIC, redirect(`${downloads.url}/web.tgz`)),
    "/ok/mixed/index.yaml": indexOf(`oci://${listed.host}/ok/basic/web:1.0.0`),
    "/token": guarded(BASIC, '{"token": "granted"}'),
    "/v2/ok/token/web/manifests/1.0.0": guarded("Bearer granted", JSON.stringify({ layers }), bearer),
    [`/v2/ok/token/web/blobs/${digest}`]: guarded("Bearer granted", redirect(`${downloads.url}/web.tgz`), bearer),
    "/v2/ok/basic/web/manifests/1.0.0": guarded(BASIC, JSON.stringify({ layers })),
    [`/v2/ok/basic/web/blobs/${digest}`]: guarded(BASIC, archive),
  });
  Object.assign(secure.routes, {
    "/index.yaml": guarded(BASIC, indexOf("web.tgz")),
    "/web.tgz": guarded(BASIC, archive),
  });
  const login = { username: "me", password: "open sesame" };
  await cluster.apply([
    aSecret("login", login),
    aSecret("trusting", { ...login, "ca.crt": cert }),
    aSecret("docker", { ".dockerconfigjson": JSON.stringify({ auths: { [listed.host]: login } }) }),
  ]);
  const sources = [
    [`${listed.url}/ok/private`, "login"],
    [`oci://${listed.host}/ok/token`, "docker"],
    [`oci://${listed.host}/ok/basic`, "login"],
    [`${listed.url}/ok/mixed`, "login"],
    [secure.url, "trusting"],
    ["https://charts.test", "trusting"],
  ];
  await install(
    cluster,
    aController("private", { private: sources.map(([url, secret], i) => from(`r${i}`, url, secret)) }),
  );
  expect(new Set(downloads.logins)).toEqual(new Set([undefined]));

  const charts = [...sources.map(([url], i) => from(`r${i}`, url)), from("r6", secure.url, "absent")];
  expect(outcomesOf(await synced(cluster, aController("stranger", { stranger: charts })), "stranger")).toEqual([
    ...Array(4).fill(expect.stringContaining("it answered 401")),
    ...Array(2).fill(expect.stringContaining("self-signed certificate")),
    `there is no Secret "absent" in ${HOME}`,
  ]);
});

it("merges valuesFrom in order and under values, and upgrades when one changes", async () => {
  const shared = (text: string) => ({ ...aPage("shared", { "values.yaml": text }), metadata: at("shared") });
  await cluster.apply([
    aChartMap(
      "echo",
      [`apiVersion: v1\nkind: ConfigMap\nmetadata: {name: echo}\ndata: {values: {{ toJson .Values | quote }}}`],
      { "values.yaml": "gone: 1" },
    ),
    shared("\uFEFFa: &a {x: 1, z: 1}\r\nb: *a\r\n---\r\ngone: null\r\nflag: yes\r\n"),
    aSecret("private", { more: "a: {x: 2, w: 2}", password: "1,2={3}\n" }),
  ]);
  const valuesFrom = [
    { kind: "ConfigMap", name: "shared" },
    { kind: "Secret", name: "private", key: "more" },
    { kind: "Secret", name: "private", key: "password", targetPath: "db.users[0].password" },
    { kind: "Secret", name: "absent", optional: true },
    { kind: "Secret", name: "private", key: "absent", optional: true },
  ];
  await install(
    cluster,
    aController("values", { values: [fromConfigMap("echo", {}, { valuesFrom, values: { a: { w: 3 } } })] }),
  );
  const seen = async () => JSON.parse((await cluster.get(ConfigMap, at("echo", "values"))).data.values);
  expect(await seen()).toEqual({
    a: { x: 2, z: 1, w: 3 },
    b: { x: 1, z: 1 },
    flag: true,
    db: { users: [{ password: "1,2={3}\n" }] },
  });

  await cluster.apply([shared("flag: false")]);
  await expect.poll(seen).toMatchObject({ flag: false });
  await cluster.settled();
  await cluster.apply([aSecret("private", { more: "a: {x: 4}" })]);
  await cluster.sweep("tenancy");
  await expect.poll(seen).toMatchObject({ a: { x: 4 } });
  await cluster.sweep("tenancy");
  expect(entryOf(await cluster.waitFor(Controller, at("values")), "values").chartMessages[0].revision).toBe(3);
});

it("keeps a Secret's values out of the status, Events, logs and a dry run", async () => {
  const labels = { app: "a" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "a", image: "{{ .Values.word }}" }] } };
  const charts = {
    a: ["{{ fail (upper .Values.word) }}"],
    b: [aPage("b", { "{{ .Values.word }}!": "" })],
    c: ["{{ .Values.word }}"],
    d: [
      {
        apiVersion: "apps/v1",
        kind: "Deployment",
        metadata: { name: "d" },
        spec: { selector: { matchLabels: labels }, template },
      },
    ],
  };
  await cluster.apply([
    ...Object.entries(charts).map(([name, templates]) => aChartMap(name, templates)),
    aSecret("word", { "values.yaml": "word: correct-horse", broken: "word: *correct-horse" }),
    { ...aSecret("latin", {}), data: { word: Buffer.from("correct-hörse", "latin1").toString("base64") } },
  ]);
  const using = (name: string, key?: string) =>
    fromConfigMap(name, {}, { releaseName: key, valuesFrom: [{ kind: "Secret", name: "word", key }] });
  const valuesFrom = [{ kind: "Secret", name: "latin", key: "word", targetPath: "word" }];
  const latin = fromConfigMap("d", {}, { releaseName: "latin", valuesFrom });
  const leaks = [...Object.keys(charts).map((name) => using(name)), using("d", "broken"), latin];
  const root = await synced(cluster, aController("leaks", { leaks }));
  const hidden = expect.stringContaining("***");
  expect(outcomesOf(root, "leaks")).toEqual([
    hidden,
    hidden,
    expect.any(String),
    "Applied",
    expect.stringContaining("is no YAML map"),
    expect.stringContaining("Secret latin: key word is not UTF-8 text"),
  ]);

  await cluster.settled();
  await cluster.apply([aSecret("word", { "values.yaml": "word: battery-staple" })]);
  const dryRun = await cluster.reconcile("tenancy", `Controller/${HOME}/leaks?dryRun=true`);
  expect(dryRun.plan.releases[3].objects[0].changes).toEqual([{ path: "/spec/template/spec/containers/0/image" }]);
  const pass = await cluster.reconcile("tenancy", `Controller/${HOME}/leaks`);
  const shown = [root, dryRun, pass, await cluster.list(Event, { namespace: HOME }), cluster.logs];
  expect(JSON.stringify(shown)).not.toMatch(/correct|battery/i);
});
