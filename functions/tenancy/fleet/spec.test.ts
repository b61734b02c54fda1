import { randomBytes } from "node:crypto";
import { ConfigMap, Secret } from "lull/kinds";
import { Settings } from "lull/schema";
import { expect, it } from "vitest";
import { Renderer } from "../helm/renderer.ts";
import { blockingErrors, knownTo } from "../known.ts";
import { listedReleases, settingsOf } from "../spec.ts";
import { anItem, appliedRecord, aRelease, aRoot } from "../testing/builders.ts";
import { validateSpec } from "../validate.ts";
import { withLastReady } from "./revisions.ts";

const repository = { url: "https://charts.example.com", version: "1.0.0", secretRef: { name: "login" } };
const shared = {
  chartName: "web",
  source: { repository },
  values: { image: { name: "web", tag: "1" }, ports: [1, 2], probe: true },
  settings: [
    { key: "a", value: "1" },
    { key: "b", value: "1" },
  ],
};
const mergedWith = (own: object) =>
  listedReleases(
    aRoot({ charts: [shared], tenancies: [{ namespace: "app", charts: [{ chartName: "web", ...own }] }] }),
  );
const elsewhere = { repository: { url: "https://other.example.com", version: "2.0.0" } };

it.each([
  [{}, shared],
  [{ releaseName: "app" }, { ...shared, releaseName: "app" }],
  [
    { values: { image: { tag: "2" }, ports: [3], probe: null } },
    { ...shared, values: { image: { name: "web", tag: "2" }, ports: [3], probe: null } },
  ],
  [
    { source: { repository: { url: repository.url, version: "2.0.0" } } },
    { ...shared, source: { repository: { ...repository, version: "2.0.0" } } },
  ],
  [{ source: elsewhere }, { ...shared, source: elsewhere }],
  [{ source: { configMap: { name: "c" } } }, { ...shared, source: { configMap: { name: "c" } } }],
])("merges a tenancy's %j over spec.charts", (own, merged) => {
  expect(mergedWith(own).map(({ spec }) => spec)).toEqual([merged]);
});

it("merges settings by key, and keeps another release name apart", () => {
  expect(mergedWith({ settings: [{ key: "b", value: "2" }] }).map(settingsOf)).toEqual([{ a: "1", b: "2" }]);
  expect(mergedWith({ releaseName: "other" }).map(({ label }) => label)).toEqual(["web", "web(other)"]);
});

const needing = (releaseName: string, ...dependsOn: string[]) => ({ chartName: "web", releaseName, dependsOn });
const names = (length: number) => Array.from({ length }, (_, n) => `n${n}`);

it.each([
  [{ charts: [needing("a", "b", "c"), needing("b", "c"), needing("c", "unknown")], namespaceSelector: {} }, []],
  [{ charts: [{ chartName: "../x" }] }, ["spec.charts[0].chartName"]],
  [{ charts: [needing("a", "B")] }, ["spec.charts[0].dependsOn[0]"]],
  [{ charts: [needing("a", ...names(65))] }, ["spec.charts[0].dependsOn"]],
  [{ charts: [needing("a", "a")], tenancies: [{ namespace: "app" }] }, ["spec.charts[].dependsOn"]],
  [
    { charts: [needing("a", "b")], tenancies: [{ namespace: "app", charts: [needing("b", "a")] }] },
    ["spec.tenancies[0].charts[].dependsOn"],
  ],
  [
    { namespaceSelector: { matchExpressions: [{ key: "a", operator: "In" }] } },
    ["spec.namespaceSelector.matchExpressions[0].values"],
  ],
  [{ rollout: { maxUnavailable: 0 } }, ["spec.rollout.maxUnavailable"]],
  [
    { charts: names(3).map((name) => needing(name)), tenancies: names(400).map((namespace) => ({ namespace })) },
    ["spec.charts"],
  ],
])("validates a fleet (%#)", (spec, paths) => {
  expect(validateSpec(aRoot(spec), new Settings({})).map((error) => error.split(":")[0])).toEqual(paths);
});

it("stops at a selector that matches too many namespaces", () => {
  expect(blockingErrors(knownTo(aRoot({ namespaceSelector: {} }), [], { names: names(501) }))).toEqual([
    "spec.namespaceSelector: 501 tenancies are over 500",
  ]);
});

it("refuses an upgrade that could not be rolled back, unless onFailure is Halt", () => {
  const large = appliedRecord([
    anItem("page", ConfigMap, {}, { data: { a: randomBytes(500_000).toString("base64") } }),
  ]);
  const under = (onFailure: string) => aRelease(undefined, [], { root: aRoot({ rollout: { onFailure } }) });

  expect(() => withLastReady(large, large, under("Rollback"))).toThrow(/Rollback needs, the release's record would be/);
  expect(withLastReady(large, large, under("Halt")).lastReady).toBeUndefined();
});

it("gives a target that follows a Secret's values, and that differs from record to record", async () => {
  const spec = { chartName: "web", source: { repository }, valuesFrom: [{ kind: Secret.kind, name: "values" }] };
  const root = aRoot({ tenancies: [{ namespace: "app", charts: [spec] }] });
  const targetOf = async (password: string, uid: string) => {
    const read = { as: () => read, get: async () => ({ data: { "values.yaml": btoa(password) } }) };
    const renderer = new Renderer(root, { read, once: (_, make) => make() } as never);
    const stored = { secret: { metadata: { uid } }, record: appliedRecord([]) };
    return (await renderer.compare(listedReleases(root)[0], stored as never)).target;
  };
  const targets = await Promise.all([targetOf("a", "1"), targetOf("a", "1"), targetOf("b", "1"), targetOf("a", "2")]);

  expect(targets[0]).toBe(targets[1]);
  expect(new Set(targets).size).toBe(3);
});
