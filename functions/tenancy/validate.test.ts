import { Settings } from "lull/schema";
import { expect, it } from "vitest";
import { isAllowed } from "./repository/allow-list.ts";
import { idOf, listedReleases, settingsOf } from "./spec.ts";
import { aRoot } from "./testing/builders.ts";
import { validateSpec } from "./validate.ts";

const repositories = ["https://charts.example.com/team", "oci://registry.example.com"];
const install = new Settings({ LULL_PROTECTED_NAMESPACES: "vault", LULL_CHART_REPOSITORIES: repositories.join() });
const repository = { url: "https://charts.example.com/team", version: "1.2.3" };

it("merges a namespace's entries, and lets the last duplicate win", () => {
  const settings = [
    ["a", "1"],
    ["", "x"],
    ["__proto__", "p"],
    ["a", "2"],
  ].map(([key, value]) => ({ key, value }));
  const tenancies = [
    { namespace: "app", charts: [{ chartName: "web" }, { chartName: "db", releaseName: "main" }] },
    { namespace: "app", charts: [{ chartName: "web", releaseName: "app", settings }] },
  ];
  const releases = listedReleases(aRoot({ tenancies }));

  expect(releases.map((release) => `${release.label} ${JSON.stringify(settingsOf(release))}`).sort()).toEqual([
    "db(main) {}",
    'web(app) {"a":"2","__proto__":"p"}',
  ]);
  for (const release of releases) expect(release).toMatchObject(idOf("app", release.label));
});

it.each([
  ["app", { source: { repository } }, undefined],
  ["Upper", {}, "namespace"],
  ["knative-serving", {}, "namespace"],
  ["vault", {}, "namespace"],
  ["app", { chartName: "--help" }, "charts[0].chartName"],
  ["app", { releaseName: "-x" }, "charts[0].releaseName"],
  ["a".repeat(54), {}, "charts[0].releaseName"],
  ["a".repeat(54), { releaseName: "short" }, undefined],
  ["app", { source: { repository, configMap: { name: "a" } } }, "charts[0].source"],
  ["app", { source: { repository: { ...repository, version: "^1.2.0" } } }, "charts[0].source.repository.version"],
  [
    "app",
    { source: { repository: { ...repository, secretRef: { name: "a/b" } } } },
    "charts[0].source.repository.secretRef.name",
  ],
  ["app", { valuesFrom: [{ kind: "Secret", name: "a", key: "b.yaml", targetPath: "c.d[0]" }] }, undefined],
  ["app", { valuesFrom: [{ kind: "Secret", name: "" }] }, "charts[0].valuesFrom[0].name"],
  ["app", { valuesFrom: [{ kind: "Secret", name: "a", key: "b/c" }] }, "charts[0].valuesFrom[0].key"],
  ["app", { valuesFrom: [{ kind: "Secret", name: "a", targetPath: "b..c" }] }, "charts[0].valuesFrom[0].targetPath"],
])("judges %s %j", (namespace, chart, path) => {
  const errors = validateSpec(aRoot({ tenancies: [{ namespace, charts: [{ chartName: "web", ...chart }] }] }), install);

  expect(errors.map((error) => error.split(":")[0])).toEqual(path ? [`spec.tenancies[0].${path}`] : []);
});

it.each([
  [500, 2, []],
  [501, 1, ["spec.tenancies: 501 tenancies are over 500"]],
  [1, 1001, ["spec.tenancies: 1001 releases are over 1000"]],
])("judges %i tenancies of %i charts", (count, each, errors) => {
  const charts = Array.from({ length: each }, (_, i) => ({ chartName: `c${i}` }));
  const tenancies = Array.from({ length: count }, (_, i) => ({ namespace: `n${i}`, charts }));

  expect(validateSpec(aRoot({ tenancies }), install)).toEqual(errors);
});

it.each([
  ["https://charts.example.com/team/", true],
  ["https://CHARTS.example.com:443/team/stable", true],
  ["oci://registry.example.com/any/path", true],
  ["https://charts.example.com/teams", false],
  ["https://charts.example.com", false],
  ["http://charts.example.com/team", false],
  ["https://charts.example.com:8443/team", false],
  ["https://charts.example.com/team/../other", false],
  ["https://charts.example.com/team/%2e%2e/other", false],
  ["https://charts.example.com/team?x=1", false],
  ["https://user:password@charts.example.com/team", false],
  ["oci://registry.example.com.example.org/a", false],
])("allows %s: %s", (url, allowed) => {
  expect(isAllowed(url, repositories)).toBe(allowed);
});
