import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { aHookJob, aPage } from "./objects.ts";

/** A file is text, or an object that is written as JSON. */
export type ChartFiles = Record<string, string | object>;

/** A small chart that shows one feature or quirk of Helm. In its files, `SIDE` stands for a name of the installer's. */
export interface FeatureChart {
  files: ChartFiles;
  /** These are given in each step, beside the step's `word` and `extra`. */
  values?: object;
  settings?: Record<string, string>;
  /** What lull's entry needs, and helm's command, to give the same result. */
  entry?: object;
  flags?: string[];
}

export function writeChart(folder: string, files: ChartFiles, side = "") {
  for (const [path, content] of Object.entries({ "Chart.yaml": described(basename(folder)), ...files })) {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text.replaceAll("SIDE", side));
  }
}

function described(name: string, more = {}) {
  return { apiVersion: "v2", name, version: "1.0.0", ...more };
}

const WORD = "{{ .Values.word }}";
const head = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const ifExtra = (object: object) => `{{ if .Values.extra }}${JSON.stringify(object)}{{ end }}`;
const all = (...documents: (string | object)[]): ChartFiles => ({
  "templates/all.yaml": documents
    .map((each) => (typeof each === "string" ? each : JSON.stringify(each)))
    .join("\n---\n"),
});

/** A ConfigMap that shows what these expressions give. */
function showing(name: string, ...expressions: string[]) {
  return `${head(name)}data:\n${expressions.map((each, i) => `  v${i}: {{ ${each} | toJson | quote }}\n`).join("")}`;
}

function aHook(name: string, events: string, more: Record<string, string> = {}) {
  const annotations = Object.entries({ hook: events, ...more }).map(([key, value]) => [`helm.sh/${key}`, value]);
  return aPage(name, { word: WORD }, Object.fromEntries(annotations));
}

/** A subchart that shows its values. */
function aSubchart(name: string, values = {}, folder = "charts"): ChartFiles {
  return {
    [`${folder}/${name}/Chart.yaml`]: described(name),
    [`${folder}/${name}/values.yaml`]: values,
    [`${folder}/${name}/templates/page.yaml`]: showing("{{ .Chart.Name }}", ".Values", ".Template.Name"),
  };
}

function depending(name: string, ...dependencies: object[]): ChartFiles {
  const versioned = dependencies.map((each) => ({ version: "1.0.0", ...each }));
  return { "Chart.yaml": described(name, { dependencies: versioned }) };
}

function aDeployment(container: string, annotations = "{}") {
  return `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: ${annotations}
    spec:
      containers:
      - name: web
        image: web:${WORD}
        ${container}`;
}

const widgets = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.SIDE.example.com" },
  spec: {
    group: "SIDE.example.com",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", properties: { word: { type: "string" } } } },
      },
    ],
  },
};

/** Every chart has these, so that each step changes it, and the last upgrade drops an object. */
export const COMMON_FILES: ChartFiles = {
  "templates/common.yaml": aPage("common", { word: WORD }),
  "templates/extra.yaml": ifExtra(aPage("extra")),
};

