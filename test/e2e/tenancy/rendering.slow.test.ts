import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { ConfigMap, CustomResourceDefinition, Deployment, Job, namespacedKind, Secret } from "lull/kinds";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { Controller } from "../../../functions/tenancy/api.ts";
import { useCluster } from "../../support/use-cluster.ts";
import {
  aChart,
  aChartMap,
  aController,
  aHookJob,
  aPage,
  at,
  entryOf,
  example,
  forgetControllers,
  fromConfigMap,
  HOME,
  install,
  recordsOf,
  synced,
} from "./objects.ts";
import { helmIn } from "./registries.ts";

const folder = mkdtempSync(join(tmpdir(), "lull-charts-"));
const cluster = useCluster({ functions: "tenancy", simulate: true, settings: { CHART_HOME: folder } });
const helm = (...args: string[]) => helmIn(cluster, folder, ...args);
const lineOf = (root: Controller, namespace: string, index = 0) => entryOf(root, namespace).chartMessages[index];

beforeAll(async () => {
  const names = "quirks faults revisions crds moved home away bulky".split(" ");
  await cluster.apply([
    ...example("applier-rbac.yaml"),
    ...names.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  ]);
  await cluster.namespace("by-helm");
  await cluster.kubectl([
    "create",
    "clusterrolebinding",
    "all",
    "--clusterrole=cluster-admin",
    `--serviceaccount=${HOME}:lull-applier`,
  ]);
});
afterEach(() => forgetControllers(cluster));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

function writeChart(path: string, files: Record<string, string | object>, more = "") {
  const description = `apiVersion: v2\nname: ${path.split("/").at(-1)}\nversion: 1.0.0\n${more}`;
  for (const [name, content] of Object.entries({ "Chart.yaml": description, ...files })) {
    mkdirSync(dirname(join(folder, path, name)), { recursive: true });
    writeFileSync(join(folder, path, name), typeof content === "string" ? content : JSON.stringify(content));
  }
}

const head = (name: string, more = "") => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${more}`;

it("reads YAML as helm install does", async () => {
  const hook = "  annotations: {helm.sh/hook: pre-install}\n";
  writeChart("quirks", {
    "templates/a.yaml": `${head("quoted")}data:\n  text: 'first line\n  second line'\n  pinned: "i"# note\n  block: |# note\n    x\n`,
    "templates/b.yaml": `${head("scalars")}data:\n  binary: !!binary aGk=\n  date: 2020-01-01\n  key: first\n  key: last\n  odd: "\\Lé😀"`,
    "templates/c.yaml": `\uFEFF${head("windows")}data:\n  a: &a |\n    one\n    two\n  b: *a\n`.replaceAll(
      "\n",
      "\r\n",
    ),
    "templates/d.yaml": `${head("unended")}data:\n  a: |\n    text`,
    "templates/e.yaml": `${head("hook", hook)}data:\n  a: |\n    text`,
    "templates/f.yaml": `# only a comment\n---\n${JSON.stringify({ apiVersion: "v1", kind: "List", items: [aPage("listed")] })}`,
    "templates/g.yaml": `${head("blank")}{{ repeat 2000000 "\\n" }}\ndata: {a: b}`,
    "templates/h.yaml": `apiVersion: batch/v1\nkind: Job\nmetadata: {name: flow}\nspec:\n  template:\n    spec:
      restartPolicy: Never\n      volumes: [{name: a, secret: {secretName: a, defaultMode: 0o440}}]
      containers:\n      - name: a\n        image: a\n        args: [\n        "a",\n        "b"\n        ]\n`,
  });
  const contentOf = async (namespace: string) => ({
    pages: (await cluster.list(ConfigMap, { namespace })).map(({ metadata, data }) => [metadata.name, data]),
    pod: (await cluster.get(Job, at("flow", namespace))).spec.template.spec,
  });
  await helm("install", "quirks", "./quirks", "-n", "by-helm");
  await install(cluster, aController("quirks", { quirks: [aChart("quirks")] }));

  expect(await contentOf("quirks")).toEqual(await contentOf("by-helm"));
});

