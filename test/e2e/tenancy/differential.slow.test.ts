import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  ClusterRole,
  ConfigMap,
  CustomResourceDefinition,
  Deployment,
  isTerminating,
  Job,
  type Kind,
  namespacedKind,
  type Obj,
  Secret,
  Service,
} from "lull/kinds";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Controller } from "../../../functions/tenancy/api.ts";
import { onCode } from "../../../shared/kube/reader.ts";
import { mapLimit } from "../../../shared/util/concurrency.ts";
import { TestCluster } from "../../support/cluster.ts";
import { COMMON_FILES, FEATURE_CHARTS, writeChart } from "./feature-charts.ts";
import { aChart, aController, entryOf, example, HOME, synced } from "./objects.ts";
import { helmIn } from "./registries.ts";

/* Helm and lull each take every chart through the same steps, in namespaces whose names differ only in the side. */

const SIDES = ["by-helm", "by-lull"];
const STEPS = [
  { name: "install", command: "install", values: { word: "one", extra: true } },
  { name: "an upgrade", command: "upgrade", values: { word: "two", extra: true } },
  { name: "an upgrade that drops objects", command: "upgrade", values: { word: "two", extra: false } },
  { name: "uninstall", command: "uninstall" },
];
const KINDS = [
  ...[ConfigMap, Secret, Service, Deployment, Job, ClusterRole, CustomResourceDefinition],
  ...SIDES.map((side) => namespacedKind(`${side}.example.com/v1`, "Widget")),
] as Kind[];
/** Each installer's own marks, and a count that Kubernetes sets a moment later. */
const IGNORED_KEYS = /^(lull\.dev\/|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$|deployment\.kubernetes\.io\/)/;
const UID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const HELMS_AT_ONCE = 3;
const STEP_MS = 170_000;

const names = Object.keys(FEATURE_CHARTS);
const folder = mkdtempSync(join(tmpdir(), "lull-charts-"));
const settings = { CHART_HOME: join(folder, "by-lull") };
const cluster = new TestCluster({ functions: "tenancy", simulate: true, proxy: false, settings });

beforeAll(async () => {
  for (const side of SIDES)
    for (const name of names)
      writeChart(join(folder, side, name), { ...COMMON_FILES, ...FEATURE_CHARTS[name].files }, side);
  await cluster.start();
  const namespaces = SIDES.flatMap((side) => [...names, "other-namespaces-away"].map((name) => `${side}-${name}`));
  await cluster.apply([
    ...example("applier-rbac.yaml"),
    ...namespaces.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  ]);
  await cluster.namespace();
  const applier = `--serviceaccount=${HOME}:lull-applier`;
  await cluster.kubectl(["create", "clusterrolebinding", "all", "--clusterrole=cluster-admin", applier]);
});
afterAll(async () => {
  await cluster.stop();
  rmSync(folder, { recursive: true, force: true });
});

function byHelm(name: string, { command, values }: (typeof STEPS)[number]) {
  const chart = FEATURE_CHARTS[name];
  const args = [command, "app", `--namespace=by-helm-${name}`];
  if (!values) return helmIn(cluster, folder, ...args);
  writeFileSync(join(folder, `${name}.json`), JSON.stringify({ ...chart.values, ...values }));
  const set = Object.entries(chart.settings ?? {}).map(([key, value]) => `--set-string=${key}=${value}`);
  return helmIn(cluster, folder, ...args, `./by-helm/${name}`, `--values=${name}.json`, ...set, ...(chart.flags ?? []));
}

function byLull({ values }: (typeof STEPS)[number]) {
  const tenancies = Object.entries(FEATURE_CHARTS).map(([name, chart]) => {
    const more = { releaseName: "app", values: { ...chart.values, ...values }, ...chart.entry };
    return [`by-lull-${name}`, values ? [aChart(name, chart.settings, more)] : []];
  });
  return synced(cluster, aController("all", Object.fromEntries(tenancies)), STEP_MS);
}

async function listAll() {
  const lists = await Promise.all(KINDS.map((kind) => cluster.list(kind).catch(onCode(404, []))));
  const isOthers = ({ metadata }: Obj) => metadata.name === "kube-root-ca.crt" || metadata.labels?.owner === "helm";
  return lists.flat().filter((each) => !isTerminating(each) && !isOthers(each));
}

/** Gives one side's objects of a chart: their content, whether this step made them, and the order of the hooks. */
function resultOf(side: string, chart: string, objects: Obj[], earlier: Obj[]) {
  const places = [
    `${side}-${chart}`,
    `${side}-${chart}-away`,
    ...(chart === "crds" ? [`widgets.${side}.example.com`] : []),
  ];
  const own = objects.filter(({ metadata }) => places.includes(metadata.namespace ?? metadata.name));
  const kept = (map = {}) => Object.fromEntries(Object.entries(map).filter(([key]) => !IGNORED_KEYS.test(key)));
  const isNew = (uid?: string) => !earlier.some(({ metadata }) => metadata.uid === uid);
  const contents = own.map(({ metadata: { namespace, name, uid, labels, annotations }, status: _, ...content }) => ({
    ...content,
    metadata: { namespace, name, labels: kept(labels), annotations: kept(annotations) },
    isNew: isNew(uid),
  }));
  const hookOrder = own
    .filter(
      ({ kind, metadata }) => kind === "ConfigMap" && metadata.annotations?.["helm.sh/hook"] && isNew(metadata.uid),
    )
    .sort((a, b) => Number(a.metadata.resourceVersion) - Number(b.metadata.resourceVersion))
    .map(({ metadata }) => metadata.name);
  const text = JSON.stringify({ contents, hookOrder }).replaceAll(side, "SIDE").replace(UID, "UID");
  return JSON.parse(text, (key, value) => (key.startsWith("clusterIP") ? undefined : value));
}

let [earlier, objects]: Obj[][] = [[], []];

describe.each(STEPS)("after $name", (step) => {
  const helmErrors = new Map<string, unknown>();
  let root: Controller;
  beforeAll(async () => {
    const run = (name: string) => byHelm(name, step).catch((error) => helmErrors.set(name, error));
    [root] = await Promise.all([byLull(step), mapLimit(names, HELMS_AT_ONCE, run)]);
    [earlier, objects] = [objects, await listAll()];
  });

  it.each(names)("the chart %s has the same objects under Helm and lull", (name) => {
    const [ofHelm, ofLull] = SIDES.map((side) => resultOf(side, name, objects, earlier));
    const states = entryOf(root, `by-lull-${name}`).chartMessages.map((line) => line.errorMessage ?? line.state);

    expect(helmErrors.get(name)).toBeUndefined();
    expect(states).toEqual(step.values ? ["Applied"] : []);
    expect(ofHelm.contents.find(({ metadata }) => metadata.name === "common")?.data?.word).toBe(step.values?.word);
    expect(ofLull).toEqual(ofHelm);
  });
});
