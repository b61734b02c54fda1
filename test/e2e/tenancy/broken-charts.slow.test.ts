import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ConfigMap, Event } from "lull/kinds";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { packagePath } from "../../../cli/paths.ts";
import type { Controller } from "../../../functions/tenancy/api.ts";
import { listAlarms } from "../../../shared/knative/alarms.ts";
import { hasUpstream, upstreamJson } from "../../support/data.ts";
import { useCluster } from "../../support/use-cluster.ts";
import { useInvariants } from "./invariants.ts";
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
  statesOf,
  synced,
} from "./objects.ts";
import { helmIn } from "./registries.ts";

const folder = mkdtempSync(join(tmpdir(), "lull-charts-"));
const cluster = useCluster({ functions: "tenancy", simulate: true, settings: { CHART_HOME: folder } });
useInvariants(cluster);

const helm = (...args: string[]) => helmIn(cluster, folder, ...args);
const TENANTS = ["vectors", "hostile", "broken", "bystander"];

beforeAll(async () => {
  cpSync(packagePath("functions/tenancy/examples/charts"), folder, { recursive: true });
  await helm("create", "web");
  await helm("package", "web");
  await cluster.apply([
    ...example("applier-rbac.yaml"),
    ...TENANTS.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  ]);
  await cluster.namespace();
});

afterEach(() => forgetControllers(cluster));

afterAll(() => rmSync(folder, { recursive: true, force: true }));

const archiveMap = (name: string, archive: Buffer) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: at(name),
  binaryData: { "chart.tgz": archive.toString("base64") },
});
const messagesIn = (root: Controller, namespace: string) =>
  Object.fromEntries(entryOf(root, namespace).chartMessages.map((each) => [each.chartName, each]));

describe("settings", () => {
  const echo = aChartMap("echo", [
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  values: {{ toJson .Values | quote }}",
  ]);

  async function check(
    namespace: string,
    cases: { settings: object[]; values?: object; chartSees?: object; state?: string }[],
  ) {
    await cluster.apply([echo]);
    const charts = cases.map(({ settings, values }, i) =>
      fromConfigMap("echo", {}, { releaseName: `case-${i}`, settings, values }),
    );
    const messages = messagesIn(await synced(cluster, aController(namespace, { [namespace]: charts })), namespace);
    for (const [i, { chartSees, state = "Applied", settings }] of cases.entries()) {
      const page = await cluster.find(ConfigMap, at(`case-${i}`, namespace));
      const found = { state: messages[`echo(case-${i})`].state, chartSees: page && JSON.parse(page.data.values) };
      expect(found, JSON.stringify(settings).slice(0, 200)).toEqual({ state, chartSees });
    }
  }

  it.skipIf(!hasUpstream)("reach the chart as the vectors say", () =>
    check("vectors", upstreamJson("tenancy/vectors/settings.json").cases),
  );

  it("stay text, whatever they hold", () => {
    const texts = [
      `"double" 'single'`,
      "$HOME $(id) `id`; echo",
      "--version",
      "a=b",
      "two\nlines",
      "é {{ .Release.Name }}",
      "",
    ];
    return check("hostile", [
      ...texts.map((value) => ({ settings: [{ key: "text", value }], chartSees: { text: value } })),
      { settings: [{ key: "--namespace", value: "kube-system" }], chartSees: { "--namespace": "kube-system" } },
      {
        settings: [{ key: "constructor", value: "x" }],
        values: { list: "a,b" },
        chartSees: { constructor: "x", list: "a,b" },
      },
      { settings: [{ key: "text", value: "a,b" }], state: "RenderFailed" },
      { settings: [{ key: "text", value: "nul\0" }], state: "RenderFailed" },
      { settings: [{ key: "text", value: "x".repeat(140_000) }], state: "RenderFailed" },
    ]);
  });
});

it("each broken chart ends in its own state, and leaves the other releases Applied", async () => {
  mkdirSync(join(folder, "huge"));
  writeFileSync(join(folder, "huge/Chart.yaml"), "apiVersion: v2\nname: huge\nversion: 1.0.0\n");
  writeFileSync(join(folder, "huge/zeros"), Buffer.alloc(20 * 2 ** 20));
  execFileSync("tar", ["-czf", "huge.tgz", "huge"], { cwd: folder });
  const password = "correct-horse";
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "leaky" }, stringData: { password } };
  const expected = {
    "cut-short": [
      "SourceError",
      /./,
      archiveMap("cut-short", readFileSync(join(folder, "web-0.1.0.tgz")).subarray(0, 500)),
    ],
    inflates: ["SourceError", /larger than|exceeds/, archiveMap("inflates", readFileSync(join(folder, "huge.tgz")))],
    escapes: ["SourceError", /is no path inside a chart/, aChartMap("escapes", [], { "templates__..__..__x": "" })],
    absent: ["SourceError", /there is no ConfigMap "absent"/],
    typo: ["RenderFailed", /templates\/all.yaml:1/, aChartMap("typo", ["{{ nosuchfunction }}"])],
    hangs: [
      "RenderFailed",
      /did not finish in 15 s/,
      aChartMap("hangs", ["{{ $all := until 999999 }}{{ range $all }}{{ range $all }}{{ end }}{{ end }}"]),
    ],
    greedy: ["RenderFailed", /more memory/, aChartMap("greedy", ["{{ $all := until 200000000 }}"])],
    bulky: [
      "RenderFailed",
      /at most 900 fit/,
      aChartMap("bulky", [aPage("bulky", { noise: "{{ randBytes 1000000 }}" })]),
    ],
    unserved: [
      "RenderFailed",
      /Widget/,
      aChartMap("unserved", [{ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "a" } }]),
    ],
    misspelt: ["ApplyFailed", /dta: field not declared/, aChartMap("misspelt", [{ ...aPage("misspelt"), dta: {} }])],
    leaky: [
      "ApplyFailed",
      /Invalid value: "\*\*\*!"/,
      aChartMap("leaky", [secret, aPage("leaky", { [`${password}!`]: "" })]),
    ],
  } as const;
  await cluster.apply(Object.values(expected).flatMap(([, , map]) => map ?? []));
  // Or their events would ask for a second full sync, in which the chart hangs once more.
  await cluster.settled();
  const charts = [
    ...Object.keys(expected).map((name) => fromConfigMap(name)),
    aChart("unknown"),
    aChart("huge"),
    aChart("hello"),
  ];

  const root = await synced(cluster, aController("broken", { broken: charts, bystander: [aChart("hello")] }), 100_000);
  const messages = messagesIn(root, "broken");
  for (const [name, [state, message]] of Object.entries(expected))
    expect.soft(messages[name], name).toMatchObject({ state, errorMessage: expect.stringMatching(message) });
  expect(statesOf(root)).toMatchObject({
    "broken/unknown": "SourceError",
    "broken/huge": "SourceError",
    "broken/hello": "Applied",
    "bystander/hello": "Applied",
  });

  const warnings = async () =>
    (await cluster.list(Event, { namespace: HOME })).filter(
      ({ involvedObject, reason }) => involvedObject.name === "broken" && !reason.startsWith("Rollout"),
    );
  await expect.poll(async () => (await warnings()).length).toBe(charts.length - 1);
  await expect.poll(() => listAlarms(cluster.dev.applier.read, "tenancy")).not.toEqual([]);
  expect(JSON.stringify([root.status, await warnings(), cluster.logs])).not.toContain(password);
});
