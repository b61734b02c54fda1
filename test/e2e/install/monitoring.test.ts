import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { onPath } from "../../../cli/dev/programs.ts";
import { FUNCTIONS } from "../../../cli/registry.ts";
import { parseObjects, toYaml } from "../../../cli/yaml.ts";
import { lull, run, scratchFolder } from "../../support/lull.ts";

const objects = JSON.parse(
  JSON.stringify(parseObjects((await lull(["manifests", "--monitoring"])).stdout, "lull manifests")),
);
const named = (kind: string, name: string) => objects.find((each) => each.kind === kind && each.metadata.name === name);
const rules = named("PrometheusRule", "lull").spec;
const stateMetrics = parse(named("ConfigMap", "lull-state-metrics").data["config.yaml"]).spec.resources;

async function promtool(args: string[], files: Record<string, object>) {
  const cwd = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), toYaml([content]));
  const { code, stdout, stderr } = await run("promtool", args, { cwd });
  expect(code, stdout + stderr).toBe(0);
}

const lease = (name: string) => `kube_lease_renew_time{lease="lull-${name}"}`;
const root = { function: "sites", customresource_kind: "EDeployment", exported_namespace: "shop", name: "web" };
const of = (metric: string, labels = {}) =>
  `lull_root_${metric}{${Object.entries({ ...root, ...labels }).map(([key, value]) => `${key}="${value}"`)}}`;
const paused = { [of("condition", { name: "paused", type: "Paused" })]: "1+0x90" };

/** Each alert's series, one value a minute, with a time at which it is quiet and one at which it fires. */
const CASES = {
  LullSweepOverdue: {
    series: { [lease("sites")]: "0+0x90", [lease("tenancy")]: "0+60x90", [lease("another")]: "0+0x90" },
    times: ["25m", "28m"],
    labels: { severity: "critical", lease: "lull-sites" },
    summary: "lull-sites has missed two sweeps; run lull doctor",
  },
  LullNeverSwept: {
    series: Object.fromEntries(
      FUNCTIONS.filter(({ name }) => name !== "sites").map(({ name }) => [lease(name), "0+60x90"]),
    ),
    times: ["24m", "26m"],
    labels: { severity: "critical", lease: "lull-sites" },
    summary: "lull-sites has never finished a sweep; run lull doctor",
  },
  LullAdmissionDown: {
    series: {
      'kube_deployment_status_replicas_available{namespace="lull-system", deployment="admission"}': "2 1 1 1 0+0x9",
    },
    times: ["5m", "7m"],
    labels: { severity: "critical" },
    summary: "No admission pod is ready, so changes to lull's kinds are refused",
  },
  LullPassesFailing: {
    series: {
      [of("condition", { type: "Reconciled" })]: "0+0x90",
      [of("condition", { name: "paused", type: "Reconciled" })]: "0+0x90",
      ...paused,
    },
    times: ["9m", "11m"],
    labels: { severity: "warning", ...root },
    summary: "Passes keep failing; run lull explain EDeployment/shop/web",
  },
  LullGenerationLag: {
    series: {
      [of("generation")]: "3+0x90",
      [of("observed_generation")]: "2+0x90",
      [of("generation", { name: "current" })]: "3+0x90",
      [of("observed_generation", { name: "current" })]: "3+0x90",
    },
    times: ["24m", "26m"],
    labels: { severity: "warning", ...root },
    summary: "A new spec has not been reconciled; run lull explain EDeployment/shop/web",
  },
  LullRootNotReady: {
    series: {
      [of("condition", { type: "Ready", reason: "Progressing" })]: "0+0x30 stale",
      [of("condition", { type: "Ready", reason: "TargetError" })]: "_x31 0+0x60",
      [of("condition", { name: "fine", type: "Ready" })]: "1+0x90",
    },
    times: ["59m", "61m"],
    labels: { severity: "info", ...root },
    summary: "Not Ready for an hour; run lull explain EDeployment/shop/web",
  },
};

it("has a case for every alert, the Lease's first", () => {
  expect(rules.groups[0].rules.map(({ alert }) => alert)).toEqual(Object.keys(CASES));
});

it.skipIf(!onPath("promtool")).each(Object.entries(CASES))(
  "%s passes promtool's unit test",
  async (alertname, { series, times, labels, summary }) => {
    const test = {
      interval: "1m",
      input_series: Object.entries(series).map(([name, values]) => ({ series: name, values })),
      alert_rule_test: [
        { alertname, eval_time: times[0], exp_alerts: [] },
        { alertname, eval_time: times[1], exp_alerts: [{ exp_labels: labels, exp_annotations: { summary } }] },
      ],
    };
    await promtool(["test", "rules", "test.yaml"], {
      "rules.yaml": rules,
      "test.yaml": { rule_files: ["rules.yaml"], tests: [test] },
    });
  },
);

it.skipIf(!onPath("promtool"))("draws only valid queries, on metrics that the configuration makes", async () => {
  const { panels } = JSON.parse(named("ConfigMap", "lull-dashboard").data["lull.json"]);
  const queries: string[] = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
  const made = new Set(stateMetrics.flatMap(({ metrics }) => metrics.map(({ name }) => `lull_${name}`)));

  await promtool(["check", "rules", "rules.yaml"], {
    "rules.yaml": { groups: [{ name: "panels", rules: queries.map((expr, i) => ({ record: `panel_${i}`, expr })) }] },
  });
  expect(new Set(queries.join(" ").match(/\blull_\w+/g))).toEqual(made);
  expect([...made]).toEqual(
    expect.arrayContaining(["lull_quota_allocated", "lull_quota_hard", "lull_machines_available"]),
  );
});

it("reads only fields that the CRDs have", () => {
  for (const { groupVersionKind, resourcePlural, metrics } of stateMetrics) {
    const [{ schema }] = named("CustomResourceDefinition", `${resourcePlural}.${groupVersionKind.group}`).spec.versions;
    for (const { name, each } of metrics.filter(({ each }) => each.gauge.path[0] !== "metadata")) {
      expect(
        each.gauge.path.reduce((at, field) => at?.properties?.[field], schema.openAPIV3Schema),
        name,
      ).toBeDefined();
    }
  }
});