it("keeps the last of an object that is there twice, and names the template of a bad one", async () => {
  const charts = {
    a: [aPage("twice", { first: "1" }), aPage("twice", { last: "2" })],
    b: [`${head("a")}data: [`],
    c: [{ apiVersion: "example.com/v1", kind: "Unknown", metadata: { name: "a" } }],
    d: [{ apiVersion: "v1", metadata: { name: "a" } }],
    e: [{ apiVersion: "v1", kind: "ConfigMap", metadata: {} }],
  };
  await cluster.apply(Object.entries(charts).map(([name, templates]) => aChartMap(name, templates)));
  const root = await synced(
    cluster,
    aController("faults", { faults: Object.keys(charts).map((name) => fromConfigMap(name)) }),
  );

  expect((await cluster.get(ConfigMap, at("twice", "faults"))).data).toEqual({ last: "2" });
  expect(entryOf(root, "faults").chartMessages).toMatchObject([
    { state: "Applied", warnings: [expect.stringContaining("ConfigMap twice (a/templates/all.yaml)")] },
    ...["b", "c", "d", "e"].map((name) => ({
      state: "RenderFailed",
      errorMessage: expect.stringContaining(`${name}/templates/all.yaml`),
    })),
  ]);
});

it("gives the true revision to an archive and its subcharts, so a Job that is named after it upgrades", async () => {
  const page = aPage("{{ .Chart.Name }}", {
    seen: "{{ .Release.Revision }} {{ .Release.IsInstall }} {{ .Release.IsUpgrade }}",
  });
  const job = JSON.stringify(aHookJob("migrate-{{ .Release.Revision }}", {})).replace("1.36", "{{ .Values.tag }}");
  writeChart("inner", { "templates/a/b/c/page.yaml": page });
  writeChart("outer", { "templates/page.yaml": page, "templates/job.yaml": job });
  await helm("package", "inner", "-d", "outer/charts");
  await helm("package", "outer");
  const binaryData = { "chart.tgz": readFileSync(join(folder, "outer-1.0.0.tgz")).toString("base64") };
  await cluster.apply([{ apiVersion: "v1", kind: "ConfigMap", metadata: at("outer"), binaryData }]);

  for (const [tag, seen] of [
    ["1", "1 true false"],
    ["2", "2 false true"],
  ]) {
    await install(cluster, aController("revisions", { revisions: [fromConfigMap("outer", { tag })] }));
    for (const name of ["outer", "inner"])
      expect((await cluster.get(ConfigMap, at(name, "revisions"))).data).toEqual({ seen });
    expect((await cluster.list(Job, { namespace: "revisions" })).map(({ metadata }) => metadata.name)).toEqual([
      `migrate-${tag}`,
    ]);
  }
});

it("skips, creates or replaces the CRDs of a chart and its enabled subcharts, and deletes none", async () => {
  const aCrd = (kind: string, description = "old") => ({
    apiVersion: CustomResourceDefinition.apiVersion,
    kind: CustomResourceDefinition.kind,
    metadata: { name: `${kind.toLowerCase()}s.example.com` },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind, plural: `${kind.toLowerCase()}s` },
      versions: [
        { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object", description } } },
      ],
    },
  });
  const write = (description: string) =>
    writeChart(
      "operator",
      {
        "crds/all.yaml": `# note\r\n---\r\n${JSON.stringify(aCrd("Widget", description))}\r\n---\r\n`,
        "crds/README.md": "No: [YAML",
        "templates/page.yaml": aPage("page"),
        "templates/own.yaml": `{{ if .Values.own }}{apiVersion: example.com/v1, kind: Widget, metadata: {name: own}}{{ end }}`,
        "values.yaml": "spare: {enabled: false}",
      },
      "dependencies: [{name: part, version: 1.0.0}, {name: spare, version: 1.0.0, condition: spare.enabled}]",
    );
  write("old");
  writeChart("operator/charts/part", { "crds/a.json": aCrd("Gadget") });
  writeChart("operator/charts/spare", { "crds/a.yaml": aCrd("Spare") });
  const operator = (crds: string, own = "") => aController("crds", { crds: [aChart("operator", { own }, { crds })] });
  const descriptions = () =>
    cluster.dev.applier.read.list(CustomResourceDefinition, {}, ({ spec }) =>
      spec.group === "example.com"
        ? `${spec.names.kind} ${spec.versions[0].schema.openAPIV3Schema.description}`
        : undefined,
    );

  expect(lineOf(await install(cluster, operator("Skip")), "crds").warnings).toEqual([
    "crds is Skip, so these are not installed: operator/crds/all.yaml, part/crds/a.json",
  ]);
  await cluster.settled();
  cluster.dev.broker.transit = () => [];
  await cluster.apply([operator("Create", "yes")]);
  const { plan } = await cluster.reconcile("tenancy", `Controller/${HOME}/crds?dryRun=true`);
  expect(plan.releases[0]).toMatchObject({
    state: "Progressing",
    objects: ["widgets", "gadgets"].map((name) => ({ name: `${name}.example.com`, action: "create", checked: true })),
  });
  expect(await descriptions()).toEqual([]);

  await cluster.reconcile("tenancy", `Controller/${HOME}/crds`);
  cluster.restoreTransit();
  expect(lineOf(await cluster.waitFor(Controller, at("crds")), "crds").warnings).toBeUndefined();
  await cluster.get(namespacedKind("example.com/v1", "Widget"), at("own", "crds"));
  write("new");
  await install(cluster, operator("Create", "again"));
  expect(await descriptions()).toEqual(["Gadget old", "Widget old"]);
  await install(cluster, operator("CreateReplace", "again"));
  await install(cluster, aController("crds", {}));
  expect(await descriptions()).toEqual(["Gadget old", "Widget new"]);
});

