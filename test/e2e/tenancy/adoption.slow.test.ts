import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ConfigMap, Deployment, Secret } from "lull/kinds";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { Controller } from "../../../functions/tenancy/api.ts";
import { runGuide } from "../../support/guide.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { writeChart } from "./feature-charts.ts";
import { aChart, aController, aPage, at, entryOf, example, forgetControllers, HOME, install } from "./objects.ts";
import { helmIn } from "./registries.ts";

const folder = mkdtempSync(join(tmpdir(), "lull-charts-"));
const cluster = useCluster({ functions: "tenancy", simulate: true, settings: { CHART_HOME: folder } });
const helm = (...args: string[]) => helmIn(cluster, folder, ...args);

beforeAll(async () => {
  writeChart(join(folder, "web"), {
    "templates/key.yaml": `{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: a{{ randAlphaNum 9 }} } }`,
    "templates/hook.yaml": aPage("hook", { at: "{{ .Release.Revision }}" }, { "helm.sh/hook": "pre-upgrade" }),
    "templates/debug.yaml": `{{ if .Values.debug }}${JSON.stringify(aPage("debug"))}{{ end }}`,
    "templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations:
        checksum: {{ include (print .Template.BasePath "/key.yaml") . | sha256sum | quote }}
    spec:
      containers:
        - name: web
          image: web
          {{- with .Values.debug }}
          env: [{name: DEBUG, value: {{ quote . }} }]
          {{- end }}
`,
  });
  const names = ["server-side", "client-side", "held", "crashes"];
  await cluster.apply([
    ...example("applier-rbac.yaml"),
    ...names.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  ]);
  await cluster.namespace("shop");
});
afterEach(() => forgetControllers(cluster));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const adopter = (namespace: string, settings = {}) =>
  aController(namespace, { [namespace]: [aChart("web", settings, { releaseName: "web" })] }, { adoptExisting: true });
const lineOf = (root: Controller) => entryOf(root, root.metadata.name).chartMessages[0];
const historyIn = (namespace: string) =>
  cluster.list(Secret, { namespace, labels: { matchLabels: { owner: "helm" } } });
const webIn = (namespace: string) => cluster.get(Deployment, at("web", namespace));

/** Leaves a release at revision 2. */
async function helmInstall(namespace: string, ...flags: string[]) {
  for (const command of ["install", "upgrade"])
    await helm(command, "web", "./web", "-n", namespace, "--set-string=debug=on", ...flags);
}

async function runningIn(namespace: string) {
  const { metadata, spec } = await webIn(namespace);
  const hook = await cluster.get(ConfigMap, at("hook", namespace));
  const { data } = await cluster.get(Secret, at("key", namespace));
  return { uid: metadata.uid, spec, data, hook: hook.metadata.uid };
}

async function managersIn(namespace: string) {
  const others = [cluster.get(Secret, at("key", namespace)), cluster.get(ConfigMap, at("debug", namespace))];
  const objects = await Promise.all([webIn(namespace), ...others]);
  return objects.flatMap(({ metadata }) => metadata.managedFields.map(({ manager }) => manager));
}

async function expectUpgraded(namespace: string) {
  expect((await webIn(namespace)).spec.template.spec.containers[0].env).toBeUndefined();
  expect(await cluster.find(ConfigMap, at("debug", namespace))).toBeUndefined();
  expect((await cluster.get(ConfigMap, at("hook", namespace))).data).toEqual({ at: "3" });
}

it.each(["server-side", "client-side"])("adopts a %s release as it runs, and upgrades it", async (namespace) => {
  await helmInstall(namespace, `--server-side=${namespace === "server-side"}`);
  const before = await runningIn(namespace);

  expect(lineOf(await install(cluster, adopter(namespace, { debug: "on" }))).revision).toBe(2);
  expect(await runningIn(namespace)).toEqual(before);
  expect(await managersIn(namespace)).not.toContain("helm");
  await expect(helm("uninstall", "web", "-n", namespace)).rejects.toThrow("not found");

  await install(cluster, adopter(namespace));
  await expectUpgraded(namespace);
});

it("holds an entry with other values, and upgrades to them once that is accepted", async () => {
  await helmInstall("held");
  const before = await runningIn("held");
  expect(lineOf(await install(cluster, adopter("held"), "TakeoverHeld")).errorMessage).toContain("the value debug");
  expect(await runningIn("held")).toEqual(before);
  expect(await historyIn("held")).toHaveLength(2);

  await cluster.patch(Controller, at("held"), { metadata: { annotations: { "lull.dev/takeover": "accept" } } });
  await cluster.until("the upgrade", async () => {
    const { revision, state } = lineOf(await cluster.get(Controller, at("held")));
    return revision === 3 && state === "Applied";
  });
  await expectUpgraded("held");
  expect(await historyIn("held")).toEqual([]);
});

it("survives a crash after each write, and deletes Helm's records last", async () => {
  await helmInstall("crashes");
  const before = await runningIn("crashes");
  const written = new Set<string>();
  const managersAtDeletes: string[] = [];
  cluster.proxy.intercept(async (call, forward) => {
    const { method, path, resource = "" } = call;
    if (method === "GET" || !["secrets", "configmaps", "deployments"].includes(resource)) return forward();
    if (method === "DELETE") managersAtDeletes.push(...(await managersIn("crashes")));
    const answer = await forward();
    // A write is known by its object's progress, and not by a render or a version, which are new at each try.
    const id = `${method} ${path} ${/"progress":"[^"]*"|"managedFields"/.exec(String(call.body))?.[0]}`;
    if (written.has(id)) return answer;
    written.add(id);
    await cluster.kill("tenancy");
    return undefined;
  });
  await cluster.apply([adopter("crashes", { debug: "on" })]);
  await cluster.until(
    "the adoption",
    async () => {
      await cluster.reconcile("tenancy", `Controller/${HOME}/crashes`);
      return lineOf(await cluster.get(Controller, at("crashes"))).state === "Applied";
    },
    100_000,
  );

  expect(written.size).toBeGreaterThanOrEqual(10);
  expect(await runningIn("crashes")).toEqual(before);
  expect(await historyIn("crashes")).toEqual([]);
  expect(managersAtDeletes).toContain("lull-tenancy");
  expect(managersAtDeletes).not.toContain("helm");
});

it("runs the guide", async () => {
  const templates: unknown[] = [];
  const after = async () => templates.push((await webIn("shop")).spec.template);
  await runGuide("docs/guides/adopt-helm-releases.md", cluster, { after });

  const [installed, , , adopted, upgraded] = templates;
  expect(installed).toHaveProperty("metadata.annotations.debug");
  expect(adopted).toEqual(installed);
  expect(upgraded).not.toHaveProperty("metadata.annotations.debug");
});