export const FEATURE_CHARTS: Record<string, FeatureChart> = {
  "hook-events": {
    files: all(
      ...["install", "upgrade", "rollback", "delete"].flatMap((operation) =>
        ["pre", "post"].map((phase) => aHook(`${phase}-${operation}`, `${phase}-${operation}`)),
      ),
      aHook("spaced", " Pre-Install , post-upgrade"),
      aHook("unknown", "crd-install"),
    ),
  },
  "hook-weights": {
    files: all(
      ...Object.entries({ a: "10", b: "9", c: "1.5", d: "-1", e: "0", f: "1e2", g: "+1" }).map(([name, weight]) =>
        aHook(name, "pre-install,pre-upgrade", { "hook-weight": weight }),
      ),
    ),
  },
  "hook-policies": {
    files: all(
      ...["before-hook-creation", "hook-succeeded", "hook-failed"].map((policy) =>
        aHook(policy, "post-install,post-upgrade", { "hook-delete-policy": policy }),
      ),
      ifExtra(aHook("dropped", "pre-install")),
    ),
  },
  "hook-jobs": {
    files: all(
      aHookJob("stays", { "helm.sh/hook": "pre-install,pre-upgrade" }),
      aHookJob("goes", { "helm.sh/hook": "post-install,pre-delete", "helm.sh/hook-delete-policy": "hook-succeeded" }),
    ),
  },
  tests: {
    files: all(aHook("test", "test"), aHook("old-test", "test-success"), aHook("both", "test,post-install")),
  },
  lookup: {
    files: all(
      showing(
        "seen",
        '(lookup "v1" "ConfigMap" .Release.Namespace "common").data',
        'lookup "v1" "Secret" .Release.Namespace "absent"',
        '(lookup "v1" "Namespace" "" .Release.Namespace).status',
      ),
    ),
  },
  subcharts: {
    files: { ...aSubchart("outer", { a: 1, b: 2 }), ...aSubchart("inner", { c: 3 }, "charts/outer/charts") },
    values: { outer: { b: "given", inner: { d: [4] } } },
  },
  conditions: {
    files: {
      ...depending(
        "conditions",
        { name: "while-extra", condition: "absent,extra" },
        { name: "never", condition: "no" },
      ),
      ...aSubchart("while-extra"),
      ...aSubchart("never"),
    },
    values: { no: false },
  },
  tags: {
    files: {
      ...depending("tags", { name: "front", tags: ["front"] }, { name: "back", tags: ["back"] }),
      ...aSubchart("front"),
      ...aSubchart("back"),
    },
    values: { tags: { front: true, back: false } },
  },
  aliases: {
    files: {
      ...depending("aliases", { name: "db", alias: "first" }, { name: "db", alias: "second" }),
      ...aSubchart("db", { size: 1 }),
    },
    values: { second: { size: 2 } },
  },
  globals: {
    files: { ...aSubchart("part", { global: { own: 1, region: "none" } }), ...all(showing("top", ".Values.global")) },
    values: { global: { region: "west" } },
  },
  "import-values": {
    files: {
      ...depending("import-values", { name: "part", "import-values": ["shared", { child: "db", parent: "taken" }] }),
      ...aSubchart("part", { exports: { shared: { port: 80 } }, db: { host: "db" } }),
      ...all(showing("top", ".Values")),
    },
  },
  library: {
    files: {
      "charts/lib/Chart.yaml": described("lib", { type: "library" }),
      "charts/lib/templates/_page.tpl": `{{ define "lib.page" }}${showing("from-lib", ".Values.word")}{{ end }}`,
      "charts/lib/templates/ignored.yaml": aPage("ignored"),
      ...all('{{ include "lib.page" . }}'),
    },
  },
  "api-v1": {
    files: {
      "Chart.yaml": described("api-v1", { apiVersion: "v1" }),
      "requirements.yaml": { dependencies: [{ name: "part", version: "1.0.0", condition: "extra" }] },
      ...aSubchart("part"),
    },
  },
  files: {
    files: {
      ".helmignore": "*.bak\n",
      "conf/a.txt": "one\r\ntwo\n",
      "conf/b.txt": "\uFEFFé",
      "conf/c.bak": "ignored",
      ...all(showing("read", '.Files.Lines "conf/a.txt"', '(.Files.Glob "conf/*").AsSecrets', '.Files.Get "absent"')),
    },
  },
  tpl: {
    files: {
      "templates/_name.tpl": '{{ define "name" }}{{ .Release.Name }}{{ end }}',
      ...all(showing("expanded", "tpl .Values.text .")),
    },
    values: { text: `{{ include "name" . }} says ${WORD}` },
  },
  capabilities: {
    files: all(
      showing(
        "served",
        ".Capabilities.KubeVersion.Version",
        ".Capabilities.HelmVersion.Version",
        '.Capabilities.APIVersions.Has "apps/v1/Deployment"',
        '.Capabilities.APIVersions.Has "policy/v1beta1"',
      ),
    ),
  },
  "built-ins": {
    files: {
      "Chart.yaml": described("built-ins", { version: "1.2.3-rc.1+build", appVersion: "4.5", annotations: { a: "b" } }),
      ...all(showing("objects", ".Release", ".Chart", ".Template")),
    },
  },
  revision: {
    // Kubernetes gives a Job with no labels those of its Pods, and under Helm it always has one.
    files: all({ ...aHookJob("", {}), metadata: { name: "migrate-{{ .Release.Revision }}", labels: { word: WORD } } }),
  },
  keep: {
    files: all(
      aPage("kept", { word: WORD }, { "helm.sh/resource-policy": "keep" }),
      ifExtra(aPage("kept-when-dropped", {}, { "helm.sh/resource-policy": "keep" })),
    ),
  },
  crds: {
    files: {
      "crds/widgets.yaml": widgets,
      ...all({ apiVersion: "SIDE.example.com/v1", kind: "Widget", metadata: { name: "own" }, word: WORD }),
    },
    entry: { crds: "Create" },
  },
  "other-namespaces": {
    files: all(
      { ...aPage("far", { word: WORD }), metadata: { name: "far", namespace: "{{ .Release.Namespace }}-away" } },
      ifExtra({ ...aPage("extra"), metadata: { name: "extra", namespace: "{{ .Release.Namespace }}-away" } }),
    ),
    entry: { namespacePolicy: "Preserve" },
  },
  "cluster-wide": {
    files: all({
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
      metadata: { name: "{{ .Release.Namespace }}" },
      rules: [{ apiGroups: [""], resources: ["nodes"], resourceNames: [WORD], verbs: ["get"] }],
    }),
  },
  lists: {
    files: all(
      { apiVersion: "v1", kind: "List", items: [aPage("first", { word: WORD }), aPage("second")] },
      ifExtra({ apiVersion: "v1", kind: "ConfigMapList", items: [aPage("third")] }),
    ),
  },
  "go-yaml": {
    files: all(
      `${head("quoted")}data:\n  text: 'first line\n  second line'\n  pinned: "i"# note\n  date: 2020-01-01`,
      `${head("anchors")}data:\n  <<: {merged: a}\n  a: &a ${WORD}\n  b: *a\n  key: first\n  key: last`,
      aDeployment(
        'args: [\n        "a",\n        "b"\n        ]\n      volumes: [{name: a, secret: {secretName: a, defaultMode: 0o440}}]',
      ),
    ),
  },
  "windows-files": {
    files: {
      "values.yaml": "\uFEFFtext: |\r\n  one\r\n  two\r\n",
      "templates/page.yaml": `\uFEFF${showing("saved", ".Values.text")}---\n${head("next")}`.replaceAll("\n", "\r\n"),
    },
  },
  "empty-documents": {
    files: { "templates/blank.yaml": "\n", ...all("# a comment", "", `${head("unended")}data:\n  a: |\n    text`) },
  },
  "repeated-env": {
    files: all(aDeployment("env: [{name: A, value: first}, {name: B, value: b}, {name: A, value: last}]")),
    // Helm's own server-side apply refuses it.
    flags: ["--server-side=false"],
  },
  "dropped-fields": {
    files: all(
      aDeployment("env: [{name: A, value: a}{{ if .Values.extra }}, {name: B, value: b}{{ end }}]"),
      `apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:
  ports: [{name: a, port: 80}{{ if .Values.extra }}, {name: b, port: 81}{{ end }}]`,
    ),
  },
  checksum: {
    files: all(
      aDeployment("", '{checksum: {{ include (print .Template.BasePath "/common.yaml") . | sha256sum | quote }} }'),
    ),
  },
  secrets: {
    files: all({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "key" },
      data: { a: "YQ==" },
      stringData: { b: WORD },
    }),
  },
  schema: {
    files: {
      "values.schema.json": { required: ["word", "port"], properties: { port: { type: "integer", minimum: 1 } } },
      ...all(showing("checked", ".Values.port")),
    },
    values: { port: 8080 },
  },
  nulls: {
    files: {
      "values.yaml": { probe: { http: "/", port: 80 }, gone: "default", unset: null },
      ...aSubchart("part", { a: 1, b: 2 }),
      ...all(showing("merged", ".Values")),
    },
    values: { probe: { http: null, exec: "true" }, gone: null, part: { a: null } },
  },
  numbers: {
    files: all(showing("printed", "print .Values.large", "kindOf .Values.small", ".Values.fraction", ".Values.text")),
    values: { large: 12_345_678, small: 1, fraction: 0.5, text: "007" },
  },
  "set-string": {
    files: all(showing("set", ".Values")),
    values: { over: "values" },
    settings: { over: "1", "list[1].a": "x\\,y", "dotted\\.key": "{a,b}" },
  },
  notes: {
    files: { "templates/NOTES.txt": `kind: [${WORD}`, "templates/_partial.yaml": aPage("partial") },
  },
};