const placed = (namespace: string, data = {}) => ({ ...aPage("page", data), metadata: { name: "page", namespace } });

it("moves objects into the tenancy and names them, but does not merge two", async () => {
  await cluster.apply([aChartMap("one", [placed("away")]), aChartMap("two", [placed("away"), placed("home")])]);
  const root = await synced(cluster, aController("moved", { moved: [fromConfigMap("one"), fromConfigMap("two")] }));

  expect(entryOf(root, "moved").chartMessages).toMatchObject([
    {
      state: "Applied",
      warnings: ["namespacePolicy is Override, so these are moved to moved: ConfigMap page (from away)"],
    },
    { state: "RenderFailed", errorMessage: expect.stringContaining("set namespacePolicy to Preserve") },
  ]);
  await cluster.get(ConfigMap, at("page", "moved"));
});

it("preserves namespaces in what it applies, reports, repairs and prunes", async () => {
  const labels = { app: "far" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "a", image: "a" }] } };
  const far = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: at("far", "away"),
    spec: { selector: { matchLabels: labels }, template },
  };
  await cluster.apply([
    aChartMap("spread", [
      placed("home", { at: "home" }),
      far,
      `{{ with .Values.to }}${JSON.stringify(placed("{{ . }}", { at: "there" }))}{{ end }}`,
    ]),
  ]);
  const spread = (to: string) =>
    aController("spread", { home: [fromConfigMap("spread", { to }, { namespacePolicy: "Preserve" })] });
  const pages = async () =>
    (await cluster.list(ConfigMap, { fields: "metadata.name=page" })).filter(({ data }) => data);

  expect(entryOf(await install(cluster, spread("away")), "home")).toMatchObject({
    chartMessages: [{ otherNamespaces: ["away"] }],
    replicationControllerStatus: [{ replicationControllerName: "far", namespace: "away", ready: "1/1" }],
    podStatus: [{ namespace: "away", phase: "Running" }],
  });
  expect(await pages()).toMatchObject([{ data: { at: "there" } }, { data: { at: "home" } }]);
  await cluster.settled();
  cluster.proxy.reset();
  await cluster.sweep("tenancy");
  expect(
    cluster.proxy.calls.filter(({ method, namespace }) => method !== "GET" && ["home", "away"].includes(namespace)),
  ).toEqual([]);

  await cluster.delete(Deployment, at("far", "away"));
  await cluster.until("the repair", () => cluster.find(Deployment, at("far", "away")));
  expect(lineOf(await install(cluster, spread("kube-system"), "RenderFailed"), "home").errorMessage).toContain(
    "is protected",
  );
  expect(lineOf(await install(cluster, spread("absent"), "ApplyFailed"), "home").errorMessage).toContain(
    "namespace absent",
  );
  await install(cluster, spread(""));
  expect(await pages()).toMatchObject([{ data: { at: "home" } }]);
  await install(cluster, aController("spread", {}));
  expect(await cluster.find(Deployment, at("far", "away"))).toBeUndefined();
});

it("refuses a tenancy's renders past their budget, and a record that inflates", async () => {
  const hook = head("{{ .Release.Name }}", "  annotations: {helm.sh/hook: pre-rollback}\n");
  const filler = `${hook}data: {a: &a {{ repeat 90000 "a" }}{{ range until 99 }}, a{{ . }}: *a{{ end }}}`;
  await cluster.apply([aChartMap("filler", [filler])]);
  const charts = ["a", "b", "c"].map((releaseName) => fromConfigMap("filler", {}, { releaseName }));
  const root = await synced(cluster, aController("bulky", { bulky: charts }));
  const errors = entryOf(root, "bulky").chartMessages.flatMap(({ errorMessage }) => errorMessage ?? []);
  expect(errors).toEqual([expect.stringContaining("over 24 MiB")]);

  const [{ metadata }] = await recordsOf(cluster, root);
  await cluster.patch(Secret, metadata, { data: { render: gzipSync(Buffer.alloc(2 ** 28, " ")).toString("base64") } });
  const { status } = await cluster.reconcile("tenancy", `Controller/${HOME}/bulky`);
  expect(JSON.stringify(status)).toContain(`Secret ${metadata.name} unpacks to more`);
});
